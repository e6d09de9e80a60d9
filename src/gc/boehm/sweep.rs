//! The sweep, which turns what is not marked into free memory.
//!
//! It starts by reading only the headers: empty blocks are freed at once, and the rest are queued.
//! Their cells are linked into a free list later, one block at a time, when an allocation finds
//! that list empty and is about to touch them anyway.

use super::blocks::{Block, BlockList, Contents};
use super::cell::FreeList;
use super::heap::Heap;
use super::size_class::{Kind, SizeClass};
use crate::object::layout::WORD;

/// The bytes of the marked cells.
#[derive(Clone, Copy, Default)]
pub struct Survivors {
    pub scanned: usize,
    pub pointer_free: usize,
}

/// The marker never reads a pointer-free cell, so clearing one can wait until the lock is released.
/// Poison has to stay until the cell is taken.
#[inline]
pub fn sweep_zeroes(kind: Kind, poisons: bool) -> bool {
    kind != Kind::PointerFree && !poisons
}

impl Heap {
    /// Ends a collection. The marks must be complete, and the threads may be running again.
    pub fn start_sweep(&mut self) -> Survivors {
        self.collections = self.collections.wrapping_add(1);
        self.free_lists.iter().for_each(FreeList::forget);
        self.unswept.fill(BlockList::EMPTY);
        if self.poisons {
            self.poison_dead_objects();
        }
        let mut survivors = Survivors::default();
        let mut block = Block::FIRST;
        while block < self.blocks.end() {
            let next = block + self.blocks[block].contents.span();
            self.sort_block(block, &mut survivors);
            block = next;
        }
        self.free_blocks.tidy(&mut self.blocks, self.collections);
        survivors
    }

    fn sort_block(&mut self, block: Block, survivors: &mut Survivors) {
        let marked = self.blocks[block].marks().count_ones() as usize;
        let (kind, bytes) = match self.blocks[block].contents {
            Contents::Free | Contents::FreeRun { .. } | Contents::LargeTail { .. } => return,
            Contents::Small { class, .. } if marked > 0 => {
                // A nearly full block would cost more to sweep than its few cells are worth.
                if marked * 8 <= class.cells_per_block() * 7 {
                    self.unswept[class.index()].push(&mut self.blocks, block);
                }
                (class.kind, marked * class.cell_size())
            }
            Contents::Large { kind, .. } if marked > 0 => (kind, self.blocks.cell_layout(block).0),
            Contents::Small { .. } | Contents::Large { .. } | Contents::Dropped => return self.free(block),
        };
        match kind {
            Kind::PointerFree => survivors.pointer_free += bytes,
            Kind::Typed | Kind::Conservative => survivors.scanned += bytes,
        }
    }

    /// Sweeps queued blocks until the class has a free cell. Returns `false` if they run out.
    pub fn continue_sweep(&mut self, class: SizeClass) -> bool {
        while self.free_lists[class.index()].is_empty() {
            let Some(block) = self.unswept[class.index()].pop(&self.blocks) else { return false };
            self.sweep_block(block, class);
        }
        true
    }

    /// Starts a full collection. The queued blocks cannot be swept once their marks are gone, so
    /// those that were in use lately are swept now, and the others wait for the next collection.
    pub fn finish_sweep_and_clear_marks(&mut self) {
        for index in 0..SizeClass::COUNT {
            while let Some(block) = self.unswept[index].pop(&self.blocks) {
                let is_recent = self.collections.wrapping_sub(self.blocks[block].last_used) <= 1;
                if let (true, Contents::Small { class, .. }) = (is_recent, self.blocks[block].contents) {
                    self.sweep_block(block, class);
                }
            }
        }
        let mut block = Block::FIRST;
        while block < self.blocks.end() {
            self.blocks[block].clear_marks();
            block = block + self.blocks[block].contents.span();
        }
    }

    /// Puts the block's unmarked cells on the class's free list, a stretch of neighbours at a time.
    pub fn sweep_block(&mut self, block: Block, class: SizeClass) {
        self.blocks[block].last_used = self.collections;
        let (start, size) = (self.blocks.address(block), class.cell_size());
        let mut dead = !self.blocks[block].marks() & u128::MAX >> (128 - class.cells_per_block());
        while dead != 0 {
            let first = dead.trailing_zeros() as usize;
            let count = (dead >> first).trailing_ones() as usize;
            dead &= dead.wrapping_add(1 << first); // the carry runs through the stretch and clears it
            let stretch = start + first * size;
            // SAFETY: these cells are unmarked, so nothing uses them; and the free lists were
            // emptied when the block was queued or freed, so they are on none.
            unsafe {
                if sweep_zeroes(class.kind, self.poisons) {
                    stretch.zero(count * size);
                }
                self.free_lists[class.index()].push_row(stretch, size, count);
            }
        }
    }

    /// With this, no dead object outlasts its collection, so the verifier can trust every object.
    fn poison_dead_objects(&self) {
        for block in self.blocks.starts() {
            for cell in self.blocks.cells(block, !self.blocks[block].marks()) {
                let Some(size) = cell.object().map(|object| object.size()) else { continue };
                // SAFETY: the object is unmarked, so nothing uses it.
                unsafe {
                    cell.erase_descriptor();
                    (cell.address() + WORD).poison(size - WORD);
                }
            }
        }
    }
}
