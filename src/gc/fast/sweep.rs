//! The sweep of a background collection, which also picks the regions that are to be emptied.
//!
//! 1. Free the dead large objects.
//! 2. **Survey** the regions by their marks, and free the empty ones.
//! 3. If too many of the gaps will not be filled again, put the emptiest regions in batches.
//! 4. Sweep the regions. The gaps of those that are in no batch become holes for later survivors.

use std::time::Duration;

use super::defragment::MOST_BATCHES;
use super::orders::Batch;
use super::time_box::TimeBox;
use crate::gc::generational::concurrent::Concurrent;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::OLDEST;
use crate::gc::generational::policy::Method;
use crate::gc::generational::region::{REGION_SIZE, Region, UsedRegion};
use crate::gc::generational::sweep::sweep_region;

/// Gen2 is defragmented once its wasted gaps are over both this many bytes and this share of its objects.
const WORTH_DEFRAGMENTING: (usize, f64) = (4 << 20, 0.25);
/// A fuller region is not worth emptying.
const FULLEST_TO_EMPTY: usize = REGION_SIZE / 4 * 3;
/// A batch has about so many live bytes for each microsecond of the pause goal, and at most so many regions.
const BATCH_BYTES_PER_MICROSECOND: usize = 150;
const MOST_REGIONS_IN_BATCH: usize = 64;
/// So many large objects are looked at with one taking of the allocation lock.
const LARGE_AT_ONCE: usize = 32;
/// The units of work that one region, or so many large objects, count as.
const WORK_PER_ITEM: usize = 128;

/// How much defragmenting is wanted.
#[derive(Clone, Copy)]
pub struct Wishes {
    /// [`Method::Sweep`] is none, and [`Method::Shift`] all that there are ranks for.
    pub how: Method,
    /// The bytes that are expected to enter gen2 before it is next collected. They can fill holes.
    pub inflow: usize,
    pub goal: Duration,
}

/// How a region's bytes are used.
struct Occupancy {
    live: usize,
    /// In gaps that are wide enough to be filled again.
    in_holes: usize,
}

pub struct Sweep {
    wishes: Wishes,
    is_large_heap_swept: bool,
    /// Gen2 as it was when the mark began. Its regions are those that have yet to be surveyed.
    snapshot: Generation,
    surveyed: Vec<(Region, Occupancy)>,
    /// Each with the number of its batch, if it is in one.
    unswept: Vec<(Region, Option<usize>)>,
    regions_at_first: usize,
    pub batches: Vec<Batch>,
}

impl Sweep {
    /// # Safety
    /// All that is alive in the snapshot's regions is marked, and no generation lists them.
    pub unsafe fn new(snapshot: Generation, wishes: Wishes) -> Sweep {
        Sweep {
            wishes,
            is_large_heap_swept: false,
            regions_at_first: snapshot.regions.len(),
            snapshot,
            surveyed: Vec::new(),
            unswept: Vec::new(),
            batches: Vec::new(),
        }
    }

    /// How many regions are done with, and out of how many.
    pub fn progress(&self) -> (usize, usize) {
        let left = self.snapshot.regions.len() + self.surveyed.len() + self.unswept.len();
        (self.regions_at_first - left, self.regions_at_first)
    }

    /// Works until time is up. Returns whether the sweep is over.
    pub fn step(&mut self, heap: &mut Concurrent, time: &TimeBox) -> bool {
        while !time.is_up() {
            if !self.is_large_heap_swept {
                self.is_large_heap_swept = heap.space().large.sweep(LARGE_AT_ONCE);
            } else if let Some(region) = self.snapshot.regions.pop() {
                self.survey(heap, region);
            } else if !self.surveyed.is_empty() {
                self.make_batches();
            } else if let Some((region, batch)) = self.unswept.pop() {
                let generation = match batch {
                    Some(number) => &mut self.batches[number].contents,
                    None => &mut heap.generations[OLDEST as usize],
                };
                // SAFETY: by the contract of `new`, and nothing enters a region until it has been swept.
                unsafe { sweep_region(heap.map, region, OLDEST, generation) };
                heap.map.marks.clear(region.range());
            } else {
                return true;
            }
            time.count(WORK_PER_ITEM);
        }
        false
    }

    /// Gives up all the regions that gen2 has not been given back.
    pub fn into_regions(self) -> Vec<Region> {
        let mut regions = self.snapshot.regions;
        regions.extend(self.surveyed.into_iter().map(|(region, _)| region));
        regions.extend(self.unswept.into_iter().map(|(region, _)| region));
        regions.extend(self.batches.into_iter().flat_map(|batch| batch.contents.regions));
        regions
    }

    fn survey(&mut self, heap: &Concurrent, region: Region) {
        let live = heap.map.marks.live_bytes(region);
        if live > 0 {
            self.surveyed.push((region, Occupancy { live, in_holes: heap.map.marks.bytes_in_holes(region) }));
        } else {
            // SAFETY: nothing in it is alive, by the contract of `new`.
            unsafe { heap.space().regions.free(UsedRegion::whole(region)) };
        }
    }

    fn make_batches(&mut self) {
        let mut to_free = self.bytes_to_free();
        // Under `--gc-stress` even a full region moves, alone in its batch.
        let (fullest, batch_bytes) = match self.wishes.how {
            Method::Shift => (REGION_SIZE, 0),
            _ => (FULLEST_TO_EMPTY, self.wishes.goal.as_micros() as usize * BATCH_BYTES_PER_MICROSECOND),
        };
        if to_free > 0 {
            self.surveyed.sort_unstable_by_key(|(_, occupancy)| occupancy.live);
        }
        let mut regions_in_last = 0;
        for (region, Occupancy { live, .. }) in self.surveyed.drain(..) {
            let fits_last = regions_in_last < MOST_REGIONS_IN_BATCH
                && self.batches.last().is_some_and(|last| last.contents.bytes + live <= batch_bytes);
            if to_free == 0 || live > fullest || (!fits_last && self.batches.len() == MOST_BATCHES) {
                self.unswept.push((region, None));
                continue;
            }
            if !fits_last {
                self.batches.push(Batch::default());
                regions_in_last = 0;
            }
            let last = self.batches.len() - 1;
            self.batches[last].contents.bytes += live;
            regions_in_last += 1;
            to_free = to_free.saturating_sub(REGION_SIZE - live);
            self.unswept.push((region, Some(last)));
        }
    }

    /// Enough to bring the waste down to half of what is worth defragmenting, or nothing.
    fn bytes_to_free(&self) -> usize {
        let live: usize = self.surveyed.iter().map(|(_, occupancy)| occupancy.live).sum();
        let in_holes: usize = self.surveyed.iter().map(|(_, occupancy)| occupancy.in_holes).sum();
        let gaps = self.surveyed.len() * REGION_SIZE - live;
        let waste = gaps - in_holes.min(self.wishes.inflow);
        let (least_bytes, share) = WORTH_DEFRAGMENTING;
        let tolerated = least_bytes.max((live as f64 * share) as usize);
        match self.wishes.how {
            Method::Shift => usize::MAX,
            Method::AsPolicySays if waste > tolerated => waste - tolerated / 2,
            _ => 0,
        }
    }
}
