//! The path of one `new`: lock, pop a free list, unlock; and what happens when the list is empty.

use std::hint::black_box;

use super::cell::{Cell, FreeList};
use super::heap::Grant;
use super::size_class::{BLOCK_SIZE, EXTRA_BYTE, Kind, SizeClass};
use super::sweep::sweep_zeroes;
use super::{Boehm, LockHolder, State, thread_local};
use crate::events::{Activity, Reason};
use crate::object::layout::WORD;
use crate::object::{NewObject, ObjectRef};
use crate::threads::Mutator;

impl Boehm {
    /// Between the unlock and the return, a collection may run. It finds the cell's address in this
    /// thread's registers, so it keeps the cell, and it finds no descriptor, so it does not scan it.
    #[inline]
    pub(super) fn allocate_object(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef> {
        let (kind, size) = (Kind::of(new.descriptor), new.size());
        let Grant { cell, is_zeroed } = match SizeClass::of(kind, size) {
            Some(class) => {
                let is_zeroed = sweep_zeroes(kind, self.context.is_verifying());
                Grant { cell: self.take_small(thread, class)?, is_zeroed }
            }
            None => self.take_large(thread, kind, size)?,
        };
        thread.dangerous_instant();
        // SAFETY: the cell is this thread's now, and has room for `size` bytes.
        unsafe {
            if !is_zeroed {
                (cell.address() + WORD).zero(size - WORD);
            }
            Some(new.initialize(cell.address()))
        }
    }

    #[inline(always)]
    fn take_small(&self, thread: &Mutator, class: SizeClass) -> Option<Cell> {
        if self.settings.thread_local
            && let Some(list) = thread_local::list_of(thread, class)
        {
            return list.pop().or_else(|| self.refill_local(thread, class, list));
        }
        let cell = self.state.briefly(
            thread,
            #[inline(always)]
            |state| {
                let cell = match state.heap.free_lists[class.index()].pop() {
                    Some(cell) => cell,
                    None => self.refill(thread, state, class)?.pop()?,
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

    /// Returns the class's shared list, no longer empty, unless the heap is at its limit.
    #[cold]
    fn refill<'a>(&self, thread: &Mutator, state: &'a mut State, class: SizeClass) -> Option<&'a FreeList> {
        // This is no part of a wait for the lock that may still be being timed.
        thread.during(Activity::Running, || self.as_holder(thread, state, |holder| holder.refill(class)))?;
        Some(&state.heap.free_lists[class.index()])
    }

    #[cold]
    fn refill_local(&self, thread: &Mutator, class: SizeClass, list: &FreeList) -> Option<Cell> {
        let mut state = self.state.lock(thread);
        list.take_from(self.refill(thread, &mut state, class)?);
        state.pacer.allocated += list.cells().count() * class.cell_size();
        list.pop()
    }

    #[cold]
    fn take_large(&self, thread: &Mutator, kind: Kind, size: usize) -> Option<Grant> {
        let blocks = (size + EXTRA_BYTE).div_ceil(BLOCK_SIZE);
        let mut state = self.state.lock(thread);
        // The optimiser must hold the address itself at the unlock, not a block number to derive it from.
        black_box(self.as_holder(thread, &mut state, |holder| holder.take_large(kind, blocks)))
    }
}

impl LockHolder<'_> {
    /// Finds cells for a class in the cheapest way that works, after a share of the marking.
    fn refill(&mut self, class: SizeClass) -> Option<()> {
        loop {
            if self.boehm.settings.time_limit.is_some() {
                self.collect_a_little(1, Reason::Allocation);
            }
            if self.state.heap.continue_sweep(class) || self.state.heap.add_block(class) {
                self.boehm.context.note_heap_size(self.state.heap.resident_bytes());
                return Some(());
            }
            self.collect_or_grow(1, Reason::Allocation)?;
        }
    }

    fn take_large(&mut self, kind: Kind, blocks: usize) -> Option<Grant> {
        if self.boehm.settings.incremental {
            self.collect_a_little(blocks, Reason::LargeAllocation);
        }
        loop {
            if let Some(grant) = self.state.heap.take_large(kind, blocks) {
                self.state.pacer.allocated += blocks * BLOCK_SIZE;
                self.boehm.context.note_heap_size(self.state.heap.resident_bytes());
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
        let growth = self.state.pacer.plan_growth(&self.state.heap, blocks);
        self.state.heap.grow(growth).then_some(())
    }
}
