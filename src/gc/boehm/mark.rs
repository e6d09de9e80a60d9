//! Marking: from a word to the cell that it points into, and from an object to its words.
//!
//! A marked object is *grey* while it waits on the mark stack, and *black* once it is scanned.
//! Every word is checked before it is followed, even one that a descriptor calls a reference: a
//! conservative guess can revive a dead object, whose references lead to memory since reused.

use std::ops::Range;

use super::blacklist::Blacklist;
use super::blocks::{Block, Blocks, Contents};
use super::cell::Cell;
use super::pacing::GROWTH_MARGIN;
use super::size_class::{BITMAP_BYTES, BLOCK_SIZE, Kind};
use crate::gc::mark_stack;
use crate::gc::prefetch_queue::PrefetchQueue;
use crate::object::layout::WORD;
use crate::object::{Address, ObjectRef};
use crate::platform::prefetch;

/// The work in one step of marking, in bytes scanned.
const STEP_WORK: usize = BLOCK_SIZE;
/// A larger object is scanned in slices, so that a step stays short and the stack shallow.
const SLICE_BYTES: usize = 128 * WORD;

/// bdwgc has a loop of its own for blocks of these cells, which rescans them whatever their kind.
const QUICK_CELL_SIZES: [usize; 3] = [16, 32, 64];

/// A marked cell, of which the first `scanned` bytes have been seen to.
#[derive(Clone, Copy)]
pub struct Grey {
    cell: Cell,
    scanned: usize,
}

pub type MarkStack = mark_stack::MarkStack<Grey>;

/// What a marker needs of the heap.
#[derive(Clone, Copy)]
pub struct MarkedHeap<'heap> {
    pub blocks: &'heap Blocks,
    pub blacklist: &'heap Blacklist,
}

/// One thread's share of the marking.
pub struct Marker<'a> {
    pub heap: MarkedHeap<'a>,
    pub stack: &'a mut MarkStack,
    /// Whether other markers are at work, so that mark bits must be set atomically.
    pub has_rivals: bool,
    /// The least work that a typed object counts as, or each bitmap's worth of a large one.
    pub typed_work: usize,
}

impl Marker<'_> {
    /// Treats `word` as a pointer if it could be one.
    #[inline(always)]
    pub fn mark(&mut self, word: Address) {
        if word.is_null() {
            return;
        }
        let Some(hit) = self.heap.blocks.find(word) else {
            if self.heap.blocks.surroundings(GROWTH_MARGIN).contains(&word) {
                self.heap.blacklist.add(word);
            }
            return;
        };
        // As in bdwgc, this does not wait to learn whether the object is marked already.
        prefetch(word.0);
        if hit.mark.is_set() {
            return;
        }
        if !self.has_rivals {
            hit.mark.set();
        } else if !hit.mark.claim() {
            return;
        }
        if hit.kind != Kind::PointerFree {
            self.stack.push(Grey { cell: hit.cell, scanned: 0 });
        }
    }

    /// Has the block's black objects scanned again. Most turn grey, but the smallest are scanned at
    /// once, word by word.
    pub fn rescan(&mut self, block: Block) {
        let header = &self.heap.blocks[block];
        let black_cells = self.heap.blocks.cells(block, header.marks());
        match header.contents() {
            contents if contents.kind().is_none_or(|kind| kind == Kind::PointerFree) => {}
            Contents::Small { class, .. } if QUICK_CELL_SIZES.contains(&class.cell_size()) => {
                for cell in black_cells {
                    // SAFETY: a whole cell of a block that is in use.
                    unsafe { self.mark_words(cell.address()..cell.address() + class.cell_size()) };
                }
            }
            _ => black_cells.for_each(|cell| self.stack.push(Grey { cell, scanned: 0 })),
        }
    }

    /// Does about [`STEP_WORK`] of scanning, or all that there is if that is less.
    pub fn step(&mut self) {
        let mut queue = PrefetchQueue::new();
        let mut work = 0;
        while work <= STEP_WORK {
            while !queue.is_full()
                && let Some(grey) = self.stack.pop()
            {
                queue.add(grey, grey.cell.address() + grey.scanned);
            }
            let Some(grey) = queue.take() else { return };
            work += self.scan(grey);
        }
        while let Some(grey) = queue.take() {
            self.stack.push(grey);
        }
    }

    /// Scans an object, or the next slice of a large one, and returns how much work that counts as.
    #[inline(always)]
    fn scan(&mut self, Grey { cell, scanned }: Grey) -> usize {
        // SAFETY: a grey cell comes from the headers, and no block is freed while there is one.
        let object = unsafe { cell.object() };
        // An object that is not set up yet has no references, and storing one will dirty its page.
        let Some(object) = object else { return 0 };
        let descriptor = object.descriptor();
        if descriptor.has_elements() || descriptor.base_size as usize >= BITMAP_BYTES {
            return self.scan_slice(object, scanned);
        }
        object.for_each_slot(
            #[inline(always)]
            |slot| self.mark(slot.load_address()),
        );
        self.typed_work.max(descriptor.base_size as usize)
    }

    /// For an array or a wide class.
    #[inline(never)]
    fn scan_slice(&mut self, object: ObjectRef, scanned: usize) -> usize {
        let size = object.size();
        let end = size.min(scanned + SLICE_BYTES);
        if end < size {
            self.stack.push(Grey { cell: Cell::at(object.address()), scanned: end });
        }
        let slice = object.address() + scanned..object.address() + end;
        if Kind::of(object.descriptor()) == Kind::Conservative {
            // SAFETY: whole words of the object.
            unsafe { self.mark_words(slice) };
            end - scanned
        } else {
            object.for_each_slot_in(slice, |slot| self.mark(slot.load_address()));
            (end - scanned).max((end - scanned).div_ceil(BITMAP_BYTES) * self.typed_work)
        }
    }

    /// # Safety
    /// `words` is mapped, and starts and ends at word boundaries.
    #[inline(always)]
    unsafe fn mark_words(&mut self, words: Range<Address>) {
        let near_heap = self.heap.blocks.surroundings(GROWTH_MARGIN);
        for address in (words.start.0..words.end.0).step_by(WORD) {
            // SAFETY: one of the words.
            let word = Address(unsafe { Address(address).load_word() });
            if near_heap.contains(&word) {
                self.mark(word);
            }
        }
    }
}
