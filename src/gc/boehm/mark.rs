//! Marking: from a word to the cell that it points into, and from an object to its words.
//!
//! A marked object is *grey* while it waits on the mark stack, and *black* once it is scanned.
//! Every word is checked before it is followed, even one that a descriptor calls a reference: a
//! conservative guess can revive a dead object, whose references lead to memory since reused.

use super::blacklist::Blacklist;
use super::blocks::{Block, Blocks};
use super::cell::Cell;
use super::pacing::GROWTH_MARGIN;
use super::size_class::{BLOCK_SIZE, Kind};
use crate::gc::mark_stack;
use crate::gc::prefetch_queue::PrefetchQueue;
use crate::object::Address;
use crate::object::layout::WORD;

/// How much one step of marking scans.
const STEP_BYTES: usize = BLOCK_SIZE;
/// A larger object is scanned in slices, so that a step stays short and the stack shallow.
const SLICE_BYTES: usize = 128 * WORD;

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
}

impl Marker<'_> {
    /// Treats `word` as a pointer if it could be one.
    #[inline(always)]
    pub fn mark(&mut self, word: Address) {
        let Some(hit) = self.heap.blocks.find(word) else {
            if self.heap.blocks.is_near(word, GROWTH_MARGIN) {
                self.heap.blacklist.add(word);
            }
            return;
        };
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

    /// Turns the block's black objects grey again.
    pub fn push_marked(&mut self, block: Block) {
        if self.heap.blocks[block].contents.kind().is_some_and(|kind| kind != Kind::PointerFree) {
            for cell in self.heap.blocks.cells(block, self.heap.blocks[block].marks()) {
                self.stack.push(Grey { cell, scanned: 0 });
            }
        }
    }

    /// Scans about [`STEP_BYTES`] of grey objects, or all of them if that is less.
    pub fn step(&mut self) {
        let (mut queue, mut scanned) = (PrefetchQueue::new(), 0);
        while scanned < STEP_BYTES {
            while !queue.is_full()
                && let Some(grey) = self.stack.pop()
            {
                queue.add(grey, grey.cell.address() + grey.scanned);
            }
            let Some(grey) = queue.take() else { return };
            scanned += self.scan(grey);
        }
        while let Some(grey) = queue.take() {
            self.stack.push(grey);
        }
    }

    /// Scans one slice of an object, and returns its size.
    #[inline(always)]
    fn scan(&mut self, Grey { cell, scanned }: Grey) -> usize {
        // An object that is not set up yet has no references, and storing one will dirty its page.
        let Some(object) = cell.object() else { return 0 };
        let size = object.size();
        let end = size.min(scanned + SLICE_BYTES);
        if end < size {
            self.stack.push(Grey { cell, scanned: end });
        }
        let slice = cell.address() + scanned..cell.address() + end;
        if Kind::of(object.descriptor()) == Kind::Conservative {
            for word in (slice.start.0..slice.end.0).step_by(WORD) {
                // SAFETY: an aligned word within the object.
                self.mark(Address(unsafe { Address(word).load_word() }));
            }
        } else if size <= SLICE_BYTES {
            object.for_each_slot(
                #[inline(always)]
                |slot| self.mark(slot.load_address()),
            );
        } else {
            object.for_each_slot_in(slice, |slot| self.mark(slot.load_address()));
        }
        end - scanned
    }
}
