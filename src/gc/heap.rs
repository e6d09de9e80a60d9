//! The one door to a collector, with the policies that are the same for all of them.

use std::io;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::context::DamageHandler;
use super::stress::Stress;
use super::{
    Allocation, Barrier, Census, Collector, CollectorSpec, FastPaths, GcContext, Guesses, Latency,
    NoGcRegionError, format_size,
};
use crate::events::Reason;
use crate::object::layout::{MAX_ARRAY_LENGTH, MAX_STRING_LENGTH};
use crate::object::{Address, NewObject, Object, ObjectRef, Role, Slot};
use crate::platform;
use crate::threads::{Mutator, Sabotage, StoppedWorld, WeakHandle, World};

/// How many full collections a thread tries while other threads keep taking the room they make, or
/// finalizers keep letting go of more.
const LAST_RESORTS: usize = 16;
/// How long it waits for finalizers after each. One of them may be waiting for a lock that this thread holds.
const PATIENCE_WITH_FINALIZERS: Duration = Duration::from_secs(1);

pub struct HeapOptions {
    pub collector: CollectorSpec,
    /// `None` takes three quarters of the memory that the process may use.
    pub max_heap: Option<usize>,
    /// Collect at every Nth allocation.
    pub stress: Option<NonZeroU32>,
    /// Turns the verifier on.
    pub on_damage: Option<DamageHandler>,
}

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("cannot reserve address space for a heap of {}: {source}; try a smaller --max-heap", format_size(*.size))]
    Reserve { size: usize, source: io::Error },
    #[error("the collector's threads cannot be started: {0}. Each takes one process (`ulimit -u`)")]
    NoThread(io::Error),
    #[error("there is nothing to sabotage: `{collector}` {why}")]
    NothingToSabotage { collector: String, why: &'static str },
}

/// The heap is at its limit even after a full collection, or the object could never fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory;

pub struct Heap {
    collector: Arc<dyn Collector>,
    context: Arc<GcContext>,
    fast_paths: FastPaths,
    stress: Option<Stress>,
}

impl Heap {
    pub fn new(world: &Arc<World>, options: HeapOptions) -> Result<Heap, SetupError> {
        let size = heap_limit(options.max_heap);
        // Of all that a collector asks of the system, only a thread is refused with "try again".
        let refused = |source: io::Error| match source.kind() {
            io::ErrorKind::WouldBlock => SetupError::NoThread(source),
            _ => SetupError::Reserve { size, source },
        };
        let context = GcContext::new(Arc::clone(world), size, options.on_damage);
        let context = Arc::new(context.map_err(refused)?);
        let collector = options.collector.factory()(Arc::clone(&context)).map_err(refused)?;
        let fast_paths = sabotaged(collector.fast_paths(), world.sabotage)
            .map_err(|why| SetupError::NothingToSabotage { collector: options.collector.to_string(), why })?;
        Ok(Heap { collector, context, fast_paths, stress: options.stress.map(Stress::new) })
    }

    pub fn fast_paths(&self) -> FastPaths {
        if self.collector.wants_calls() { self.fast_paths.allocating_by_call() } else { self.fast_paths }
    }

    /// It hands out raw references, so only this folder's tests may go round the heap to it.
    #[cfg(test)]
    pub(super) fn collector(&self) -> &dyn Collector {
        &*self.collector
    }

    pub fn context(&self) -> &GcContext {
        &self.context
    }

    /// Runs `body` in managed mode, on a thread that may allocate.
    pub fn with_thread<R>(&self, thread: &Mutator, body: impl FnOnce() -> R) -> R {
        if self.stress.is_some() {
            thread.poll_always();
        }
        thread.attached(|| {
            self.collector.attach(thread);
            let result = body();
            self.collector.detach(thread);
            result
        })
    }

    /// The slow path of a poll.
    #[inline]
    pub fn poll(&self, thread: &Mutator) {
        thread.safe_point();
        if let Some(step) = self.stress.as_ref().and_then(|stress| stress.at_poll(thread)) {
            self.stress_step(thread, step);
        }
    }

    /// The slow path of bump allocation: afterwards the thread's buffer has room for `bytes`.
    pub fn refill(&self, thread: &Mutator, bytes: usize) -> Result<(), OutOfMemory> {
        thread.safe_point();
        self.stress_allocation(thread);
        self.make_room(thread, bytes)?;
        thread.dangerous_instant();
        Ok(())
    }

    /// Allocates a zeroed object of any size. This is a safe point.
    ///
    /// # Safety
    /// The result is not used after the thread's next safe point.
    #[inline(always)]
    pub unsafe fn allocate(&self, thread: &Mutator, new: NewObject) -> Result<ObjectRef, OutOfMemory> {
        self.stress_allocation(thread);
        // SAFETY: by this function's contract.
        unsafe { self.allocate_unstressed(thread, new) }
    }

    /// [`Heap::allocate`] for what is not the program's own, and so not worth stressing.
    ///
    /// # Safety
    /// The result is not used after the thread's next safe point.
    #[inline(always)]
    pub unsafe fn allocate_unstressed(
        &self,
        thread: &Mutator,
        new: NewObject,
    ) -> Result<ObjectRef, OutOfMemory> {
        let size = new.size();
        let longest = if new.descriptor.role == Role::String { MAX_STRING_LENGTH } else { MAX_ARRAY_LENGTH };
        if new.length > longest || size > self.context.max_heap {
            return Err(OutOfMemory);
        }
        if let Allocation::Bump(bump) = self.fast_paths.allocation() {
            thread.safe_point();
            if size < bump.large_from {
                self.make_room(thread, size)?;
                // SAFETY: these bytes come from the thread's own buffer, which is zeroed.
                return Ok(unsafe { new.initialize(thread.bump(size)) });
            }
        }
        let object = self.insist(thread, || self.collector.allocate(thread, new))?;
        thread.count_allocation(size);
        Ok(object)
    }

    /// Stores a reference into an object, with the collector's write barrier. Not a safe point.
    ///
    /// # Safety
    /// `slot` is inside an object of this heap.
    #[inline]
    pub unsafe fn store(&self, thread: &Mutator, slot: Slot, value: Option<ObjectRef>) {
        self.keep_in_snapshot(thread, slot.load());
        // SAFETY: the barrier is this heap's, which the borrow keeps alive.
        unsafe { self.fast_paths.barrier().store(thread, slot, value) }
    }

    /// The part of the write barrier that comes before a store, and is given what the slot holds. Not a safe point.
    #[inline]
    pub fn keep_in_snapshot(&self, thread: &Mutator, object: Option<ObjectRef>) {
        if let Some(object) = object.filter(|_| self.keeps_overwritten()) {
            self.collector.keep_in_snapshot(thread, object);
        }
    }

    /// The same for all the slots of `array` in `range`, before they are cleared or copied over.
    #[inline]
    pub fn before_overwriting(&self, thread: &Mutator, array: ObjectRef, range: Range<Address>) {
        if self.keeps_overwritten() {
            array.for_each_slot_in(range, |slot| self.keep_in_snapshot(thread, slot.load()));
        }
    }

    #[inline]
    fn keeps_overwritten(&self) -> bool {
        // SAFETY: the barrier is this heap's, which the borrow keeps alive.
        unsafe { self.fast_paths.barrier().keeps_overwritten() }
    }

    /// Copies `bytes` of array elements that hold references, with the write barrier. The runs may
    /// overlap. Not a safe point.
    ///
    /// # Safety
    /// Both are runs of whole elements of one type, and `target` is inside `array`, which is in this heap.
    #[inline]
    pub unsafe fn copy(
        &self,
        thread: &Mutator,
        source: Address,
        array: ObjectRef,
        target: Address,
        bytes: usize,
    ) {
        if bytes > 0 {
            self.before_overwriting(thread, array, target..target + bytes);
            // SAFETY: the barrier is this heap's, and an element with a reference is whole words.
            unsafe { self.fast_paths.barrier().copy(thread, source, target..target + bytes) }
        }
    }

    /// How much clean, old memory the barrier is about to dirty for a store of `target` into `written`, or
    /// with `None` for a block copy. Not a safe point.
    ///
    /// # Safety
    /// `written` is not empty, and is inside one object of this heap or else outside the heap.
    pub unsafe fn bytes_to_dirty(
        &self,
        thread: &Mutator,
        written: Range<Address>,
        target: Option<Address>,
    ) -> usize {
        let is_old = || self.collector.has_survived(thread, written.start);
        // SAFETY: the barrier is this heap's, which the borrow keeps alive.
        unsafe { self.fast_paths.barrier().bytes_to_dirty(&written, target, is_old) }
    }

    /// Whether an object of this size goes to a heap that is only for large ones.
    pub fn is_large(&self, size: usize) -> bool {
        matches!(self.fast_paths.allocation(), Allocation::Bump(bump) if size >= bump.large_from)
            && self.collector.max_generation() > 0
    }

    #[inline]
    fn make_room(&self, thread: &Mutator, bytes: usize) -> Result<(), OutOfMemory> {
        let buffer = thread.buffer();
        if buffer.end - buffer.start < bytes {
            self.insist(thread, || self.collector.refill(thread, bytes).then_some(()))?;
        }
        if self.stress.is_some() {
            // The next allocation must take the slow path too.
            thread.ration_buffer(bytes);
        }
        Ok(())
    }

    /// The out-of-memory policy: an attempt fails for good only straight after a full collection, and only if
    /// no finalizer has made more garbage since.
    #[inline]
    fn insist<T>(&self, thread: &Mutator, attempt: impl Fn() -> Option<T>) -> Result<T, OutOfMemory> {
        attempt().or_else(|| self.retry_after_collecting(thread, &attempt)).ok_or(OutOfMemory)
    }

    #[cold]
    fn retry_after_collecting<T>(&self, thread: &Mutator, attempt: &dyn Fn() -> Option<T>) -> Option<T> {
        let progress_of_others = || {
            let own = thread.bytes_allocated();
            (self.context.world.bytes_allocated() - own, thread.finalized_count())
        };
        for _ in 0..LAST_RESORTS {
            let before = progress_of_others();
            self.collector.collect(thread, self.collector.max_generation(), Reason::OutOfMemory);
            let result = attempt();
            if result.is_some() {
                return result;
            }
            thread.wait_for_finalizers(PATIENCE_WITH_FINALIZERS);
            if progress_of_others() == before {
                break;
            }
        }
        None
    }

    #[inline]
    fn stress_allocation(&self, thread: &Mutator) {
        if let Some(step) = self.stress.as_ref().and_then(|stress| stress.at_allocation(thread)) {
            self.stress_step(thread, step);
        }
    }

    #[cold]
    fn stress_step(&self, thread: &Mutator, step: u64) {
        self.collector.stress_step(thread, step);
    }
}

/// The `GC.*` calls and those of frames, which need no policy around them. [`Collector`] describes each.
impl Heap {
    pub fn collect(&self, thread: &Mutator, generation: u32, reason: Reason) {
        self.collector.collect(thread, generation, reason);
    }

    pub fn bytes_in_use(&self, thread: &Mutator) -> usize {
        self.collector.bytes_in_use(thread)
    }

    pub fn collection_count(&self, generation: u32) -> u64 {
        self.collector.collection_count(generation)
    }

    pub fn max_generation(&self) -> u32 {
        self.collector.max_generation()
    }

    pub fn generation_of(&self, object: Object) -> u32 {
        // SAFETY: the collector only looks at where the object is now.
        self.collector.generation_of(unsafe { object.raw() })
    }

    pub fn start_no_gc_region(&self, thread: &Mutator, bytes: usize) -> Result<bool, NoGcRegionError> {
        self.collector.start_no_gc_region(thread, bytes)
    }

    pub fn end_no_gc_region(&self, thread: &Mutator) -> Result<(), NoGcRegionError> {
        self.collector.end_no_gc_region(thread)
    }

    pub fn latency(&self, thread: &Mutator) -> Latency {
        self.collector.latency(thread)
    }

    pub fn compact(&self, thread: &Mutator) {
        self.collector.compact(thread);
    }

    pub fn is_collection_near(&self, thread: &Mutator) -> bool {
        self.collector.is_collection_near(thread)
    }

    pub fn add_memory_pressure(&self, thread: &Mutator, bytes: i64) {
        self.collector.add_memory_pressure(thread, bytes);
    }

    pub fn spend_spare_time(&self, thread: &Mutator, until: Duration) -> bool {
        self.collector.spend_spare_time(thread, until)
    }

    pub fn collect_in_steps(&self, thread: &Mutator, until: Duration) -> bool {
        self.collector.collect_in_steps(thread, until)
    }

    pub fn time_slice(&self) -> Option<Duration> {
        self.collector.time_slice()
    }
}

/// Weak references and finalizers. None of these is a safe point.
impl Heap {
    /// # Safety
    /// The result is not used after the thread's next safe point.
    pub unsafe fn read_weak(&self, thread: &Mutator, handle: WeakHandle) -> Option<ObjectRef> {
        let mut target = None;
        // SAFETY: by this function's contract.
        self.collector.with_handles(thread, &mut || target = unsafe { thread.weak_slot(handle) }.load());
        // The marker does not follow weak references, but the program can now make this one strong.
        self.keep_in_snapshot(thread, target);
        target
    }

    /// Unlike reading the target, asking this keeps nothing alive.
    pub fn has_weak_target(&self, thread: &Mutator, handle: WeakHandle) -> bool {
        let mut has_target = false;
        self.collector.with_handles(thread, &mut || {
            // SAFETY: the slot is only compared with null.
            has_target = unsafe { thread.weak_slot(handle) }.load().is_some();
        });
        has_target
    }

    pub fn write_weak(&self, thread: &Mutator, handle: WeakHandle, target: Option<ObjectRef>) {
        self.collector.with_handles(thread, &mut || thread.set_weak_target(handle, target));
    }

    /// For a new object, and for `GC.ReRegisterForFinalize`. A suppressed one counts as still registered.
    pub fn register_finalizer(&self, thread: &Mutator, object: ObjectRef) {
        if !object.take_suppression() {
            self.collector.register_finalizer(thread, object);
        }
    }

    pub fn suppress_finalizer(&self, thread: &Mutator, object: ObjectRef) {
        self.collector.with_handles(thread, &mut || object.suppress_finalizer());
    }

    /// Takes the next object from the finalization queue. `None` if its finalizer has been suppressed
    /// meanwhile, or if there is no such object.
    ///
    /// # Safety
    /// The result is not used after the thread's next safe point.
    pub unsafe fn take_finalizable(&self, thread: &Mutator) -> Option<ObjectRef> {
        let mut next = None;
        // SAFETY: by this function's contract.
        self.collector.with_handles(thread, &mut || next = unsafe { thread.take_finalizable() });
        next.filter(|object| !object.take_suppression())
    }
}

/// For `mini heap`.
impl Heap {
    /// Allows [`Heap::take_census`]. Call it before any thread is attached.
    pub fn prepare_for_census(&self) -> io::Result<()> {
        if self.fast_paths.has_safe_points() { Ok(()) } else { self.context.world.prepare_to_hold() }
    }

    /// Collects everything, and shows `inspect` what is left. Gives `None` if the collector may not collect.
    ///
    /// # Safety
    /// The program has stack maps, whatever [`Heap::fast_paths`] says. This is a safe point, and
    /// one thread at a time calls it. No reference outlasts `inspect`.
    pub unsafe fn take_census<R>(&self, thread: &Mutator, inspect: impl FnOnce(&Census) -> R) -> Option<R> {
        if !self.collector.may_collect(thread) {
            return None;
        }
        let world = &self.context.world;
        let collect = || self.collect(thread, self.max_generation(), Reason::Induced);
        if self.fast_paths.has_safe_points() {
            collect();
            let footprint = self.collector.footprint(thread);
            let inspect =
                |stopped: &StoppedWorld| inspect(&Census { stopped, footprint, guesses: None, _sealed: () });
            return Some(world.stop_at_safe_points(Some(thread), inspect).0);
        }
        world.hold_then_stop(thread, collect, |stopped, stack_words| {
            let footprint = self.collector.footprint(thread);
            let mut inspect = Some(inspect);
            let mut result = None;
            self.collector.with_marks(thread, &mut |marks| {
                let guesses = Some(Guesses { stack_words, marks });
                let census = Census { stopped, footprint, guesses, _sealed: () };
                result = inspect.take().map(|inspect| inspect(&census));
            });
            result
        })
    }
}

fn heap_limit(requested: Option<usize>) -> usize {
    const MEGABYTE: usize = 1 << 20;
    let limit = requested.unwrap_or_else(|| platform::memory_limit() / 4 * 3 / MEGABYTE * MEGABYTE);
    // A collector may reserve twice its limit, to copy into; code and stacks need addresses too.
    platform::address_space_left().map_or(limit, |left| limit.min(left / 3 / MEGABYTE * MEGABYTE))
}

/// Takes the barrier away if that is what is to be broken, or says why nothing can be.
fn sabotaged(paths: FastPaths, sabotage: Option<Sabotage>) -> Result<FastPaths, &'static str> {
    match sabotage {
        Some(Sabotage::Barrier) if paths.barrier() == Barrier::None => {
            Err("traces the whole heap in every pause, so it has no write barrier")
        }
        Some(Sabotage::Barrier) => Ok(paths.without_barrier()),
        Some(Sabotage::Safepoint) if !paths.has_safe_points() => {
            Err("stops threads with a signal, wherever they are, so it has no safe points")
        }
        _ => Ok(paths),
    }
}
