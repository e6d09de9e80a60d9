//! The write barriers in Rust, for the stores that the runtime makes itself. The JIT emits the
//! same steps from the same description.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU64, compiler_fence};

use super::{Barrier, Cards, DirtyPages};
use crate::object::{Address, ObjectRef, Slot};
use crate::threads::Mutator;

impl Barrier {
    /// Stores `value` in `slot`, and tells the collector.
    ///
    /// # Safety
    /// `slot` is inside an object of the live heap that described this barrier.
    #[inline]
    pub(super) unsafe fn store(&self, thread: &Mutator, slot: Slot, value: Option<ObjectRef>) {
        let target = value.map_or(Address::NULL, ObjectRef::address);
        match self {
            Barrier::None => slot.store(value),
            Barrier::DirtyPages(pages) => {
                // A signal between the store and the dirty bit must still find the value.
                thread.context.pending_store.store(target.0, Relaxed);
                compiler_fence(SeqCst);
                slot.store(value);
                // SAFETY: the heap is live, by this function's contract.
                unsafe { pages.dirty(slot.address()) };
                thread.context.pending_store.store(0, Relaxed);
            }
            Barrier::Cards(cards) => {
                slot.store(value);
                // SAFETY: the slot is in the live heap, by this function's contract.
                unsafe { cards.mark(slot.address(), target) };
            }
        }
    }
}

impl DirtyPages {
    /// # Safety
    /// The table is still mapped.
    #[inline]
    unsafe fn dirty(&self, slot: Address) {
        let bit = (slot.0 >> self.page_shift) & self.index_mask;
        // SAFETY: the table has a bit for every index that the mask lets through.
        let word = unsafe { AtomicU64::from_ptr(self.table.as_ptr::<u64>().add(bit / 64)) };
        word.fetch_or(1 << (bit % 64), SeqCst);
    }
}

impl Cards {
    /// # Safety
    /// The tables are still mapped, and `slot` is in the heap.
    #[inline]
    unsafe fn mark(&self, slot: Address, target: Address) {
        // SAFETY: each table covers the whole heap, and only addresses in the heap are looked up.
        let entry = |table: Address, address: Address, shift: u8| unsafe {
            AtomicU8::from_ptr(table.0.wrapping_add(address.0 >> shift) as *mut u8)
        };
        let generation = |address| entry(self.generations, address, self.region_shift).load(Relaxed);

        if generation(slot) == 0 {
            return;
        }
        if entry(self.watching, Address::NULL, 0).load(Relaxed) != 0 {
            entry(self.watch, slot, self.watch_shift).store(1, Relaxed);
        }
        let is_in_heap = target.0.wrapping_sub(self.heap_start.0) < self.heap_size;
        if !is_in_heap || generation(target) >= generation(slot) {
            return;
        }
        // Reading first keeps the cache line shared between processors.
        let card = entry(self.cards, slot, self.card_shift);
        if card.load(Relaxed) != 1 {
            card.store(1, Relaxed);
            entry(self.bundles, slot, self.bundle_shift).store(1, Relaxed);
        }
    }
}
