//! The state of one collection's marking, which can be put down after any step and picked up again.
//!
//! Two things are left to do at any time: the grey objects on the stack, and the black objects on
//! pages that the program has written to, which may have been given unmarked references.

use std::{io, mem};

use super::blocks::Block;
use super::heap::Heap;
use super::mark::{MarkStack, MarkedHeap, Marker};
use super::page_set::PageSet;
use super::parallel_mark::Crew;

pub struct MarkPhase {
    stack: MarkStack,
    /// The pages that were dirty when the world last stopped.
    written: PageSet,
    rescan: Rescan,
    crew: Option<Crew>,
}

/// Which black objects must still be scanned again.
#[derive(Clone, Copy)]
enum Rescan {
    Nothing,
    WrittenPages {
        from: Block,
    },
    /// After the mark stack has overflowed.
    Everything {
        from: Block,
    },
}

impl MarkPhase {
    pub fn new(markers: usize) -> io::Result<MarkPhase> {
        let crew = (markers > 1).then(|| Crew::start(markers - 1)).transpose()?;
        Ok(MarkPhase { stack: MarkStack::new()?, written: PageSet::new(), rescan: Rescan::Nothing, crew })
    }

    pub fn marker<'a>(&'a mut self, heap: &'a Heap) -> Marker<'a> {
        let heap = MarkedHeap { blocks: &heap.blocks, blacklist: &heap.blacklist };
        Marker { heap, stack: &mut self.stack, has_rivals: false }
    }

    /// Reads and clears the dirty bits. The world must be stopped, and earlier work finished.
    /// Straight after the marks are cleared there are no black objects, and so nothing to rescan.
    pub fn take_dirty_pages(&mut self, dirty: &PageSet, marks_were_cleared: bool) {
        self.written.take_from(dirty);
        if !marks_were_cleared {
            self.rescan = Rescan::WrittenPages { from: Block::FIRST };
        }
    }

    /// Does about a page of scanning. Returns `false`, having done none, if none is left.
    pub fn step(&mut self, heap: &Heap) -> bool {
        if self.stack.is_empty() && !self.push_next_rescan(heap) {
            return false;
        }
        self.marker(heap).step();
        true
    }

    /// Does all that is left, with every marker.
    pub fn finish(&mut self, heap: &Heap) {
        if self.crew.is_some() {
            while matches!(self.rescan, Rescan::WrittenPages { .. }) && self.push_next_rescan(heap) {}
        }
        if let Some(crew) = &self.crew {
            crew.drain(MarkedHeap { blocks: &heap.blocks, blacklist: &heap.blacklist }, &mut self.stack);
        }
        while self.step(heap) {}
    }

    /// Pushes the black objects of the next block that needs it. Returns `false` if none does.
    fn push_next_rescan(&mut self, heap: &Heap) -> bool {
        let blocks = &heap.blocks;
        let next = match self.rescan {
            Rescan::Nothing => None,
            Rescan::WrittenPages { from } => {
                let page = self.written.first_between(blocks.address(from), blocks.address(blocks.end()));
                page.and_then(|page| blocks.containing(page))
            }
            Rescan::Everything { from } => (from < blocks.end()).then_some(from),
        };
        let Some(next) = next else {
            let overflowed = mem::take(&mut self.stack.overflowed);
            self.rescan =
                if overflowed { Rescan::Everything { from: Block::FIRST } } else { Rescan::Nothing };
            return overflowed;
        };
        // One written page is enough to rescan the whole of a large object.
        let first = blocks.first_of(next);
        self.marker(heap).push_marked(first);
        if let Rescan::WrittenPages { from } | Rescan::Everything { from } = &mut self.rescan {
            *from = first + blocks[first].contents.span();
        }
        true
    }
}
