//! One collection from trigger to sweep: its stops of the world, and the steps between them.

use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::finalize::{EndedMark, RECORD_CELL_SIZE};
use super::pacing::RootSizes;
use super::state::{Cycle, LockHolder, State};
use super::sweep::Survivors;
use super::verify::View;
use super::{picture, thread_local};
use crate::events::{Activity, Impact, Reason, Work};
use crate::gc::finalization::{clear_weak_references, finalize};
use crate::gc::{Moment, Recorder};
use crate::platform;
use crate::threads::StoppedWorld;

/// The steps of marking that an allocator owes for each block that it is given.
const STEPS_PER_BLOCK: usize = 10;
/// A stopped mark reads the clock once in this many steps.
const STEPS_PER_CLOCK_READING: usize = 4;

/// When a stop gives up and lets the world run, with marking unfinished.
#[derive(Clone, Copy)]
enum GiveUp {
    Never,
    At(Duration),
    /// For `--gc-stress`, which wants the program to run among grey objects.
    AfterRoots,
}

impl GiveUp {
    fn later_by(self, delay: Duration) -> GiveUp {
        if let GiveUp::At(deadline) = self { GiveUp::At(deadline + delay) } else { self }
    }
}

impl LockHolder<'_> {
    pub fn may_collect(&self) -> bool {
        self.boehm.settings.collect && !self.state.in_no_gc_region
    }

    /// What an allocator does for the collector before it gets `blocks` blocks: its share of the
    /// marking if a collection is under way, or else the start of one if that is due.
    pub fn collect_a_little(&mut self, blocks: usize, reason: Reason) {
        if !self.may_collect() {
            return;
        }
        if let Some((cycle, _)) = &mut self.state.in_progress {
            let owed = blocks * STEPS_PER_BLOCK;
            let paid = owed.min(cycle.credit);
            cycle.credit -= paid;
            if paid < owed {
                self.as_collector(|holder| holder.mark_in_steps(owed - paid));
            }
        } else if self.state.pacer.should_collect() {
            self.as_collector(|holder| {
                let is_full = holder.state.pacer.choose_full();
                holder.begin(is_full, reason);
                holder.stop_within_time_limit();
            });
        }
    }

    /// A whole full collection, after the end of any that is under way.
    pub fn collect_fully(&mut self, reason: Reason) {
        if self.may_collect() {
            self.as_collector(|holder| {
                on_clean_stack(|| holder.complete());
                holder.begin(true, reason);
                holder.complete();
            });
        }
    }

    /// Goes round every kind of collection, whole and in steps. The round's length is a prime, so
    /// that it does not fall into step with a loop of the program.
    pub fn stress(&mut self, step: u64) {
        if !self.may_collect() {
            return;
        }
        let (step, incremental) = (step % 11, self.boehm.settings.incremental);
        self.as_collector(|holder| match (holder.state.in_progress.is_some(), step) {
            (true, 2 | 7 | 8) => holder.mark_in_steps(1),
            (true, _) => holder.complete(),
            (false, _) => {
                holder.begin(!incremental || matches!(step, 5 | 6), Reason::Stress);
                let in_steps = incremental && matches!(step, 1 | 6);
                holder.stop_and_mark(if in_steps { GiveUp::AfterRoots } else { GiveUp::Never });
            }
        });
    }

    /// Charges `work` to the collector.
    fn as_collector(&mut self, work: impl FnOnce(&mut Self)) {
        on_clean_stack(|| self.thread.during(Activity::CollectorWork, || work(self)));
    }

    fn begin(&mut self, is_full: bool, reason: Reason) {
        let State { heap, sweeper, .. } = self.state;
        let kind = if is_full { "full" } else { "partial" };
        let mut recorder =
            self.boehm.context.begin_collection(self.thread.id(), kind, reason, heap.used_bytes());
        if is_full {
            recorder.phase("clear marks", Impact::AllocatorsStalled, || {
                heap.blacklist.age();
                let is_demanded = matches!(reason, Reason::Induced | Reason::OutOfMemory);
                if self.boehm.settings.incremental && !is_demanded {
                    on_clean_stack(|| sweeper.sweep_recent_blocks(heap));
                }
                sweeper.clear_marks(heap);
            });
        }
        let timed_stops_left = if is_full { 2 } else { 1 };
        let cycle =
            Cycle { is_full, timed_stops_left, credit: 0, is_first_stop: true, roots: RootSizes::default() };
        self.state.in_progress = Some((cycle, recorder));
    }

    /// Marks while the other threads run. When nothing is left, stops them to catch up with what
    /// they have changed.
    fn mark_in_steps(&mut self, steps: usize) {
        let State { heap, marking, in_progress: Some((_, recorder)), .. } = self.state else { return };
        let mark = || (0..steps).all(|_| marking.step(heap));
        if !recorder.phase("incremental mark", Impact::AllocatorsStalled, mark) {
            self.stop_within_time_limit();
        }
    }

    /// Takes the collection that is under way, if one is, to its end.
    fn complete(&mut self) {
        let State { heap, marking, in_progress: Some((cycle, recorder)), .. } = self.state else { return };
        if !cycle.is_first_stop {
            recorder.phase("incremental mark", Impact::AllocatorsStalled, || marking.finish(heap));
        }
        self.stop_and_mark(GiveUp::Never);
    }

    fn stop_within_time_limit(&mut self) {
        let may_give_up =
            self.state.in_progress.as_ref().is_some_and(|(cycle, _)| cycle.timed_stops_left > 0);
        let limit = self.boehm.settings.time_limit.filter(|_| may_give_up);
        self.stop_and_mark(limit.map_or(GiveUp::Never, |limit| GiveUp::At(platform::now() + limit)));
    }

    /// Stops the world and marks from the roots and the dirty pages. If that gets to the end, so
    /// does the collection.
    fn stop_and_mark(&mut self, give_up: GiveUp) {
        let Some((mut cycle, mut recorder)) = self.state.in_progress.take() else { return };
        let is_finished = recorder.stop_by_signals(Some(self.thread), |stopped, recorder| {
            stopped.threads().for_each(|thread| self.boehm.dirty.insert_all(thread.context.pending_copy()));
            // Checking and drawing the heap are no part of the collection, so they do not use up its time.
            let watched_from = platform::now();
            self.verify(stopped, Moment::Before);
            self.picture(recorder, stopped, picture::stopped(&cycle));
            let give_up = give_up.later_by(platform::now() - watched_from);
            recorder.phase("roots", Impact::WorldStopped, || self.mark_roots(stopped, &mut cycle));
            let is_finished =
                recorder.phase("mark", Impact::WorldStopped, || self.mark_until(give_up, &mut cycle));
            if is_finished {
                let mark = EndedMark::new(&self.state.heap, &mut self.state.marking);
                clear_weak_references(stopped.handles(), &mark, recorder);
                thread_local::mark_lists(stopped, &self.state.heap.blocks);
                self.verify(stopped, Moment::After);
            }
            self.picture(recorder, stopped, picture::marked(&cycle, is_finished));
            is_finished
        });
        if is_finished {
            // SAFETY: marking came to its end in a stop, and the lock has kept cells from being taken
            // since, other than the marked ones of thread-local lists.
            unsafe { self.finish(cycle, recorder) };
        } else {
            cycle.is_first_stop = false;
            cycle.timed_stops_left = cycle.timed_stops_left.saturating_sub(1);
            self.state.in_progress = Some((cycle, recorder));
        }
    }

    fn mark_roots(&mut self, stopped: &StoppedWorld, cycle: &mut Cycle) {
        let State { heap, marking, .. } = self.state;
        if self.boehm.settings.incremental {
            marking.take_dirty_pages(&self.boehm.dirty, cycle.is_full && cycle.is_first_stop);
        }
        marking.tally.is_catching_up = !cycle.is_first_stop;
        let mut marker = marking.marker(heap);
        stopped.for_each_possible_root(|word, _| marker.mark(word));
        cycle.roots = RootSizes {
            threads: stopped.threads().count(),
            stacks: stopped.stack_bytes(),
            statics: stopped.static_bytes(),
        };
    }

    /// Returns whether marking is finished.
    fn mark_until(&mut self, give_up: GiveUp, cycle: &mut Cycle) -> bool {
        let State { heap, marking, .. } = self.state;
        cycle.credit = 0;
        match give_up {
            GiveUp::AfterRoots => return false,
            GiveUp::Never => marking.finish(heap),
            GiveUp::At(deadline) => {
                while (0..STEPS_PER_CLOCK_READING).all(|_| marking.step(heap)) {
                    cycle.credit += STEPS_PER_CLOCK_READING;
                    if platform::now() >= deadline {
                        return false;
                    }
                }
            }
        }
        true
    }

    fn verify(&self, stopped: &StoppedWorld, moment: Moment) {
        let view = View { blocks: &self.state.heap.blocks, dirty: &self.boehm.dirty, stopped, moment };
        self.boehm.context.verify(stopped, &view, moment);
    }

    /// The other threads are running again, but cannot allocate until this is done.
    ///
    /// # Safety
    /// Marking is finished, and every cell that is still in use is marked.
    unsafe fn finish(&mut self, cycle: Cycle, mut recorder: Recorder) {
        let State { heap, sweeper, pacer, marking, .. } = self.state;
        // SAFETY: this thread holds the lock, which every use of those handles takes.
        let handles = unsafe { self.boehm.context.world.handles_while_running() };
        let mut mark = EndedMark::new(heap, marking);
        finalize(handles, &mut mark, &mut recorder, Impact::AllocatorsStalled);
        let queued_bytes = mark.queued_bytes;
        // SAFETY: all that is in use was marked, by this function's contract, and now all that a finalizer needs.
        let start_sweep = || unsafe { sweeper.start(heap) };
        let survivors = recorder.phase("start sweep", Impact::AllocatorsStalled, start_sweep);
        let records = handles.finalizable_count() * RECORD_CELL_SIZE;
        let with_records = Survivors { scanned: survivors.scanned + records, ..survivors };
        pacer.finish_collection(cycle.is_full, heap, with_records, cycle.roots);
        // As in bdwgc, what has been queued counts as newly allocated, so that it is soon collected again.
        pacer.allocated += queued_bytes;
        let work = marking.tally.finish(cycle.is_full, survivors, heap);
        recorder.count(|counts| *counts = Work { queued_finalizers: counts.queued_finalizers, ..work });
        if cycle.is_full {
            self.boehm.context.note_live_bytes(&mut recorder, work.kept_bytes);
        }
        self.boehm.collections.fetch_add(1, Relaxed);
        let (used, resident) = (heap.used_bytes(), heap.resident_bytes());
        self.picture_sweep(&mut recorder);
        recorder.finish(used, resident);
    }
}

/// Runs `work` in a frame of its own, and wipes the stack before and after. The collector scans its own
/// thread too, and would take for a root any address that it had left in a register or an unused slot.
fn on_clean_stack(work: impl FnOnce()) {
    #[inline(never)]
    fn clear_stack() {
        black_box(&mut [0u8; 4096]);
    }
    #[inline(never)]
    fn in_new_frame(work: impl FnOnce()) {
        work();
    }
    clear_stack();
    in_new_frame(work);
    clear_stack();
}
