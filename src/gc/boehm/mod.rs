//! `--gc boehm`: the Boehm-Demers-Weiser collector, as Unity's IL2CPP builds it.
//!
//! It is a conservative mark-and-sweep collector. It asks the compiler for no stack maps and no
//! polls, so it must stop threads by force, guess which words are references, and move nothing.
//!
//! # Allocation
//! Every `new` takes one global [`lock`] and pops a cell from the free list of its [`size_class`].
//! An empty list is refilled by the lazy [`sweep`], else from [`free_blocks`], else by growing
//! the heap. Collector work is done under that lock, by allocating threads and in a frame's [`spare_time`].
//! Threads also meet outside it, at the dirty bits and at the count of objects.
//!
//! # Phases
//! 1. A *full* collection clears the marks. A *partial* one keeps them, so that what survived
//!    before counts as alive without being traced.
//! 2. The world is stopped by signals. Marking starts from every word of the stacks, registers and
//!    statics, and from the marked objects on dirty pages.
//! 3. If marking outlasts the time limit, the world is resumed, and each refill marks a little.
//!    When nothing is left, step 2 is repeated. The last such stop has no limit.
//! 4. The world is resumed, and dead objects that have finalizers are marked after all: see [`finalize`].
//! 5. Empty blocks are freed, and the others are queued for the lazy sweep.
//!
//! # Invariant
//! If a marked object refers to an unmarked one, then it is still to be scanned, or its page is
//! dirty, or the thread that stored the reference has it in `pending_store`, which is a root. A
//! block copy shows its whole target instead, whose pages each stop makes dirty.
//!
//! # Pacing
//! A collection is due when the bytes allocated since the last reach a third of the work that it
//! did, or a sixth in incremental mode. See [`pacing`].
//!
//! # Departures from the original
//! The heap is one reserved range, so block headers are a flat table. Roots are scanned only in a
//! stop, where weak references are cleared too. The trigger has a floor. Thread-local lists also
//! serve typed objects in incremental mode. A step counts a typed object by its size.
//! `docs/boehm.md` lists these and the smaller ones.

mod allocate;
mod blacklist;
mod blocks;
mod cell;
mod census;
mod collect;
mod finalize;
mod free_blocks;
mod heap;
mod lock;
mod mark;
mod mark_phase;
mod pacing;
mod page_set;
mod parallel_mark;
mod picture;
mod settings;
mod size_class;
mod spare_time;
mod state;
mod sweep;
mod tally;
#[cfg(test)]
mod tests;
mod thread_local;
mod verify;

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use self::settings::Settings;
use self::state::Boehm;
use super::{
    Collector, DirtyPages, Factory, FastPaths, Footprint, Latency, Marks, NoGcRegionError, SpecError,
};
use crate::events::Reason;
use crate::object::{Address, NewObject, ObjectRef};
use crate::threads::Mutator;

pub fn configure(given: &mut super::Settings) -> Result<Factory, SpecError> {
    let settings = Settings::read(given)?;
    Ok(Box::new(move |context| Ok(Arc::new(Boehm::new(settings, context)?))))
}

// SAFETY: nothing moves, and a cell is reused only after a mark from every possible root has missed it.
// The dirty bits live as long as `self`.
unsafe impl Collector for Boehm {
    fn fast_paths(&self) -> FastPaths {
        let pages = DirtyPages {
            table: self.dirty.table(),
            page_shift: page_set::PAGE_SHIFT,
            index_mask: page_set::INDEX_MASK,
        };
        FastPaths::Conservative { barrier: self.settings.incremental.then_some(pages) }
    }

    fn detach(&self, thread: &Mutator) {
        thread_local::forget_lists(thread);
    }

    fn allocate(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef> {
        self.allocate_object(thread, new)
    }

    /// There are no generations: any request is for a full collection.
    fn collect(&self, thread: &Mutator, _generation: u32, reason: Reason) {
        self.with_lock(thread, |holder| holder.without_spinners(|holder| holder.collect_fully(reason)));
    }

    fn stress_step(&self, thread: &Mutator, step: u64) {
        self.with_lock(thread, |holder| holder.without_spinners(|holder| holder.stress(step)));
    }

    fn bytes_in_use(&self, thread: &Mutator) -> usize {
        self.state.lock(thread).heap.used_bytes()
    }

    fn collection_count(&self, _generation: u32) -> u64 {
        self.collections.load(Relaxed)
    }

    fn has_survived(&self, thread: &Mutator, address: Address) -> bool {
        self.state.lock(thread).heap.blocks.find(address).is_some_and(|hit| hit.mark.is_set())
    }

    /// There is no budget: the heap grows for as long as the region lasts.
    fn start_no_gc_region(&self, thread: &Mutator, _bytes: usize) -> Result<bool, NoGcRegionError> {
        let was_started = mem::replace(&mut self.state.lock(thread).in_no_gc_region, true);
        if was_started { Err(NoGcRegionError::AlreadyStarted) } else { Ok(true) }
    }

    fn end_no_gc_region(&self, thread: &Mutator) -> Result<(), NoGcRegionError> {
        let was_started = mem::take(&mut self.state.lock(thread).in_no_gc_region);
        if was_started { Ok(()) } else { Err(NoGcRegionError::NotStarted) }
    }

    fn latency(&self, thread: &Mutator) -> Latency {
        if self.state.lock(thread).in_no_gc_region {
            Latency::NoGcRegion
        } else if self.settings.time_limit.is_some() {
            Latency::Interactive
        } else {
            Latency::Batch
        }
    }

    fn spend_spare_time(&self, thread: &Mutator, until: Duration) -> bool {
        let has_use = self.settings.spare_time && self.has_steps_to_take(thread);
        if has_use {
            self.take_steps(thread, until);
        }
        has_use
    }

    fn collect_in_steps(&self, thread: &Mutator, until: Duration) -> bool {
        if self.has_steps_to_take(thread) {
            self.take_steps(thread, until);
        }
        self.has_steps_to_take(thread)
    }

    fn time_slice(&self) -> Option<Duration> {
        self.settings.time_limit
    }

    /// Takes the lock, as each such call of IL2CPP does. A target that is read while marking is under
    /// way needs no more care: the final stop finds it wherever the thread has put it.
    fn with_handles(&self, thread: &Mutator, work: &mut dyn FnMut()) {
        self.state.briefly(thread, |_| work());
    }

    fn register_finalizer(&self, thread: &Mutator, object: ObjectRef) {
        self.state.briefly(thread, |state| {
            state.pacer.allocated += finalize::RECORD_CELL_SIZE;
            thread.register_finalizer(object);
        });
    }

    fn may_collect(&self, thread: &Mutator) -> bool {
        self.with_lock(thread, |holder| holder.may_collect())
    }

    fn footprint(&self, thread: &Mutator) -> Footprint {
        let heap = &self.state.lock(thread).heap;
        Footprint { heap_bytes: heap.resident_bytes(), used_bytes: heap.used_bytes() }
    }

    fn with_marks(&self, thread: &Mutator, inspect: &mut dyn FnMut(&dyn Marks)) {
        inspect(&self.state.lock(thread).heap.blocks);
    }
}
