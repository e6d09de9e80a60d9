//! A background collection: marking and sweeping gen2 while the program runs. Nothing in gen2 moves.
//!
//! 1. **First pause.** Collect gen0 and gen1. Mark what the roots and gen1 refer to in gen2, and
//!    turn on the write watch.
//! 2. **Mark**, then twice **revisit** what has been written meanwhile.
//! 3. **Second pause.** Collect gen0. Mark again from the roots, from the young and from whatever has been
//!    written since it was revisited. That finds all that the program hid from the marker.
//! 4. **Sweep**, a region at a time.
//!
//! Whatever enters gen2 during the mark survives it.

use std::mem;
use std::ops::Range;

use crate::gc::Step;
use crate::gc::generational::concurrent::{Concurrent, Effort};
use crate::gc::generational::map::{HeapMap, OLDEST, RegionState};
use crate::gc::generational::mark::Marker;
use crate::gc::generational::pause::Pause;
use crate::gc::generational::picture::IN_BACKGROUND;
use crate::gc::generational::region::{REGION_SIZE, Region, UsedRegion};
use crate::gc::generational::survival::Survival;
use crate::gc::generational::sweep::sweep_region;
use crate::gc::generational::walk::walk;
use crate::object::Address;

const REVISITS: u8 = 2;
/// The bytes that one step marks. A gen0 collection may have to wait for as long as that takes.
const STEP: usize = 256 << 10;
const LEAST_STEP: usize = 256;

// What `mini explain` says of the two pauses.
const MARK_BEGUN: Step = Step::ended(
    "mark begins",
    "Gen0 and gen1 have been collected, and what they and the roots refer to in gen2 is marked. Another thread \
     will mark the rest, while the write barrier notes each page that the program changes.",
    IN_BACKGROUND,
);
const MARK_ENDED: Step = Step::ended(
    "mark ends",
    "Gen0 has been collected. Then the marker looked again at the roots, the young objects and the changed pages. \
     What is unmarked in gen2 is dead.",
    IN_BACKGROUND,
);

/// A background collection that is under way. Each method that takes a marker gets the same one.
pub struct Background {
    stage: Stage,
    /// The bytes of the large heap when it began.
    pub large_before: usize,
}

enum Stage {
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

impl Background {
    /// The rest of the first pause, once gen0 and gen1 have been collected.
    pub fn begin(pause: &mut Pause, marker: &mut Marker) -> Background {
        pause.phase("initial mark", |pause| {
            marker.begin(OLDEST..=OLDEST);
            keep_roots_and_young(pause, marker);
        });
        pause.map.set_marking(true);
        pause.showing.ending = &MARK_BEGUN;
        Background {
            stage: Stage::Marking { revisits_left: REVISITS, next: pause.map.small.start },
            large_before: pause.space.large.bytes,
        }
    }

    /// Whether the next step is the second pause.
    pub fn is_ready_to_pause(&self) -> bool {
        matches!(self.stage, Stage::Marking { revisits_left: 0, .. })
    }

    /// Marks a little, or sweeps a region. After the last it says how gen2 has fared.
    pub fn step(&mut self, heap: &mut Concurrent, marker: &mut Marker) -> Option<Survival> {
        if let Stage::Sweeping { unswept, gen2 } = &mut self.stage {
            let Some(region) = unswept.pop() else { return Some(*gen2) };
            // SAFETY: marking is complete, and nothing has entered an unswept region since.
            heap.phase("concurrent sweep", |heap| unsafe { sweep(heap, region) });
            return None;
        }
        heap.phase("concurrent mark", |heap| {
            if marker.scan(heap.map, if heap.effort == Effort::Least { LEAST_STEP } else { STEP }) {
                let extents = heap.space().extents();
                self.revisit_a_region(heap.map, marker, extents);
            }
        });
        None
    }

    /// Revisits the writes to one more region. The extents are those of the small and the large objects.
    fn revisit_a_region(&mut self, map: &HeapMap, marker: &mut Marker, [small, large]: [Range<Address>; 2]) {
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

    /// The rest of the second pause, once gen0 has been collected.
    pub fn end_mark(&mut self, pause: &mut Pause, marker: &mut Marker) {
        let map = pause.map;
        pause.phase("final mark", |pause| {
            keep_roots_and_young(pause, marker);
            queue_writes(pause);
            for extent in pause.space.extents() {
                map.watch.take_queued(extent, |written| {
                    pause.recorder.count(|work| work.rescanned_bytes += written.end - written.start);
                    marker.rescan(map, written);
                });
            }
            marker.scan(map, usize::MAX);
        });
        map.set_marking(false);
        pause.showing.ending = &MARK_ENDED;
        // From here on it is a mark like any other, so the pause takes the marker over.
        mem::swap(pause.marker, marker);
        // SAFETY: the roots, the young generations and all writes have been traced with the world stopped.
        unsafe { pause.end_gen2_mark(OLDEST) };

        let gen2 = &mut pause.generations[OLDEST as usize];
        let survival = Survival { before: gen2.bytes, survived: pause.marker.live[OLDEST as usize] };
        let unswept = gen2.take_regions().regions;
        unswept.iter().for_each(|&region| map.label(region, OLDEST, RegionState::Unswept));
        gen2.bytes = survival.survived;
        self.stage = Stage::Sweeping { unswept, gen2: survival };
    }

    pub fn abandon(self, pause: &mut Pause, marker: &mut Marker) {
        marker.abandon();
        // What the watch still holds costs the next collection a needless look, and no more.
        pause.abandon_marks(match self.stage {
            Stage::Marking { .. } => Vec::new(),
            Stage::Sweeping { unswept, .. } => unswept,
        });
    }
}

/// After a young collection during the mark: whatever has entered gen2 must survive it. The pause also serves to
/// hand the marker the writes so far.
///
/// # Safety
/// Each run is part of gen2, starts with an object or a filler, and can be walked.
pub unsafe fn tell_marker(pause: &mut Pause, marker: &mut Marker, new_in_gen2: Vec<Range<Address>>) {
    pause.phase("queue for background mark", |pause| {
        for run in new_in_gen2 {
            // SAFETY: by this function's contract.
            unsafe {
                walk(run, |object, _| marker.keep(pause.map, Some(object).filter(|it| !it.is_filler())))
            };
        }
        queue_writes(pause);
    });
}

fn queue_writes(pause: &Pause) {
    pause.space.extents().into_iter().for_each(|extent| pause.map.watch.queue(extent));
}

/// Gen0 has just been collected. All that is young counts as alive, so that none of it is left with a dead target.
fn keep_roots_and_young(pause: &Pause, marker: &mut Marker) {
    let map = pause.map;
    pause.stopped.for_each_root(|slot, _| marker.keep(map, slot.load()));
    for region in pause.generations[..OLDEST as usize].iter().flat_map(|young| &young.regions) {
        // SAFETY: in a pause, every region can be walked.
        unsafe { walk(region.range(), |object, _| marker.keep_targets(map, object)) };
    }
}

/// # Safety
/// All that is alive in the region is marked, and no generation lists it.
unsafe fn sweep(heap: &mut Concurrent, region: Region) {
    // SAFETY: by this function's contract. A region that is not swept has nothing alive.
    unsafe {
        if !sweep_region(heap.map, region, OLDEST, &mut heap.generations[OLDEST as usize]) {
            heap.space().regions.free(UsedRegion::whole(region));
        }
    }
    heap.map.marks.clear(region.range());
}
