//! `--gc semispace`: the textbook copying collector, and the smallest complete [`Collector`].
//!
//! The heap is two equal [`Space`]s. Threads allocate in one, by bumping a pointer through buffers
//! that they take under a lock. When it has filled, the world stops at safe points, all that the
//! roots reach is [copied](copy) to the other, and the two change places. Dead objects are never
//! visited, so a collection costs time only for what survives.
//!
//! It moves objects, so it needs stack maps and polls. It traces the whole heap every time, so it
//! needs no write barrier.
//!
//! # Pacing
//! A space counts as full at twice the size of the last survivors, and never below `space=SIZE`.
//! So each byte allocated pays for copying two bytes at most.

mod copy;
mod space;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{io, mem};

use parking_lot::{Mutex, MutexGuard};

use self::copy::Copier;
use self::space::Space;
use super::finalization::end_trace;
use super::{
    Allocation, Bump, Collector, Factory, FastPaths, Footprint, GcContext, Latency, Moment, NoGcRegionError,
    Placement, Recorder, Settings, SpecError, Step,
};
use crate::events::{Activity, Impact, Reason};
use crate::object::layout::align_to_word;
use crate::object::{Address, NewObject, ObjectRef};
use crate::threads::{Mutator, StoppedWorld};

const LARGEST_BUFFER: usize = 32 << 10;
const LARGEST_GROUP: usize = 384;

// What `mini explain` says under its pictures.
const STOPPED: Step = Step::stopped(
    "stopped",
    "Each thread stops at a safe point, where stack maps list its roots exactly. Every object will be judged.",
);
const COPIED: Step = Step::ended(
    "copied",
    "All that the roots reach has been copied to the other space. The dead are never looked at.",
    "",
);

pub fn configure(settings: &mut Settings) -> Result<Factory, SpecError> {
    let least_space = settings.size("space", "4M", 1 << 10..=1 << 40)?;
    Ok(Box::new(move |context| Ok(Arc::new(Semispace::new(context, least_space)?))))
}

struct Semispace {
    context: Arc<GcContext>,
    least_space: usize,
    buffer_size: usize,
    collections: AtomicU64,
    /// Only its holder stops the world.
    state: Mutex<State>,
}

struct State {
    /// Where all objects are.
    current: Space,
    /// Empty, except during a collection.
    spare: Space,
    /// How much of `current` may be used before the next collection.
    full_at: usize,
    /// How much memory `spare` has kept from its last turn.
    spare_bytes: usize,
    /// While this is set, only `GC.Collect` and running out of memory start a collection.
    in_no_gc_region: bool,
}

impl Semispace {
    fn new(context: Arc<GcContext>, least_space: usize) -> io::Result<Semispace> {
        let half = context.max_heap / 2;
        let (current, spare) = (Space::reserve(half)?, Space::reserve(half)?);
        Ok(Semispace {
            context,
            least_space,
            buffer_size: align_to_word(least_space / 4).min(LARGEST_BUFFER),
            collections: AtomicU64::new(0),
            state: Mutex::new(State {
                current,
                spare,
                full_at: least_space,
                spare_bytes: 0,
                in_no_gc_region: false,
            }),
        })
    }

    /// Waits in native mode, because the holder may be waiting for this thread to stop.
    fn lock(&self, thread: &Mutator) -> MutexGuard<'_, State> {
        let wait = || thread.during(Activity::LockWait, || thread.in_native_mode(|| self.state.lock()));
        self.state.try_lock().unwrap_or_else(wait)
    }

    /// Takes `wanted` zeroed bytes, or just `needed` if the heap is nearly at its limit.
    fn take(&self, thread: &Mutator, needed: usize, wanted: usize) -> Option<Range<Address>> {
        let mut state = self.lock(thread);
        if state.current.used() + needed > state.full_at && !state.in_no_gc_region {
            self.collect_holding(&mut state, thread, Reason::Allocation);
        }
        let range = state.take(wanted).or_else(|| state.take(needed))?;
        self.context.note_heap_size(state.current.used());
        drop(state);
        // SAFETY: the range is this thread's, and no collection can start before its next safe point.
        unsafe { range.start.zero(range.end - range.start) };
        Some(range)
    }

    fn collect_holding(&self, state: &mut State, thread: &Mutator, reason: Reason) {
        let before = state.current.used();
        let mut recorder = self.context.begin_collection(thread.id(), "copy", reason, before);
        recorder.stop_at_safe_points(Some(thread), |stopped, recorder| {
            self.context.verify(stopped, &state.current, Moment::Before);
            recorder.picture(stopped, &STOPPED, |canvas| state.current.draw(canvas));
            state.flip(stopped, recorder);
            recorder.picture(stopped, &COPIED, |canvas| state.current.draw(canvas));
            self.context.verify(stopped, &state.current, Moment::After);
        });
        let survivors = state.current.used();
        state.full_at = self.least_space.max(2 * survivors);
        // SAFETY: every reference to the old space has been replaced with one to a copy.
        unsafe { state.spare.empty(state.full_at, self.context.is_verifying()) };
        state.spare_bytes = before.min(state.full_at);
        self.collections.fetch_add(1, Relaxed);
        self.context.note_heap_size(before + survivors);
        self.context.note_live_bytes(&mut recorder, survivors);
        recorder.count(|work| {
            work.traced_bytes = survivors;
            work.kept_bytes = survivors;
        });
        recorder.finish(survivors, state.spare_bytes + survivors);
    }
}

impl State {
    /// Takes `bytes` of the current space, once it is sure that the spare one could hold a copy of it all.
    fn take(&mut self, bytes: usize) -> Option<Range<Address>> {
        self.spare.commit(self.current.used() + bytes)?;
        self.current.take(bytes)
    }

    /// Copies what is alive to the spare space, which becomes the current one.
    fn flip(&mut self, stopped: &StoppedWorld, recorder: &mut Recorder) {
        // The threads' buffers are in the space that is being left.
        stopped.threads().for_each(|thread| _ = thread.take_buffer());
        let mut copier = Copier::new(&self.current, &mut self.spare);
        recorder
            .phase("roots", Impact::WorldStopped, || stopped.for_each_root(|slot, _| copier.update(slot)));
        recorder.phase("copy", Impact::WorldStopped, || copier.scan_copies());
        end_trace(stopped.handles(), &mut copier, recorder);
        mem::swap(&mut self.current, &mut self.spare);
    }
}

// SAFETY: objects move only in a stop at safe points, which updates every root and takes every buffer away.
unsafe impl Collector for Semispace {
    fn fast_paths(&self) -> FastPaths {
        let bump = Bump {
            large_from: LARGEST_BUFFER / 4,
            largest_group: LARGEST_GROUP,
            placement: Placement::Inline,
        };
        FastPaths::Precise { allocation: Allocation::Bump(bump), barrier: None }
    }

    fn detach(&self, thread: &Mutator) {
        thread.take_buffer();
    }

    fn allocate(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef> {
        let range = self.take(thread, new.size(), new.size())?;
        // SAFETY: the range is this thread's, zeroed, and of the object's size.
        Some(unsafe { new.initialize(range.start) })
    }

    fn refill(&self, thread: &Mutator, bytes: usize) -> bool {
        let Some(buffer) = self.take(thread, bytes, bytes.max(self.buffer_size)) else { return false };
        // SAFETY: `take` gives zeroed memory that is this thread's until the next collection.
        unsafe { thread.give_buffer(buffer) };
        true
    }

    fn collect(&self, thread: &Mutator, _generation: u32, reason: Reason) {
        self.collect_holding(&mut self.lock(thread), thread, reason);
    }

    fn stress_step(&self, thread: &Mutator, _step: u64) {
        let mut state = self.lock(thread);
        if !state.in_no_gc_region {
            self.collect_holding(&mut state, thread, Reason::Stress);
        }
    }

    fn bytes_in_use(&self, thread: &Mutator) -> usize {
        self.lock(thread).current.used()
    }

    fn collection_count(&self, _generation: u32) -> u64 {
        self.collections.load(Relaxed)
    }

    fn start_no_gc_region(&self, thread: &Mutator, _bytes: usize) -> Result<bool, NoGcRegionError> {
        let was_started = mem::replace(&mut self.lock(thread).in_no_gc_region, true);
        if was_started { Err(NoGcRegionError::AlreadyStarted) } else { Ok(true) }
    }

    fn end_no_gc_region(&self, thread: &Mutator) -> Result<(), NoGcRegionError> {
        let was_started = mem::take(&mut self.lock(thread).in_no_gc_region);
        if was_started { Ok(()) } else { Err(NoGcRegionError::NotStarted) }
    }

    fn latency(&self, thread: &Mutator) -> Latency {
        if self.lock(thread).in_no_gc_region { Latency::NoGcRegion } else { Latency::Batch }
    }

    fn may_collect(&self, thread: &Mutator) -> bool {
        !self.lock(thread).in_no_gc_region
    }

    fn footprint(&self, thread: &Mutator) -> Footprint {
        let state = self.lock(thread);
        Footprint { heap_bytes: state.current.used() + state.spare_bytes, used_bytes: state.current.used() }
    }
}
