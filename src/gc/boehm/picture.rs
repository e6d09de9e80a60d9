//! Draws the blocks, marks, free lists and dirty pages for `mini explain`.

use super::blocks::Contents;
use super::size_class::{BLOCK_SIZE, Kind};
use super::state::{LockHolder, State};
use crate::events::Step;
use crate::gc::{Canvas, Recorder};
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
        let State { heap, sweeper, .. } = self.state;
        for block in heap.blocks.starts().collect::<Vec<_>>() {
            if let Contents::Small { class, .. } = heap.blocks[block].contents() {
                sweeper.sweep_for(heap, class);
            }
        }
        recorder
            .stop_by_signals(Some(self.thread), |stopped, recorder| self.picture(recorder, stopped, SWEPT));
    }

    fn draw(&self, canvas: &mut Canvas) {
        let heap = &self.state.heap;
        for block in heap.blocks.starts() {
            let (header, start) = (&heap.blocks[block], heap.blocks.address(block));
            let name = match header.contents().kind() {
                Some(Kind::Typed) => "block of typed objects",
                Some(Kind::Conservative) => "block of objects that are scanned whole",
                Some(Kind::PointerFree) => "block of pointer-free objects",
                None if header.contents() == Contents::Dropped => "blacklisted block",
                None => "free blocks",
            };
            let (cell_size, _) = heap.blocks.cell_layout(block);
            let range = start..start + header.contents().span() * BLOCK_SIZE;
            canvas.area(name, range, cell_size);
            for (index, cell) in heap.blocks.cells(block, u128::MAX).enumerate() {
                if let Some(object) = heap.blocks.object_containing(cell.address()) {
                    canvas.object(object, cell_size, header.marks() >> index & 1 == 1);
                }
            }
            for page in
                heap.blocks.pages(block).filter(|&page| cell_size > 0 && self.boehm.dirty.contains(page))
            {
                canvas.dirty(page, BLOCK_SIZE);
            }
        }
        for cell in self.state.sweeper.free_cells() {
            let Some(block) = heap.blocks.containing(cell.address()) else { continue };
            canvas.free(cell.address(), heap.blocks.cell_layout(block).0);
        }
    }
}
