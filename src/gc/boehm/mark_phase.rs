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
use super::tally::Tally;

/// Written pages come first, until the stack has this many entries: half of what bdwgc's starts with.
const FULL_ENOUGH: usize = 2048;

pub struct MarkPhase {
    pub tally: Tally,
    stack: MarkStack,
    /// The pages that were dirty when the world last stopped.
    written: PageSet,
    rescan: Rescan,
    crew: Option<Crew>,
    typed_work: usize,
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
    pub fn new(markers: usize, typed_work: usize) -> io::Result<MarkPhase> {
        let crew = (markers > 1).then(|| Crew::start(markers - 1)).transpose()?;
        Ok(MarkPhase {
            tally: Tally::default(),
            stack: MarkStack::new()?,
            written: PageSet::new(),
            rescan: Rescan::Nothing,
            crew,
            typed_work,
        })
    }

    pub fn marker<'a>(&'a mut self, heap: &'a Heap) -> Marker<'a> {
        let heap = MarkedHeap { blocks: &heap.blocks, blacklist: &heap.blacklist };
        Marker { heap, stack: &mut self.stack, has_rivals: false, typed_work: self.typed_work }
    }

    /// Reads and clears the dirty bits. The world must be stopped, and earlier work finished.
    /// Straight after the marks are cleared there are no black objects, and so nothing to rescan.
    pub fn take_dirty_pages(&mut self, dirty: &PageSet, marks_were_cleared: bool) {
        self.written.take_from(dirty);
        if !marks_were_cleared {
            self.rescan = Rescan::WrittenPages { from: Block::FIRST };
        }
    }

    /// Does about a page of scanning, or else rescans one block. Returns `false`, having done
    /// neither, if nothing is left.
    pub fn step(&mut self, heap: &Heap) -> bool {
        let is_time_for_pages =
            matches!(self.rescan, Rescan::WrittenPages { .. }) && self.stack.len() < FULL_ENOUGH;
        if is_time_for_pages && self.rescan_next_block(heap) {
            return true;
        }
        if self.stack.is_empty() {
            return self.rescan_next_block(heap);
        }
        self.marker(heap).step();
        true
    }

    /// Does all that is left, with every marker.
    pub fn finish(&mut self, heap: &Heap) {
        if self.crew.is_some() {
            while matches!(self.rescan, Rescan::WrittenPages { .. }) && self.rescan_next_block(heap) {}
        }
        if let Some(crew) = &mut self.crew {
            crew.drain(MarkedHeap { blocks: &heap.blocks, blacklist: &heap.blacklist }, &mut self.stack);
        }
        while self.step(heap) {}
    }

    /// Rescans the next block that needs it. Returns `false` if none does.
    fn rescan_next_block(&mut self, heap: &Heap) -> bool {
        let blocks = &heap.blocks;
        let objects_from =
            |from| blocks.starts_from(from).filter(|&block| blocks[block].contents().kind().is_some());
        let next = match self.rescan {
            Rescan::Nothing => None,
            // One written page is enough to rescan the whole of a large object.
            Rescan::WrittenPages { from } => {
                objects_from(from).find(|&block| blocks.pages(block).any(|page| self.written.contains(page)))
            }
            Rescan::Everything { from } => objects_from(from).next(),
        };
        let Some(next) = next else {
            let overflowed = mem::take(&mut self.stack.overflowed);
            self.rescan =
                if overflowed { Rescan::Everything { from: Block::FIRST } } else { Rescan::Nothing };
            return overflowed;
        };
        self.tally.count_rescan(blocks[next].contents(), blocks[next].marks());
        self.marker(heap).rescan(next);
        if let Rescan::WrittenPages { from } | Rescan::Everything { from } = &mut self.rescan {
            *from = next + blocks[next].contents().span();
        }
        true
    }
}
