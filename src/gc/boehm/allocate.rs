//! The path of one `new`: lock, pop a free list, unlock; and what happens when the list is empty.

use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;

use super::cell::{Cell, FreeList};
use super::heap::Grant;
use super::size_class::{BLOCK_SIZE, EXTRA_BYTE, Kind, SizeClass};
use super::state::{Boehm, LockHolder, State};
use super::sweep::sweep_zeroes;
use super::{pacing, thread_local};
use crate::events::{Activity, Reason};
use crate::object::layout::WORD;
use crate::object::{NewObject, ObjectRef};
use crate::threads::Mutator;

impl Boehm {
    /// Between the unlock and the return, a collection may run. It finds the cell's address in this
    /// thread's registers, so it keeps the cell, and it finds no descriptor, so it does not scan it.
    #[inline]
    pub(super) fn allocate_object(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef> {
        // Most objects are instances of a typed class. They get a copy of the code in which that is known.
        if new.descriptor.has_elements() || self.poisons || Kind::of(new.descriptor) != Kind::Typed {
            self.allocate_any(thread, new)
        } else if self.settings.thread_local {
            self.allocate_typed_locally(thread, new)
        } else {
            self.allocate_kind(thread, new, Kind::Typed)
        }
    }

    /// Without a copy of its own, `thread-local=on` would lose here much of what it saves at the lock.
    #[inline(never)]
    fn allocate_typed_locally(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef> {
        self.allocate_kind(thread, new, Kind::Typed)
    }

    #[inline(never)]
    fn allocate_any(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef> {
        self.allocate_kind(thread, new, Kind::of(new.descriptor))
    }

    #[inline(always)]
    fn allocate_kind(&self, thread: &Mutator, new: NewObject, kind: Kind) -> Option<ObjectRef> {
        let size = new.size();
        let is_swept_to_zero = sweep_zeroes(kind, self.poisons);
        let Grant { cell, is_zeroed } = match SizeClass::of(kind, size) {
            Some(class) => Grant { cell: self.take_small(thread, class)?, is_zeroed: is_swept_to_zero },
            None => self.take_large(thread, kind, size)?,
        };
        thread.dangerous_instant();
        // SAFETY: the cell is this thread's now, and has room for `size` bytes.
        let object = unsafe {
            if !is_zeroed {
                (cell.address() + WORD).zero(size - WORD);
            }
            new.initialize(cell.address())
        };
        if self.settings.count_objects {
            self.object_count.0.fetch_add(1, Relaxed);
        }
        Some(object)
    }

    #[inline(always)]
    fn take_small(&self, thread: &Mutator, class: SizeClass) -> Option<Cell> {
        if self.settings.thread_local
            && let Some(list) = thread_local::list_of(thread, class)
        {
            if list.is_empty() {
                self.refill_local(thread, class, list)?;
            }
            // SAFETY: only the list's own thread, which is this one, takes from it.
            return unsafe { list.pop() };
        }
        let cell = self.state.briefly(
            thread,
            #[inline(always)]
            move |state| {
                let cell = match state.sweeper.pop(class) {
                    Some(cell) => cell,
                    None => self.refill_and_pop(thread, state, class)?,
                };
                state.pacer.allocated += class.cell_size();
                Some(cell)
            },
        )?;
        if class.kind == Kind::Typed && self.settings.incremental {
            // To `GC_gcj_malloc` the descriptor is one more pointer stored, so it runs the barrier.
            self.dirty.insert(cell.address());
        }
        Some(cell)
    }

    /// `None` if the heap is at its limit.
    #[cold]
    fn refill_and_pop(&self, thread: &Mutator, state: &mut State, class: SizeClass) -> Option<Cell> {
        // This is no part of a wait for the lock that may still be being timed.
        thread.during(Activity::Running, || LockHolder { boehm: self, thread, state }.refill(class))?;
        state.sweeper.pop(class)
    }

    #[cold]
    fn refill_local(&self, thread: &Mutator, class: SizeClass, list: &FreeList) -> Option<()> {
        let refill = |holder: &mut LockHolder| {
            holder.refill(class)?;
            holder.state.pacer.allocated += holder.state.sweeper.hand_over(class, list) * class.cell_size();
            Some(())
        };
        // Here the lazy sweep can be timed, because the clock is read outside the lock.
        thread.during(Activity::CollectorWork, || self.with_lock(thread, refill))
    }

    #[cold]
    fn take_large(&self, thread: &Mutator, kind: Kind, size: usize) -> Option<Grant> {
        let blocks = (size + EXTRA_BYTE).div_ceil(BLOCK_SIZE);
        // The optimiser must hold the address itself at the unlock, not a block number to derive it from.
        self.with_lock(thread, |holder| black_box(holder.take_large(kind, blocks)))
    }
}

impl LockHolder<'_> {
    /// Finds cells for a class in the cheapest way that works, after a share of the marking.
    fn refill(&mut self, class: SizeClass) -> Option<()> {
        loop {
            let is_swept = self.without_spinners(|holder| {
                if holder.boehm.settings.time_limit.is_some() {
                    holder.collect_a_little(1, Reason::Allocation);
                }
                holder.state.sweeper.sweep_for(&mut holder.state.heap, class)
            });
            if is_swept {
                return Some(());
            }
            if self.state.sweeper.add_block(&mut self.state.heap, class) {
                self.note_heap_size();
                return Some(());
            }
            self.without_spinners(|holder| holder.collect_or_grow(1, Reason::Allocation))?;
        }
    }

    fn take_large(&mut self, kind: Kind, blocks: usize) -> Option<Grant> {
        if self.boehm.settings.incremental {
            self.collect_a_little(blocks, Reason::LargeAllocation);
        }
        loop {
            if let Some(grant) = self.state.heap.take_large(kind, blocks) {
                self.state.pacer.allocated += blocks * BLOCK_SIZE;
                self.note_heap_size();
                return Some(grant);
            }
            self.collect_or_grow(blocks, Reason::LargeAllocation)?;
        }
    }

    /// For a heap that is out of blocks. A collector that marks in steps has tested the trigger
    /// already, and just grows; any other tests it only here. `None` if neither is possible.
    fn collect_or_grow(&mut self, blocks: usize, reason: Reason) -> Option<()> {
        if self.boehm.settings.time_limit.is_none() && self.may_collect() && self.state.pacer.should_collect()
        {
            self.collect_a_little(blocks, reason);
            return Some(());
        }
        let growth = pacing::growth(&self.state.heap, blocks);
        self.state.heap.grow(growth).then_some(())
    }

    /// Every `new` reads the cache line that holds the peak, so it is written only when it changes.
    fn note_heap_size(&self) {
        let resident = self.state.heap.resident_bytes();
        if resident > self.boehm.context.peak_heap_size() {
            self.boehm.context.note_heap_size(resident);
        }
    }
}
