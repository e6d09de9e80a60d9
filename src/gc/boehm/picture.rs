//! Draws the blocks, marks, free lists and dirty pages for `mini explain`.

use super::LockHolder;
use super::blocks::Contents;
use super::size_class::{BLOCK_SIZE, Kind};
use crate::events::Step;
use crate::gc::{Canvas, Recorder};
use crate::object::Address;
use crate::threads::StoppedWorld;

pub const STOPPED: Step = Step {
    name: "stopped",
    caption: "A signal has stopped every thread, wherever it was. Nothing says which stack words are references, \
              so each that points into a block is taken for one. A partial collection keeps the old marks, and \
              looks again only at marked objects on dirty pages.",
};

pub const MARKED: Step = Step {
    name: "marked",
    caption: "All that the roots and the dirty pages lead to is marked. Nothing can move, because a guessed root \
              may be a mere number, which must not be changed.",
};

const SWEPT: Step = Step {
    name: "swept",
    caption: "Blocks with no marks are free again. In the others, dead cells go on a free list, one block at a \
              time as allocation needs them. The survivors stay where they were, with holes between them.",
};

impl LockHolder<'_> {
    pub fn picture(&self, recorder: &mut Recorder, stopped: &StoppedWorld, step: Step) {
        recorder.picture(stopped, step, |canvas| self.draw(canvas));
    }

    /// The sweep is lazy, so there is no moment at which to see it. This sweeps the block that the next
    /// allocation of each size would, and stops the world once more, only to draw it.
    pub fn picture_sweep(&mut self, recorder: &mut Recorder) {
        if !recorder.wants_pictures() {
            return;
        }
        let heap = &mut self.state.heap;
        for block in heap.blocks.starts().collect::<Vec<_>>() {
            if let Contents::Small { class, .. } = heap.blocks[block].contents {
                heap.continue_sweep(class);
            }
        }
        recorder
            .stop_by_signals(Some(self.thread), |stopped, recorder| self.picture(recorder, stopped, SWEPT));
    }

    fn draw(&self, canvas: &mut Canvas) {
        let heap = &self.state.heap;
        for block in heap.blocks.starts() {
            let (header, start) = (&heap.blocks[block], heap.blocks.address(block));
            let name = match header.contents.kind() {
                Some(Kind::Typed) => "block of typed objects",
                Some(Kind::Conservative) => "block of objects that are scanned whole",
                Some(Kind::PointerFree) => "block of pointer-free objects",
                None if header.contents == Contents::Dropped => "blacklisted block",
                None => "free blocks",
            };
            let (cell_size, _) = heap.blocks.cell_layout(block);
            let range = start..start + header.contents.span() * BLOCK_SIZE;
            canvas.area(name, range.clone(), cell_size);
            for (index, cell) in heap.blocks.cells(block, u128::MAX).enumerate() {
                if let Some(object) = cell.object() {
                    canvas.object(object, cell_size, header.marks() >> index & 1 == 1);
                }
            }
            let pages = (range.start.0..range.end.0).step_by(BLOCK_SIZE).map(Address);
            for page in pages.filter(|&page| cell_size > 0 && self.boehm.dirty.contains(page)) {
                canvas.dirty(page, BLOCK_SIZE);
            }
        }
        for cell in heap.free_lists.iter().flat_map(|list| list.cells()) {
            let Some(block) = heap.blocks.containing(cell.address()) else { continue };
            canvas.free(cell.address(), heap.blocks.cell_layout(block).0);
        }
    }
}
