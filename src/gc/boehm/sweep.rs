//! The sweep, which turns what is not marked into free memory.
//!
//! It starts by reading only the headers: empty blocks are freed at once, and the rest are queued.
//! Their cells are linked into a free list later, one block at a time, when an allocation finds
//! that list empty and is about to touch them anyway.

use super::blocks::{Block, BlockList, Contents};
use super::cell::{Cell, FreeList};
use super::heap::Heap;
use super::size_class::{BLOCK_SIZE, Kind, SizeClass};
use crate::object::layout::WORD;

/// The bytes of the marked cells.
#[derive(Clone, Copy, Default)]
pub struct Survivors {
    pub scanned: usize,
    pub pointer_free: usize,
}

impl Survivors {
    fn add(&mut self, kind: Kind, bytes: usize) {
        match kind {
            Kind::PointerFree => self.pointer_free += bytes,
            Kind::Typed | Kind::Conservative => self.scanned += bytes,
        }
    }
}

/// The marker never reads a pointer-free cell, so clearing one can wait until the lock is released.
/// Poison has to stay until the cell is taken.
#[inline]
pub fn sweep_zeroes(kind: Kind, poisons: bool) -> bool {
    kind != Kind::PointerFree && !poisons
}

/// A nearly full block would cost more to sweep than its few cells are worth.
#[inline]
pub fn is_worth_sweeping(marked: usize, cells: usize) -> bool {
    marked * 8 <= cells * 7
}

/// Where small cells come from. Every call must be given the same heap.
pub struct Sweeper {
    /// By [`SizeClass::index`], and shared by all threads: this is what the lock guards.
    free_lists: [FreeList; SizeClass::COUNT],
    /// By [`SizeClass::index`]: blocks whose unmarked cells are dead, but on no free list yet.
    unswept: [BlockList; SizeClass::COUNT],
    /// Whether dead objects are spoiled, for the verifier.
    poisons: bool,
}

impl Sweeper {
    pub fn new(poisons: bool) -> Sweeper {
        Sweeper {
            free_lists: std::array::from_fn(|_| FreeList::default()),
            unswept: [BlockList::EMPTY; SizeClass::COUNT],
            poisons,
        }
    }

    /// Takes a cell from the class's free list.
    #[inline]
    pub fn pop(&mut self, class: SizeClass) -> Option<Cell> {
        // SAFETY: the list is borrowed uniquely.
        unsafe { self.free_lists[class.index()].pop() }
    }

    /// Moves the class's whole free list to `local`, and returns its length.
    pub fn hand_over(&mut self, class: SizeClass, local: &FreeList) -> usize {
        let shared = &mut self.free_lists[class.index()];
        // SAFETY: the list is borrowed uniquely.
        let length = unsafe { shared.cells() }.count();
        local.take_from(shared);
        length
    }

    #[cfg(test)]
    pub fn free_cells(&self) -> impl Iterator<Item = Cell> {
        // SAFETY: taking a cell needs a unique borrow, which the result rules out.
        self.free_lists.iter().flat_map(|list| unsafe { list.cells() })
    }

    /// Ends a collection. The threads may be running again.
    ///
    /// # Safety
    /// Every cell that is still in use is marked, and none is left on a mark stack.
    pub unsafe fn start(&mut self, heap: &mut Heap) -> Survivors {
        heap.collections = heap.collections.wrapping_add(1);
        self.free_lists.iter().for_each(FreeList::forget);
        self.unswept.fill(BlockList::EMPTY);
        if self.poisons {
            // SAFETY: the caller says that what is unmarked is dead.
            unsafe { poison_unmarked_objects(heap) };
        }
        let mut survivors = Survivors::default();
        let mut block = Block::FIRST;
        while block < heap.blocks.end() {
            let contents = heap.blocks[block].contents();
            let marked = heap.blocks[block].marks().count_ones() as usize;
            match contents {
                Contents::Free | Contents::FreeRun { .. } | Contents::LargeTail { .. } => {}
                Contents::Small { class, .. } if marked > 0 => {
                    survivors.add(class.kind, marked * class.cell_size());
                    if is_worth_sweeping(marked, class.cells_per_block()) {
                        self.unswept[class.index()].push(&mut heap.blocks, block);
                    }
                }
                Contents::Large { kind, blocks } if marked > 0 => {
                    survivors.add(kind, blocks as usize * BLOCK_SIZE)
                }
                // SAFETY: nothing in it is marked, and the lists have just been emptied.
                Contents::Small { .. } | Contents::Large { .. } | Contents::Dropped => unsafe {
                    heap.free(block)
                },
            }
            block = block + contents.span();
        }
        heap.free_blocks.tidy(&mut heap.blocks, heap.collections);
        survivors
    }

    /// Sweeps queued blocks until the class has a free cell. Returns `false` if they run out.
    pub fn sweep_for(&mut self, heap: &mut Heap, class: SizeClass) -> bool {
        while self.free_lists[class.index()].is_empty() {
            let Some(block) = self.unswept[class.index()].pop(&heap.blocks) else { return false };
            // SAFETY: the block was queued.
            unsafe { self.sweep_block(heap, block, class) };
        }
        true
    }

    /// Cuts a free block into cells for the class's free list. Returns `false` if there is none.
    pub fn add_block(&mut self, heap: &mut Heap, class: SizeClass) -> bool {
        let Some(run) = heap.take_blocks(class.kind, 1) else { return false };
        // SAFETY: the block was free until now. It has no marks, so the sweep erases every cell.
        unsafe {
            heap.blocks[run.first].set_contents(Contents::small(class));
            self.sweep_block(heap, run.first, class);
        }
        true
    }

    /// For a full collection during which the program may allocate. The queued blocks cannot be
    /// swept once their marks are gone, so those that were in use lately are swept now.
    pub fn sweep_recent_blocks(&mut self, heap: &mut Heap) {
        for index in 0..SizeClass::COUNT {
            while let Some(block) = self.unswept[index].pop(&heap.blocks) {
                let is_recent = heap.collections.wrapping_sub(heap.blocks[block].last_used) <= 1;
                if let (true, Contents::Small { class, .. }) = (is_recent, heap.blocks[block].contents()) {
                    // SAFETY: the block was queued.
                    unsafe { self.sweep_block(heap, block, class) };
                }
            }
        }
    }

    /// Starts a full collection. Blocks that are still queued wait for its end.
    pub fn clear_marks(&mut self, heap: &mut Heap) {
        self.unswept.fill(BlockList::EMPTY);
        let mut block = Block::FIRST;
        while block < heap.blocks.end() {
            // SAFETY: the queues have just been emptied.
            unsafe { heap.blocks[block].clear_marks() };
            block = block + heap.blocks[block].contents().span();
        }
    }

    /// Puts the block's unmarked cells on the class's free list, a stretch of neighbours at a time.
    ///
    /// # Safety
    /// The block is of this class, and its unmarked cells are unused and on no list. That holds of a
    /// block that was queued, because `start` emptied the lists and nothing has been taken from it since.
    unsafe fn sweep_block(&mut self, heap: &mut Heap, block: Block, class: SizeClass) {
        heap.blocks[block].last_used = heap.collections;
        let start = heap.blocks.address(block);
        let size = class.cell_size();
        let mut dead = !heap.blocks[block].marks() & u128::MAX >> (128 - class.cells_per_block());
        while dead != 0 {
            let first = dead.trailing_zeros() as usize;
            let count = (dead >> first).trailing_ones() as usize;
            dead &= dead.wrapping_add(1 << first); // the carry runs through the stretch and clears it
            let stretch = start + first * size;
            // SAFETY: these cells are unmarked, and `start` forgets the list before it frees a block.
            unsafe {
                if sweep_zeroes(class.kind, self.poisons) {
                    stretch.zero(count * size);
                }
                self.free_lists[class.index()].push_row(stretch, size, count);
            }
        }
    }
}

/// With this, no dead object outlasts its collection, so the verifier can trust every object.
///
/// # Safety
/// Nothing uses an unmarked object.
unsafe fn poison_unmarked_objects(heap: &Heap) {
    for block in heap.blocks.starts() {
        for cell in heap.blocks.cells(block, !heap.blocks[block].marks()) {
            // SAFETY: the cell is of a block in use, and is unmarked.
            unsafe {
                let Some(size) = cell.object().map(|object| object.size()) else { continue };
                cell.erase_descriptor();
                (cell.address() + WORD).poison(size - WORD);
            }
        }
    }
}
