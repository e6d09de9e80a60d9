//! The stages of a background collection, and the pace of each.
//!
//! | Stage | While the program runs | In pauses |
//! |---|---|---|
//! | [Mark](super::snapshot) | Tracing | One to begin, and most often one to end |
//! | [Sweep](super::sweep) | All of it | |
//! | [Defragment](super::defragment), if need be | Finding references | One to begin, and one for each batch |

use std::time::Duration;

use super::budget::Budgets;
use super::defragment::Defragmentation;
use super::pacer::Pacer;
use super::snapshot::SnapshotMark;
use super::sweep::{Sweep, Wishes};
use super::time_box::Timekeeper;
use crate::events::Reason;
use crate::gc::generational::concurrent::{Concurrent, Effort};
use crate::gc::generational::generation::Generation;
use crate::gc::generational::pause::Pause;
use crate::gc::generational::policy::{Method, Step};
use crate::gc::generational::space::Space;

/// While gen2 is marked, the heap may grow by this share of its size, or else by this many bytes.
const HEADROOM: (f64, usize) = (1.0 / 3.0, 12 << 20);
/// Between two batches the program runs for so many times the pause goal, unless it has to help.
const SPACING: u32 = 8;

pub struct Background {
    stage: Stage,
    how: Method,
    pacer: Pacer,
}

enum Stage {
    Marking(SnapshotMark),
    Sweeping(Sweep),
    Defragmenting(Defragmentation),
}

impl Background {
    /// The rest of the first pause, once nothing is young.
    pub fn begin(pause: &mut Pause, how: Method) -> Background {
        let stage = Stage::Marking(pause.phase("initial mark", SnapshotMark::begin));
        Background { stage, how, pacer: pacer(pause.generations, pause.space) }
    }

    pub fn next_step(&self, goal: Duration) -> Step {
        match &self.stage {
            Stage::Marking(mark) if mark.is_drained => Step::Pause { not_before: Duration::ZERO },
            Stage::Defragmenting(defragmentation) if !defragmentation.has_regions_to_walk() => {
                Step::Pause { not_before: defragmentation.last_pause + goal * SPACING }
            }
            _ => Step::Concurrent,
        }
    }

    /// Takes a step while the program runs. Gives `None` if that was the last.
    pub fn work(mut self, heap: &mut Concurrent, timekeeper: &mut Timekeeper) -> Option<Background> {
        let goal = timekeeper.goal;
        let time = timekeeper.for_step(heap.effort);
        match &mut self.stage {
            Stage::Marking(mark) => heap.phase("concurrent mark", |heap| mark.step(heap.map, &time)),
            Stage::Defragmenting(defragmentation) => {
                heap.phase("find references", |heap| defragmentation.find_references(heap.map, &time));
            }
            Stage::Sweeping(sweep) => {
                if heap.phase("concurrent sweep", |heap| sweep.step(heap, &time)) {
                    let batches = std::mem::take(&mut sweep.batches);
                    if batches.is_empty() {
                        return None;
                    }
                    self.stage = Stage::Defragmenting(Defragmentation::new(batches, goal));
                    self.pacer = pacer(heap.generations, &heap.space());
                }
            }
        }
        Some(self)
    }

    /// In a pause: ends the mark, if there is one and that can be done in time.
    pub fn try_to_end_mark(
        mut self,
        pause: &mut Pause,
        timekeeper: &mut Timekeeper,
        budgets: &mut Budgets,
    ) -> Background {
        let Stage::Marking(mut mark) = self.stage else { return self };
        let goal = timekeeper.goal;
        if !mark.try_to_end(pause, &timekeeper.for_step(Effort::Urgent)) {
            return Background { stage: Stage::Marking(mark), ..self };
        }
        let [small, large] = mark.survival();
        let budget = budgets.after_gen2(small, large, pause.space);
        // A program that is idle will fill no holes.
        let inflow = if pause.reason == Reason::Idle { 0 } else { budget };
        // SAFETY: the mark has just ended.
        self.stage =
            Stage::Sweeping(unsafe { mark.into_sweep(pause, Wishes { how: self.how, inflow, goal }) });
        self.pacer = pacer(pause.generations, pause.space);
        // The dead no longer count, but their memory is not free until it has been swept.
        self.pacer.headroom /= 2;
        self
    }

    pub fn defragmentation(&mut self) -> Option<&mut Defragmentation> {
        match &mut self.stage {
            Stage::Defragmenting(defragmentation) => Some(defragmentation),
            _ => None,
        }
    }

    /// The bytes that the heap's objects may have by now, not counting the nursery's.
    pub fn allowed(&self) -> usize {
        let (done, all) = match &self.stage {
            Stage::Marking(mark) => mark.progress(),
            Stage::Sweeping(sweep) => sweep.progress(),
            Stage::Defragmenting(defragmentation) => defragmentation.progress(),
        };
        self.pacer.allowed(done, all)
    }

    pub fn abandon(self, pause: &mut Pause) {
        let regions = match self.stage {
            Stage::Marking(mark) => mark.into_regions(pause.map),
            Stage::Sweeping(sweep) => sweep.into_regions(),
            Stage::Defragmenting(defragmentation) => defragmentation.into_regions(),
        };
        pause.abandon_marks(regions);
    }
}

/// For a stage that begins now. Near the heap's limit it is in more of a hurry.
fn pacer(generations: &[Generation; 3], space: &Space) -> Pacer {
    let start = generations.iter().map(|generation| generation.bytes).sum::<usize>() + space.large.bytes;
    let (share, least) = HEADROOM;
    Pacer { start, headroom: least.max((start as f64 * share) as usize).min(space.room() / 2) }
}
