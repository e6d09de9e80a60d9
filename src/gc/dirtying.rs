//! What a write barrier is about to do, for `mini profile` to charge to a line. It changes nothing.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::barrier::{table_byte, units};
use super::{Barrier, Cards, DirtyPages};
use crate::object::Address;

impl Barrier {
    /// The bytes of clean, old memory that the barrier for `written` will make a collection scan. `target` is
    /// what was stored, or `None` for a block copy. A barrier that marks pages knows no ages, and asks `is_old`.
    ///
    /// # Safety
    /// The heap that described this barrier is live. `written` is not empty, and is inside one of its objects
    /// or else outside it.
    pub(super) unsafe fn bytes_to_dirty(
        &self,
        written: &Range<Address>,
        target: Option<Address>,
        is_old: impl FnOnce() -> bool,
    ) -> usize {
        match self {
            Barrier::None => 0,
            Barrier::DirtyPages(pages) => {
                // SAFETY: the heap is live, by this function's contract.
                let clean =
                    units(written, pages.page_shift).filter(|&page| unsafe { pages.is_clean(page) }).count();
                if clean > 0 && is_old() { clean << pages.page_shift } else { 0 }
            }
            // SAFETY: by this function's contract.
            Barrier::Cards(cards) => unsafe { cards.bytes_to_dirty(written, target) },
        }
    }
}

impl DirtyPages {
    /// # Safety
    /// The table is still mapped.
    unsafe fn is_clean(&self, page: usize) -> bool {
        let bit = page & self.index_mask;
        // SAFETY: the table has a bit for every index that the mask lets through.
        let word = unsafe { AtomicU64::from_ptr(self.table.as_ptr::<u64>().add(bit / 64)) };
        word.load(Relaxed) >> (bit % 64) & 1 == 0
    }
}

impl Cards {
    /// # Safety
    /// As for [`Barrier::bytes_to_dirty`].
    unsafe fn bytes_to_dirty(&self, written: &Range<Address>, target: Option<Address>) -> usize {
        // SAFETY: each table covers the whole heap, and only addresses in the heap are looked up.
        let entry = |table, index| unsafe { table_byte(table, index) }.load(Relaxed);
        let rank = |address: Address| {
            let is_in_heap = address.0.wrapping_sub(self.heap_start.0) < self.heap_size;
            is_in_heap.then(|| entry(self.ranks, address.0 >> self.region_shift))
        };
        let unmarked =
            |table, shift| units(written, shift).filter(|&unit| entry(table, unit) != 1).count() << shift;

        let Some(holder @ 1..) = rank(written.start) else { return 0 };
        let may_be_younger = target.is_none_or(|target| rank(target).is_some_and(|rank| rank < holder));
        let on_cards = if may_be_younger { unmarked(self.cards, self.card_shift) } else { 0 };
        // SAFETY: by this function's contract.
        let watched = unsafe { self.watch() }.map_or(0, |(table, shift)| unmarked(table, shift));
        on_cards.max(watched)
    }
}
