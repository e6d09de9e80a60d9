//! A background collection: marking and sweeping gen2 while the program runs. Nothing in gen2 moves.
//!
//! 1. **First pause.** Collect gen0 and gen1. Mark what the roots and gen1 refer to in gen2, and
//!    turn on the write watch.
//! 2. **Mark**, then twice **revisit** what has been written meanwhile.
//! 3. **Second pause.** Collect gen0. Mark again from the roots, from the young and from whatever has been
//!    written since it was revisited. That finds all that the program hid from the marker.
//! 4. **Sweep**, a region at a time.
//!
//! Whatever enters gen2 during the mark survives it. `background.rs` says who does the work, and when.

use std::ops::Range;

use super::generation::Generation;
use super::growth::Survival;
use super::map::{HeapMap, OLDEST, RegionState};
use super::mark::Marker;
use super::pause::Pause;
use super::policy::{BackgroundLimits, Policy, Young};
use super::region::{REGION_SIZE, Region};
use super::walk::walk;
use crate::events::Reason;
use crate::gc::Recorder;
use crate::object::Address;

const REVISITS: u8 = 2;

/// A background collection that is under way.
pub struct Cycle {
    pub stage: Stage,
    pub reason: Reason,
    /// It is taken out for each step, and for the first pause.
    pub recorder: Option<Recorder>,
    /// The bytes of the large heap when the cycle began.
    pub large_before: usize,
    pub limits: BackgroundLimits,
}

pub enum Stage {
    /// Whenever nothing is left to scan, the writes to the region at `next` are revisited.
    Marking {
        revisits_left: u8,
        next: Address,
    },
    Sweeping {
        unswept: Vec<Region>,
        gen2: Survival,
    },
}

impl Cycle {
    /// The first pause.
    pub fn begin(pause: &mut Pause, policy: &mut dyn Policy) -> Cycle {
        policy.collect_young(pause, 1, Young::Promote);
        pause.phase("initial mark", |pause| {
            pause.background_marker.begin(OLDEST..=OLDEST);
            keep_roots_and_young(pause);
        });
        pause.map.watch.switch(true);
        let gen2 = pause.generations[OLDEST as usize].bytes;
        let large = pause.space.large.bytes;
        Cycle {
            stage: Stage::Marking { revisits_left: REVISITS, next: pause.map.small.start },
            reason: pause.reason,
            recorder: None,
            large_before: large,
            limits: policy.background_limits(gen2, large),
        }
    }

    pub fn is_marking(&self) -> bool {
        matches!(self.stage, Stage::Marking { .. })
    }

    /// Whether the next step is the second pause.
    pub fn is_ready_to_pause(&self) -> bool {
        matches!(self.stage, Stage::Marking { revisits_left: 0, .. })
    }

    pub fn is_outrun(&self, generations: &[Generation; 3]) -> bool {
        generations[OLDEST as usize].bytes > self.limits.gen2
    }

    /// Revisits the writes to one more region. The extents are those of the small and the large objects.
    pub fn revisit_a_region(
        &mut self,
        map: &HeapMap,
        marker: &mut Marker,
        [small, large]: [Range<Address>; 2],
    ) {
        let Stage::Marking { revisits_left, next } = &mut self.stage else { return };
        if (small.end..large.start).contains(next) {
            *next = large.start;
        }
        if *next >= large.end {
            *revisits_left -= 1;
            *next = small.start;
            return;
        }
        map.watch.take_queued(*next..*next + REGION_SIZE, |written| marker.rescan(map, written));
        *next += REGION_SIZE;
    }

    /// The second pause.
    pub fn end_mark(&mut self, pause: &mut Pause, policy: &mut dyn Policy) {
        let map = pause.map;
        policy.collect_gen0_to_walk(pause);
        pause.regroup_finalizable(0);
        pause.phase("final mark", |pause| {
            keep_roots_and_young(pause);
            queue_writes(pause);
            for extent in pause.space.extents() {
                map.watch.take_queued(extent, |written| {
                    pause.recorder.count(|work| work.rescanned_bytes += written.end - written.start);
                    pause.background_marker.rescan(map, written);
                });
            }
            pause.background_marker.scan(map, usize::MAX);
        });
        map.watch.switch(false);
        // SAFETY: the roots, the young generations and all writes have been traced with the world stopped.
        unsafe { pause.end_gen2_mark(OLDEST) };

        let gen2 = &mut pause.generations[OLDEST as usize];
        let survival =
            Survival { before: gen2.bytes, survived: pause.background_marker.live[OLDEST as usize] };
        let unswept = gen2.take_regions();
        unswept.iter().for_each(|&region| map.label(region, OLDEST, RegionState::Unswept));
        gen2.bytes = survival.survived;
        self.stage = Stage::Sweeping { unswept, gen2: survival };
    }

    /// Drops the cycle, for a blocking gen2 collection that follows at once. Returns its record.
    pub fn abandon(self, pause: &mut Pause) -> Option<Recorder> {
        let (map, gen2) = (pause.map, &mut pause.generations[OLDEST as usize]);
        if let Stage::Sweeping { unswept, .. } = self.stage {
            gen2.regions.extend(unswept);
        }
        for &region in &gen2.regions {
            map.marks.clear(region.range());
            map.label(region, OLDEST, RegionState::InUse);
        }
        pause.space.large.clear_marks();
        pause.background_marker.abandon();
        // What the watch still holds costs the next cycle a needless look, and no more.
        map.watch.switch(false);
        self.recorder
    }
}

/// Uses a pause to hand the writes so far to the background marker, if there is one.
pub fn queue_writes(pause: &Pause) {
    if pause.map.watch.is_on() {
        pause.space.extents().into_iter().for_each(|extent| pause.map.watch.queue(extent));
    }
}

/// Gen0 has just been collected. All that is young counts as alive, so that none of it is left with a dead target.
fn keep_roots_and_young(pause: &mut Pause) {
    let (map, marker) = (pause.map, &mut *pause.background_marker);
    pause.stopped.for_each_root(|slot, _| marker.keep(map, slot.load()));
    for region in pause.generations[..OLDEST as usize].iter().flat_map(|young| &young.regions) {
        // SAFETY: a region of gen1 can be walked, and the collection has left gen0 empty or walkable.
        unsafe { walk(region.range(), |object, _| marker.keep_targets(map, object)) };
    }
}
