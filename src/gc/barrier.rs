//! The write barriers in Rust, for the stores that the runtime makes itself. The JIT emits the
//! same steps from the same description.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU64, compiler_fence, fence};

use super::{Barrier, Cards, DirtyPages, WhileMarking};
use crate::object::{Address, ObjectRef, Slot};
use crate::threads::Mutator;

impl Barrier {
    /// Whether a mark from a snapshot is under way, which must be told what a store overwrites.
    ///
    /// # Safety
    /// The heap that described this barrier is live.
    #[inline]
    pub(super) unsafe fn keeps_overwritten(&self) -> bool {
        let Barrier::Cards(cards) = self else { return false };
        // SAFETY: by this function's contract.
        cards.while_marking == WhileMarking::KeepOverwritten && unsafe { cards.is_marking() }
    }

    /// Stores `value` in `slot`, and tells the collector.
    ///
    /// # Safety
    /// `slot` is inside an object of the live heap that described this barrier.
    #[inline]
    pub(super) unsafe fn store(&self, thread: &Mutator, slot: Slot, value: Option<ObjectRef>) {
        let target = value.map_or(Address::NULL, ObjectRef::address);
        let store = || {
            slot.store(value);
            thread.dangerous_instant();
        };
        match self {
            Barrier::None => store(),
            Barrier::DirtyPages(pages) => {
                // A signal between the store and the dirty bit must still find the value.
                thread.context.pending_store.store(target.0, Relaxed);
                compiler_fence(SeqCst);
                store();
                // SAFETY: the heap is live, by this function's contract.
                unsafe { pages.dirty(slot.address().0 >> pages.page_shift) };
                thread.context.pending_store.store(0, Relaxed);
            }
            Barrier::Cards(cards) => {
                store();
                // SAFETY: the slot is in the live heap, by this function's contract.
                unsafe { cards.mark(slot.address(), target) };
            }
        }
    }

    /// Fills `target` from `source`, and tells the collector once for each page or card instead of
    /// once for each reference.
    ///
    /// # Safety
    /// Both are runs of whole words with their references at the same offsets. `target` is not empty,
    /// and is inside one object of the live heap that described this barrier.
    #[inline]
    pub(super) unsafe fn copy(&self, thread: &Mutator, source: Address, target: Range<Address>) {
        let copy = || {
            // Any of these words may publish an object, so each must be seen after what was stored before it.
            fence(Release);
            // SAFETY: both are runs of whole words, by this function's contract.
            unsafe { target.start.copy_words_from(source, target.end - target.start) };
            thread.dangerous_instant();
        };
        match self {
            Barrier::None => copy(),
            Barrier::DirtyPages(pages) => thread.context.while_copying_to(target.clone(), || {
                copy();
                // SAFETY: the heap is live, by this function's contract.
                units(&target, pages.page_shift).for_each(|page| unsafe { pages.dirty(page) });
            }),
            Barrier::Cards(cards) => {
                copy();
                // SAFETY: the target is in the live heap, by this function's contract.
                unsafe { cards.mark_all(&target) };
            }
        }
    }
}

/// The numbers of the pages or cards, each of `1 << shift` bytes, that a range touches.
#[inline]
pub(super) fn units(range: &Range<Address>, shift: u8) -> RangeInclusive<usize> {
    range.start.0 >> shift..=(range.end.0 - 1) >> shift
}

impl DirtyPages {
    /// # Safety
    /// The table is still mapped.
    #[inline]
    unsafe fn dirty(&self, page: usize) {
        let bit = page & self.index_mask;
        // SAFETY: the table has a bit for every index that the mask lets through.
        let word = unsafe { AtomicU64::from_ptr(self.table.as_ptr::<u64>().add(bit / 64)) };
        word.fetch_or(1 << (bit % 64), SeqCst);
    }
}

impl Cards {
    /// # Safety
    /// The heap is live.
    #[inline]
    unsafe fn is_marking(&self) -> bool {
        // SAFETY: the flag is one byte, which lives as long as the heap.
        unsafe { table_byte(self.is_marking, 0) }.load(Relaxed) != 0
    }

    /// The table and the shift of the write watch, if there is one and it is on.
    ///
    /// # Safety
    /// The heap is live.
    #[inline]
    pub(super) unsafe fn watch(&self) -> Option<(Address, u8)> {
        match self.while_marking {
            // SAFETY: by this function's contract.
            WhileMarking::Watch { table, shift } if unsafe { self.is_marking() } => Some((table, shift)),
            _ => None,
        }
    }

    /// # Safety
    /// The tables are still mapped, and `slot` is in the heap.
    #[inline]
    unsafe fn mark(&self, slot: Address, target: Address) {
        // SAFETY: each table covers the whole heap, and only addresses in the heap are looked up.
        let entry = |table, address: Address, shift: u8| unsafe { table_byte(table, address.0 >> shift) };
        let rank = |address| entry(self.ranks, address, self.region_shift).load(Relaxed);

        if rank(slot) == 0 {
            return;
        }
        // SAFETY: by this function's contract.
        if let Some((table, shift)) = unsafe { self.watch() } {
            entry(table, slot, shift).store(1, Relaxed);
        }
        let is_in_heap = target.0.wrapping_sub(self.heap_start.0) < self.heap_size;
        if !is_in_heap || rank(target) >= rank(slot) {
            return;
        }
        // Reading first keeps the cache line shared between processors.
        let card = entry(self.cards, slot, self.card_shift);
        if card.load(Relaxed) != 1 {
            card.store(1, Relaxed);
            entry(self.bundles, slot, self.bundle_shift).store(1, Relaxed);
        }
    }

    /// Marks the cards of part of an old object without looking at what it holds, as .NET does. The
    /// next collection clears those that have no young reference.
    ///
    /// # Safety
    /// The tables are still mapped, and `range` is inside one object of the heap.
    #[inline]
    unsafe fn mark_all(&self, range: &Range<Address>) {
        // SAFETY: each table covers the whole heap, and only addresses in the heap are looked up.
        let entry = |table, index| unsafe { table_byte(table, index) };
        let set = |table, shift| units(range, shift).for_each(|unit| entry(table, unit).store(1, Relaxed));

        if entry(self.ranks, range.start.0 >> self.region_shift).load(Relaxed) == 0 {
            return;
        }
        // SAFETY: by this function's contract.
        if let Some((table, shift)) = unsafe { self.watch() } {
            set(table, shift);
        }
        set(self.cards, self.card_shift);
        set(self.bundles, self.bundle_shift);
    }
}

/// # Safety
/// The biased `table` has a byte at `index`, for as long as the result is used.
#[inline]
pub(super) unsafe fn table_byte<'a>(table: Address, index: usize) -> &'a AtomicU8 {
    // SAFETY: the byte exists, by this function's contract.
    unsafe { AtomicU8::from_ptr(table.0.wrapping_add(index) as *mut u8) }
}
