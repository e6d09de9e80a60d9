//! Marking gen2 from a *snapshot at the beginning*, while the program runs.
//!
//! 1. **First pause.** A young collection has left nothing young. So gen2 and the roots are the whole graph, and
//!    what the roots refer to is made grey. From here on the barrier reports each reference that is overwritten.
//! 2. **Mark.** Nothing enters the snapshot's regions, and whatever enters other regions counts as alive.
//! 3. **Last pause.** Trace from what the barrier has reported last, and deal with weak references and
//!    finalizers. If time runs out, go back to 2. The roots need no second look.

use super::picture;
use super::sweep::{Sweep, Wishes};
use super::time_box::TimeBox;
use super::trace::{Live, Scope, Trace};
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::{HeapMap, OLDEST, RegionState};
use crate::gc::generational::pause::Pause;
use crate::gc::generational::region::Region;
use crate::gc::generational::survival::Survival;
use crate::gc::generational::verify::Marked;
use crate::object::{Address, ObjectRef};
use crate::threads::{Traced, Weakness};

pub struct SnapshotMark {
    /// Gen2 as it was. Gen2 counts its bytes too, but does not list its regions.
    snapshot: Generation,
    large_bytes: usize,
    trace: Trace,
    /// Whether the last step found nothing left to mark.
    pub is_drained: bool,
}

impl SnapshotMark {
    /// The world is stopped, and gen0 and gen1 are empty.
    pub fn begin(pause: &mut Pause) -> SnapshotMark {
        assert!(pause.generations[..OLDEST as usize].iter().all(|young| young.regions.is_empty()));
        let map = pause.map;
        let snapshot = pause.generations[OLDEST as usize].take_regions();
        snapshot.regions.iter().for_each(|&region| map.label(region, OLDEST, RegionState::InSnapshot));
        let mut roots = Vec::new();
        pause.stopped.for_each_root(|slot, _| {
            roots.extend(slot.load().filter(|root| map.is_in_snapshot(root.address())));
        });
        let trace = Trace::default();
        trace.add(&roots);
        map.set_marking(true);
        pause.showing.ending = &picture::SNAPSHOT_TAKEN;
        SnapshotMark { snapshot, large_bytes: pause.space.large.bytes, trace, is_drained: false }
    }

    /// The bytes that have been marked, and the most that can be.
    pub fn progress(&self) -> (usize, usize) {
        (self.trace.live().small, self.snapshot.bytes)
    }

    /// Marks until time is up.
    pub fn step(&mut self, map: &HeapMap, time: &TimeBox) {
        map.overwritten.take().for_each(|objects| self.trace.add(&objects));
        self.is_drained = self.trace.run(map, InSnapshot, time);
    }

    /// Step 3. Returns whether the mark is over.
    pub fn try_to_end(&mut self, pause: &mut Pause, time: &TimeBox) -> bool {
        let (map, handles) = (pause.map, pause.stopped.handles());
        loop {
            pause.phase("final mark", |_| self.step(map, time));
            if !self.is_drained {
                return false;
            }
            pause.verify_marks(Marked::Snapshot);
            // These are the steps of `finalization`, but tracing from the revived may go on after the pause.
            let marks = SnapshotMarks(map);
            pause.phase("weak references", |_| handles.update_weak(Weakness::Short, &marks));
            if !handles.needs_finalization() {
                return true;
            }
            let dead = pause.phase("finalization", |_| handles.queue_dead(&marks));
            if dead.is_empty() {
                pause.phase("finalization", |_| handles.update_weak(Weakness::Long, &marks));
                return true;
            }
            pause.recorder.count(|work| work.queued_finalizers += dead.len());
            self.trace.add(&Vec::from_iter(dead.iter().filter_map(|slot| slot.load())));
        }
    }

    /// How gen2 and the large heap, as they were in the snapshot, have fared.
    pub fn survival(&self) -> [Survival; 2] {
        let Live { small, large } = self.trace.live();
        [
            Survival { before: self.snapshot.bytes, survived: small },
            Survival { before: self.large_bytes, survived: large },
        ]
    }

    /// Drops the mark, and gives up the snapshot's regions.
    pub fn into_regions(self, map: &HeapMap) -> Vec<Region> {
        map.overwritten.take().for_each(drop);
        self.snapshot.regions
    }

    /// # Safety
    /// [`SnapshotMark::try_to_end`] has succeeded in this pause.
    pub unsafe fn into_sweep(self, pause: &mut Pause, wishes: Wishes) -> Sweep {
        let [small, large] = self.survival();
        pause.map.set_marking(false);
        pause.showing.ending = &picture::SNAPSHOT_MARKED;
        pause.generations[OLDEST as usize].bytes -= small.before - small.survived;
        self.snapshot
            .regions
            .iter()
            .for_each(|&region| pause.map.label(region, OLDEST, RegionState::Unswept));
        pause.context.note_live_bytes(pause.recorder, small.survived + large.survived);
        pause.recorder.count(|work| {
            work.traced_bytes += small.survived;
            work.dead_old_bytes += small.before - small.survived;
            work.dead_large_bytes += large.before - large.survived;
        });
        // SAFETY: the mark is over, by this function's contract.
        unsafe {
            pause.space.large.begin_sweep();
            Sweep::new(self.snapshot, wishes)
        }
    }
}

#[derive(Clone, Copy)]
struct InSnapshot;

impl Scope for InSnapshot {
    const NOTES_STARTS: bool = true;

    #[inline(always)]
    fn includes(self, map: &HeapMap, address: Address) -> bool {
        map.is_in_snapshot(address)
    }
}

struct SnapshotMarks<'a>(&'a HeapMap);

impl Traced for SnapshotMarks<'_> {
    fn generation(&self, object: ObjectRef) -> u8 {
        self.0.age(object)
    }

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        let address = object.address();
        (!self.0.is_in_snapshot(address) || self.0.marks.is_marked(address)).then_some(object)
    }
}
