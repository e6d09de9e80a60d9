//! What a collector must do.

use std::time::Duration;

use super::{FastPaths, Footprint, Marks};
use crate::events::Reason;
use crate::object::{Address, NewObject, ObjectRef};
use crate::threads::Mutator;

/// A garbage collector. `thread` is always the calling thread, in managed mode, and a method that
/// takes it may be a safe point. Under stops at safe points, wait for locks in native mode.
///
/// # Safety
/// Compiled code and the runtime use what a collector gives them with no further check. So:
/// - An object that the roots reach keeps its contents, and its memory is given to no other.
/// - It moves only under [`FastPaths::Precise`], while every thread is at a safe point or in native
///   mode, and every root, handle and slot that leads to it is updated before they go on.
/// - An object that is registered for finalization is kept too, with all that it reaches: see
///   [`super::finalization`].
/// - [`Collector::allocate`] returns a zeroed object of the type and length asked for, and after a
///   successful [`Collector::refill`] the thread's buffer has the bytes asked for.
/// - The tables that [`Collector::fast_paths`] names can be written for every object of the heap, for as
///   long as the collector lives.
pub unsafe trait Collector: Send + Sync {
    /// What compiled code does inline. It is asked once.
    fn fast_paths(&self) -> FastPaths;

    /// Whether compiled code is to call the runtime for every `new`, even if it could bump a cursor itself.
    fn wants_calls(&self) -> bool {
        false
    }

    /// Called when a thread that may allocate has joined the world.
    fn attach(&self, _thread: &Mutator) {}

    /// Called before a thread leaves the world, to take back what it was given to allocate from.
    fn detach(&self, thread: &Mutator);

    /// Makes an object that does not come from a buffer: a large one under bump allocation, and
    /// otherwise any. It collects when its own policy says so, and gives `None` if the object does
    /// not fit within the heap's limit.
    fn allocate(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef>;

    /// Under bump allocation, gives the thread a zeroed buffer of at least `bytes`, with no safe
    /// point after that. Returns false if that does not fit within the heap's limit.
    fn refill(&self, _thread: &Mutator, _bytes: usize) -> bool {
        unreachable!("only a collector that asks for bump allocation is asked to refill")
    }

    /// Under [`super::WhileMarking::KeepOverwritten`], during a background mark: the program may hold `object`,
    /// which may be frozen, though no path to it is left for the marker. Not a safe point.
    fn keep_in_snapshot(&self, _thread: &Mutator, _object: ObjectRef) {
        unreachable!("only a collector that asks for them is given overwritten references")
    }

    /// Collects `generation` and those younger, and returns when that is done. Does nothing if
    /// collecting is switched off.
    fn collect(&self, thread: &Mutator, generation: u32, reason: Reason);

    /// For `--gc-stress`: does the next piece of work in a cycle through all that the collector can
    /// do, moving what can move. `step` counts from 0. Does nothing in a no-GC region, or if
    /// collecting is switched off.
    fn stress_step(&self, thread: &Mutator, step: u64);

    /// `GC.GetTotalMemory`.
    fn bytes_in_use(&self, thread: &Mutator) -> usize;

    /// `GC.CollectionCount`. Not a safe point.
    fn collection_count(&self, generation: u32) -> u64;

    /// `GC.MaxGeneration`.
    fn max_generation(&self) -> u32 {
        0
    }

    /// `GC.GetGeneration`, of a heap object or a frozen one.
    fn generation_of(&self, _object: ObjectRef) -> u32 {
        0
    }

    /// For `mini profile`, under a barrier that marks pages: whether `address` is in an object that a collection
    /// has kept. Not a safe point.
    fn has_survived(&self, _thread: &Mutator, _address: Address) -> bool {
        true
    }

    /// `GC.TryStartNoGCRegion`. `Ok(false)` says that there is not enough memory.
    fn start_no_gc_region(&self, thread: &Mutator, bytes: usize) -> Result<bool, NoGcRegionError>;

    /// `GC.EndNoGCRegion`.
    fn end_no_gc_region(&self, thread: &Mutator) -> Result<(), NoGcRegionError>;

    /// `GCSettings.LatencyMode`.
    fn latency(&self, thread: &Mutator) -> Latency;

    /// `GC.Collect` of all generations, when it asks for the survivors to be packed together.
    fn compact(&self, thread: &Mutator) {
        self.collect(thread, self.max_generation(), Reason::Induced);
    }

    /// For `GCCollectionMode.Optimized`: whether a collection would be worth its cost now.
    fn is_collection_near(&self, _thread: &Mutator) -> bool {
        true
    }

    /// `GC.AddMemoryPressure`, or with negative `bytes`, `GC.RemoveMemoryPressure`.
    fn add_memory_pressure(&self, _thread: &Mutator, _bytes: i64) {}

    /// A frame has ended early, and the thread has nothing to do until the clock reads `until`. Returns as soon as
    /// the collector has no more use for the time, and says whether it had any.
    fn spend_spare_time(&self, _thread: &Mutator, _until: Duration) -> bool {
        false
    }

    /// Unity's `CollectIncremental`: works until the clock reads `until` at most, and says whether work remains.
    fn collect_in_steps(&self, _thread: &Mutator, _until: Duration) -> bool {
        false
    }

    /// The time limit of a stop, for a collector that works in steps. Not a safe point.
    fn time_slice(&self) -> Option<Duration> {
        None
    }

    /// Runs `work`, which uses a weak handle or the lists of finalization. A collector that may be at work on
    /// those between two safe points of a thread takes its lock here. Not a safe point.
    fn with_handles(&self, _thread: &Mutator, work: &mut dyn FnMut()) {
        work();
    }

    /// Has the object's finalizer run once a collection finds it dead. Not a safe point.
    fn register_finalizer(&self, thread: &Mutator, object: ObjectRef) {
        thread.register_finalizer(object);
    }

    /// For `mini heap`: false if collecting is switched off, or a no-GC region asks for none.
    fn may_collect(&self, _thread: &Mutator) -> bool {
        true
    }

    /// For `mini heap`: the memory that the heap holds.
    fn footprint(&self, thread: &Mutator) -> Footprint {
        let bytes = self.bytes_in_use(thread);
        Footprint { heap_bytes: bytes, used_bytes: bytes }
    }

    /// For `mini heap`: lends the marks of the full collection that has just ended.
    fn with_marks(&self, _thread: &Mutator, _inspect: &mut dyn FnMut(&dyn Marks)) {
        unreachable!("only a conservative collector is asked for its marks")
    }
}

/// How a collector trades pauses against throughput just now. The numbers are those of `GCLatencyMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latency {
    /// Each collection is one pause.
    Batch = 0,
    /// A long collection lets the program run meanwhile.
    Interactive = 1,
    NoGcRegion = 4,
}

/// A misuse of no-GC regions, in .NET's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoGcRegionError {
    #[error(
        "totalSize is too large. For more information about setting the maximum size, see \"Latency Modes\"."
    )]
    TooLarge,
    #[error("The NoGCRegion mode was already in progress.")]
    AlreadyStarted,
    #[error("NoGCRegion mode must be set.")]
    NotStarted,
    #[error("Garbage collection was induced in NoGCRegion mode.")]
    Induced,
    #[error("Allocated memory exceeds specified memory for NoGCRegion mode.")]
    BudgetExceeded,
}
