//! What is done while the world is stopped: the order of the phases of a blocking collection.

use std::mem;

use super::Clr;
use super::collect::{State, Tidying};
use super::compact::Compaction;
use super::evacuate::{Evacuated, Evacuation, Plan};
use super::map::OLDEST;
use super::picture;
use super::space::Space;
use super::sweep::sweep_region;
use super::verify::View;
use crate::events::Impact::WorldStopped;
use crate::gc::{Moment, Recorder};
use crate::platform;
use crate::threads::{Mutator, StoppedWorld};

/// Gen2 is compacted when its gaps are over both this many bytes and this share of it.
const COMPACT_AT: (usize, f64) = (200_000, 0.25);

/// The whole heap, held by the one thread that runs. Gen0 includes the nursery.
pub struct Pause<'a> {
    pub clr: &'a Clr,
    pub stopped: &'a StoppedWorld<'a>,
    pub recorder: &'a mut Recorder,
    pub state: &'a mut State,
    pub space: &'a mut Space,
}

impl Pause<'_> {
    /// Takes every thread's buffer away, runs `work`, and sets what may be allocated afterwards.
    pub fn during<R>(
        clr: &Clr,
        thread: &Mutator,
        state: &mut State,
        stopped: &StoppedWorld,
        recorder: &mut Recorder,
        work: impl FnOnce(&mut Pause) -> R,
    ) -> R {
        clr.context.verify(stopped, &View::of_cards(&clr.map), Moment::Before);
        let mut space = clr.space.lock(thread);
        recorder.picture(stopped, picture::STOPPED, |canvas| clr.draw(canvas, state, &space));
        let mut allocators = 0;
        for buffer in stopped.threads().map(Mutator::take_buffer) {
            allocators += usize::from(!buffer.end.is_null());
            space.nursery.take_back(buffer);
        }
        let (gen0, nursery) = (&mut state.generations[0], &mut space.nursery);
        let allocated = mem::take(&mut nursery.bytes);
        gen0.regions.append(&mut nursery.regions);
        gen0.open = mem::take(&mut nursery.open);
        gen0.bytes += allocated;
        space.survivor_bytes += allocated;

        let result = work(&mut Pause { clr, stopped, recorder, state, space: &mut space });
        state.set_allowances(&mut space, allocators);
        recorder.picture(stopped, picture::FINISHED, |canvas| clr.draw(canvas, state, &space));
        clr.context.verify(stopped, &View::of_cards(&clr.map), Moment::After);
        result
    }

    pub fn phase<R>(&mut self, name: &'static str, work: impl FnOnce(&mut Self) -> R) -> R {
        let start = platform::now();
        let result = work(self);
        self.recorder.add_phase(name, WorldStopped, start);
        result
    }

    pub fn has_room_to_evacuate(&self, oldest: u8) -> bool {
        let condemned = &self.state.generations[..=oldest as usize];
        self.space.has_room_to_copy(condemned.iter().map(|generation| generation.bytes).sum())
    }

    /// Collects the generations up to `oldest`, which is 0 or 1, and promotes the survivors.
    pub fn promote(&mut self, oldest: u8) {
        let plan = self.state.budgets.plan_to_promote(oldest, &self.state.generations);
        self.evacuate(plan);
    }

    pub fn evacuate(&mut self, plan: Plan) -> Evacuated {
        let State { generations, budgets, marker, cycle, .. } = &mut *self.state;
        let marker = cycle.as_ref().is_some_and(|cycle| cycle.is_marking()).then_some(marker);
        let [roots, cards, last] = match plan.in_place[0] {
            true => ["mark from roots", "mark from cards", "sweep"],
            false => ["copy from roots", "copy from cards", "free regions"],
        };
        let mut evacuation = Evacuation::begin(&self.clr.map, self.space, generations, marker, plan);
        self.recorder.phase(roots, WorldStopped, || evacuation.trace_from_roots(self.stopped));
        self.recorder.phase(cards, WorldStopped, || evacuation.trace_from_cards());
        let result = self.recorder.phase(last, WorldStopped, || evacuation.finish(self.stopped));
        budgets.after_young(plan.oldest, &result);
        result
    }

    /// A blocking gen2 collection.
    pub fn collect_everything(&mut self, tidying: Tidying) {
        self.phase("mark", |this| {
            this.state.marker.begin(0);
            this.keep_roots();
            this.state.marker.scan(&this.clr.map, usize::MAX);
        });
        self.recorder.picture(self.stopped, picture::MARKED, |it| self.clr.draw(it, self.state, self.space));
        self.end_marking(0);

        let (gen2, live) = (&self.state.generations[OLDEST as usize], self.state.marker.live);
        let (before, gaps) = (gen2.bytes, gen2.fragmentation(live[2]));
        let is_fragmented = gaps > COMPACT_AT.0 && gaps as f64 > (gaps + live[2]) as f64 * COMPACT_AT.1;
        let may_sweep = tidying == Tidying::Sweep || (tidying == Tidying::AsNeeded && !is_fragmented);
        if may_sweep && self.has_room_to_evacuate(1) {
            self.phase("sweep gen2", Pause::sweep);
            // The dead of gen2 are gone, so their cards keep nothing young alive.
            self.promote(1);
        } else {
            self.compact(tidying);
        }
        let gen2 = &self.state.generations[OLDEST as usize];
        let promoted = gen2.bytes - live[2];
        self.state.budgets.after_gen2(before + promoted, gen2.bytes, gen2.fragmentation(gen2.bytes));
    }

    pub fn keep_roots(&mut self) {
        self.stopped.for_each_root(|slot, _| self.state.marker.keep(&self.clr.map, slot.load_address()));
    }

    /// Once the generations from `youngest` up are marked: clears the weak references to the dead,
    /// and frees the large ones.
    pub fn end_marking(&mut self, youngest: u8) {
        let map = &*self.clr.map;
        self.clr.context.verify(self.stopped, &View::of_marks(map, youngest), Moment::After);
        self.phase("weak references", |this| {
            this.stopped.update_weak_references(|object| {
                let is_condemned = map.generation(object.address()).is_some_and(|it| it >= youngest);
                (!is_condemned || map.marks.is_marked(object.address())).then_some(object)
            });
        });
        self.phase("sweep large objects", |this| {
            let before = this.space.large.bytes;
            // SAFETY: the world is stopped, and marking is complete.
            unsafe { this.space.large.sweep() };
            this.state.budgets.after_large(before, this.space.large.bytes, this.state.marker.live[2]);
        });
    }

    fn sweep(&mut self) {
        let (map, [gen0, gen1, gen2]) = (&*self.clr.map, &mut self.state.generations);
        for region in gen2.take_regions() {
            // SAFETY: marking is complete, and a region that is not swept has nothing alive.
            unsafe {
                if !sweep_region(map, region, OLDEST, gen2) {
                    self.space.regions.free(region, region.end());
                }
            }
            map.marks.clear(region.range());
        }
        gen2.bytes = self.state.marker.live[2];
        gen0.regions.iter().chain(&gen1.regions).for_each(|region| map.marks.clear(region.range()));
    }

    fn compact(&mut self, tidying: Tidying) {
        let State { generations, budgets, marker, live_words, .. } = &mut *self.state;
        let [gen0, gen1, gen2] = mem::take(generations);
        let result = Evacuated {
            before: [gen0.bytes, gen1.bytes],
            survived: [marker.live[0], marker.live[1]],
            ..Evacuated::default()
        };
        let (mut young, mut old) = (gen0.regions, [gen2.regions, gen1.regions].concat());
        match tidying {
            Tidying::Squeeze => old.append(&mut young),
            Tidying::Shift => {
                for regions in [&mut old, &mut young] {
                    regions.splice(..0, self.space.take_region().map(|(empty, _)| empty));
                }
            }
            Tidying::AsNeeded | Tidying::Sweep => {}
        }
        // SAFETY: the world is stopped, and marking is complete.
        let mut compaction = unsafe { Compaction::new(&self.clr.map, live_words, self.space) };
        self.recorder.phase("plan", WorldStopped, || {
            compaction.plan(old, OLDEST);
            compaction.plan(young, 1);
        });
        self.recorder.phase("relocate", WorldStopped, || compaction.relocate(self.stopped, self.space));
        self.recorder.phase("compact", WorldStopped, || compaction.compact(generations, self.space));
        budgets.after_young(1, &result);
    }
}
