//! The heap while the world is stopped, and the phases that every blocking collection may use.

use std::mem;

use super::cards::CARD_SIZE;
use super::generation::Generation;
use super::map::{HeapMap, OLDEST, RegionState};
use super::mark::{EndedMark, Marker};
use super::picture::{self, Showing};
use super::region::{Region, UsedRegion};
use super::space::Space;
use super::survival::{Survival, YoungWork};
use super::sweep::sweep_region;
use super::verify::{Marked, View};
use crate::events::Impact::WorldStopped;
use crate::events::Reason;
use crate::gc::finalization::end_trace;
use crate::gc::{GcContext, Moment, Recorder, Step};
use crate::platform;
use crate::threads::StoppedWorld;

/// The whole heap, held by the one thread that runs. Gen0 includes the nursery.
pub struct Pause<'a> {
    pub context: &'a GcContext,
    pub stopped: &'a StoppedWorld<'a>,
    pub recorder: &'a mut Recorder,
    pub reason: Reason,
    pub map: &'a HeapMap,
    pub space: &'a mut Space,
    pub generations: &'a mut [Generation; 3],
    /// The bytes allocated in gen0 since the last pause.
    pub allocated: usize,
    /// For a mark that ends within the pause.
    pub marker: &'a mut Marker,
    pub showing: Showing,
}

impl Pause<'_> {
    pub fn phase<R>(&mut self, name: &'static str, work: impl FnOnce(&mut Self) -> R) -> R {
        let start = platform::now();
        let result = work(self);
        self.recorder.add_phase(name, WorldStopped, start);
        result
    }

    /// Begins a mark of the generations up to `oldest`, and marks all of them that the roots reach.
    pub fn mark_from_roots(&mut self, oldest: u8) {
        self.marker.begin(0..=oldest);
        self.stopped.for_each_root(|slot, _| self.marker.keep(self.map, slot.load()));
        self.marker.scan(self.map, usize::MAX);
    }

    /// Shows `mini explain` the marks.
    pub fn picture_marks(&mut self) {
        if mem::take(&mut self.showing.awaits_marks) {
            self.picture(&picture::MARKED[self.showing.oldest as usize]);
        }
    }

    /// Once the condemned generations are marked: clears the weak references to their dead, and keeps
    /// those of the dead that have finalizers.
    pub fn end_mark(&mut self) {
        end_trace(
            self.stopped.handles(),
            &mut EndedMark { map: self.map, marker: self.marker },
            self.recorder,
        );
    }

    /// Under `--gc-verify`, checks that a mark which has just ended has missed nothing.
    pub fn verify_marks(&self, marked: Marked) {
        self.context.verify(self.stopped, &View::new(self.map, marked), Moment::After);
    }

    /// After a collection of the generations up to `oldest`: spares younger collections the objects with
    /// finalizers that it has promoted.
    pub fn regroup_finalizable(&self, oldest: u8) {
        self.stopped.handles().regroup_registered(oldest, |object| self.map.age(object));
    }

    /// Ends a mark of the generations from `youngest` up, and frees the large objects that it has not kept.
    /// Returns how the large heap fared.
    ///
    /// # Safety
    /// All that is reachable in those generations is marked.
    pub unsafe fn end_gen2_mark(&mut self, youngest: u8) -> Survival {
        self.verify_marks(Marked::From(youngest));
        self.end_mark();
        let before = self.space.large.bytes;
        // SAFETY: the world is stopped, and marking is complete by this function's contract.
        unsafe { self.space.large.begin_sweep() };
        self.phase("sweep large objects", |this| this.space.large.sweep(usize::MAX));
        let large = Survival { before, survived: self.space.large.bytes };
        self.count_gen2(youngest, large);
        large
    }

    /// Records what was found in gen0 and gen1, for the diagnosis.
    pub fn count_young(&mut self, YoungWork { survival: [gen0, gen1], cards }: YoungWork) {
        // What stayed in gen0 last time counts as having died. If it lives on, it is a survivor again.
        let aged = gen0.before.saturating_sub(self.allocated);
        self.recorder.count(|work| {
            work.traced_bytes += gen0.survived + gen1.survived;
            work.survived_bytes += gen0.survived;
            work.dead_old_bytes += aged + gen1.before.saturating_sub(gen1.survived);
            work.dirty_bytes += cards * CARD_SIZE;
        });
    }

    /// Records what a mark of the generations from `youngest` up found in gen2 and the large heap.
    fn count_gen2(&mut self, youngest: u8, large: Survival) {
        let marked = self.marker.live;
        let unexamined: usize = self.generations[..youngest as usize].iter().map(|young| young.bytes).sum();
        let live = marked.iter().sum::<usize>() + unexamined + large.survived;
        self.context.note_live_bytes(self.recorder, live);
        self.recorder.count(|work| {
            let gen2 = marked[OLDEST as usize];
            let scanned = self.space.large.objects().filter(|object| object.descriptor().has_references());
            work.traced_bytes += gen2 + scanned.map(|object| object.size()).sum::<usize>();
            work.dead_old_bytes += self.generations[OLDEST as usize].bytes.saturating_sub(gen2);
            work.dead_large_bytes += large.before - large.survived;
        });
    }

    /// Sweeps the regions of `condemned`, which had the number `from`, into the generation `to`.
    ///
    /// # Safety
    /// [`Pause::marker`] has marked and scanned all that is alive in them, and no generation lists them.
    pub unsafe fn sweep(&mut self, condemned: &Generation, from: u8, to: u8) {
        let (map, next) = (self.map, &mut self.generations[to as usize]);
        for used in condemned.used_regions() {
            if !map.marks.has_marks(used.region) {
                // SAFETY: nothing in the region is marked.
                unsafe { self.space.regions.free(used) };
                continue;
            }
            if from == 0 {
                // Gen0 does not keep up its cards, so these are left over from an earlier life.
                map.cards.clear(used.region);
            }
            // SAFETY: by this function's contract.
            unsafe { sweep_region(map, used.region, to, next) };
            map.marks.clear(used.region.range());
        }
        next.bytes += self.marker.live[from as usize];
    }

    /// Undoes what a background collection has done to gen2 and the large heap. `taken` is the regions that it
    /// has yet to hand back.
    pub fn abandon_marks(&mut self, taken: Vec<Region>) {
        let gen2 = &mut self.generations[OLDEST as usize];
        gen2.regions.extend(taken);
        for &region in &gen2.regions {
            self.map.marks.clear(region.range());
            self.map.label(region, OLDEST, RegionState::InUse);
        }
        self.space.large.clear_marks();
        self.map.set_marking(false);
    }

    /// For `--gc-stress`: puts an empty region before `sources`, so that compacting moves every object.
    pub fn shift(&mut self, sources: &mut Vec<UsedRegion>) {
        if let Some((region, _)) = self.space.take_region() {
            sources.insert(0, UsedRegion { region, used_to: region.start() });
        }
    }

    pub(super) fn picture(&mut self, step: &'static Step) {
        let (map, gen0, space, oldest) = (self.map, &self.generations[0], &*self.space, self.showing.oldest);
        self.recorder.picture(self.stopped, step, |canvas| picture::draw(canvas, map, gen0, space, oldest));
    }
}
