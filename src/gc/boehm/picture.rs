//! Draws the blocks, marks and dirty pages for `mini explain`, and has the words for each step.

use super::blocks::{Block, Contents};
use super::size_class::{BLOCK_SIZE, Kind};
use super::state::{Cycle, LockHolder, State};
use super::sweep::is_worth_sweeping;
use super::thread_local;
use crate::gc::{Area, Canvas, Recorder, Stage, Step};
use crate::threads::StoppedWorld;

const STOPPED_FOR_FULL: Step = Step::stopped(
    "stopped",
    "A full collection clears every mark, so all objects are judged again. A signal stops each thread. Any word \
     of a stack that points at an object is taken for a root.",
);

const STOPPED_FOR_PARTIAL: Step = Step::stopped(
    "stopped",
    "A partial collection keeps the marks of earlier collections, and takes those objects for alive. A signal \
     stops each thread. Any word of a stack that points at an object is taken for a root.",
);

const STOPPED_AGAIN: Step = Step::stopped(
    "stopped again",
    "Marking has gone on in small steps while the program ran. The threads are stopped again, so that it can \
     catch up with what they have changed.",
);

const MARKED_FROM_ROOTS: Step =
    Step::marked("marked", "The collector has marked all that the roots lead to.");

const MARKED_FROM_PAGES_TOO: Step = Step::marked(
    "marked",
    "The collector has marked all that the roots lead to, and all that the marked objects on dirty pages lead to.",
);

const OUT_OF_TIME: Step = Step::marked(
    "time is up",
    "The pause has used up its time with marking unfinished. The program goes on, and marks a little whenever it \
     needs a new block.",
);

const SWEEPING: Step = Step::ended(
    "sweep begins",
    "A block with no mark is free at once. The others are swept lazily: one at a time, when the program needs a \
     cell of that size.",
    "This collector never moves an object. A word that looks like a pointer may be a number, which it must not change.",
);

/// The step at which a pause of this cycle begins.
pub fn stopped(cycle: &Cycle) -> &'static Step {
    match (cycle.is_first_stop, cycle.is_full) {
        (true, true) => &STOPPED_FOR_FULL,
        (true, false) => &STOPPED_FOR_PARTIAL,
        (false, _) => &STOPPED_AGAIN,
    }
}

/// The step at which it ends.
pub fn marked(cycle: &Cycle, is_finished: bool) -> &'static Step {
    match is_finished {
        false => &OUT_OF_TIME,
        true if cycle.is_full && cycle.is_first_stop => &MARKED_FROM_ROOTS,
        true => &MARKED_FROM_PAGES_TOO,
    }
}

impl LockHolder<'_> {
    pub fn picture(&self, recorder: &mut Recorder, stopped: &StoppedWorld, step: &'static Step) {
        recorder.picture(stopped, step, |canvas| {
            for block in self.state.heap.blocks.starts() {
                self.draw_block(canvas, block, step.stage == Stage::Ended);
            }
            let blocks = &self.state.heap.blocks;
            for cell in thread_local::cells(stopped).map(|cell| cell.address()) {
                let size = blocks.containing(cell).map_or(0, |block| blocks.cell_layout(block).0);
                canvas.buffer(cell..cell + size);
            }
        });
    }

    /// The sweep is lazy, so there is no moment at which to see it. This sweeps the block that the next
    /// allocation of each size would, and stops the world once more, only to draw it.
    pub fn picture_sweep(&mut self, recorder: &mut Recorder) {
        if !recorder.is_filmed() {
            return;
        }
        let State { heap, sweeper, .. } = self.state;
        for block in heap.blocks.starts().collect::<Vec<_>>() {
            if let Contents::Small { class, .. } = heap.blocks[block].contents() {
                sweeper.sweep_for(heap, class);
            }
        }
        let draw =
            |stopped: &StoppedWorld, recorder: &mut Recorder| self.picture(recorder, stopped, &SWEEPING);
        recorder.stop_by_signals(Some(self.thread), draw);
    }

    fn draw_block(&self, canvas: &mut Canvas, block: Block, is_sweeping: bool) {
        let blocks = &self.state.heap.blocks;
        let (contents, marks, start) =
            (blocks[block].contents(), blocks[block].marks(), blocks.address(block));
        let (cell_size, cells) = blocks.cell_layout(block);
        let mut has_dead = false;
        for (index, cell) in blocks.cells(block, u128::MAX).enumerate() {
            if let Some(object) = blocks.object_containing(cell.address()) {
                let is_marked = marks >> index & 1 == 1;
                has_dead |= !is_marked;
                canvas.object(object, is_marked);
            }
        }
        let is_unswept = is_sweeping && has_dead;
        let note = match is_unswept {
            false => "",
            true if is_worth_sweeping(marks.count_ones() as usize, cells) => "It waits for the lazy sweep.",
            true => "It is too full to be worth sweeping.",
        };
        let cell = if matches!(contents, Contents::Small { .. }) { cell_size } else { 0 };
        let range = start..start + contents.span() * BLOCK_SIZE;
        canvas.area(Area { note, cell, is_unswept, ..Area::new(name_of(contents), range) });
        for page in blocks.pages(block).filter(|&page| cell_size > 0 && self.boehm.dirty.contains(page)) {
            canvas.dirty("page", page..page + BLOCK_SIZE);
        }
    }
}

fn name_of(contents: Contents) -> &'static str {
    match (contents, contents.kind()) {
        (Contents::Large { .. }, _) => "large object",
        (Contents::Dropped, _) => "blacklisted block",
        (_, Some(Kind::Typed)) => "block",
        (_, Some(Kind::Conservative)) => "block scanned whole",
        (_, Some(Kind::PointerFree)) => "pointer-free block",
        (_, None) => "free blocks",
    }
}
