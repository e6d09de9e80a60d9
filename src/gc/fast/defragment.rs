//! Compacting gen2 a little at a time.
//!
//! To move an object, a collector must know every reference to it. So the emptiest regions are put in *batches*,
//! each small enough for one pause, and the slots that lead into each are gathered while the program runs:
//!
//! 1. **Rank.** In a pause, the batches get ranks between gen1's and gen2's, in the order in which they will go.
//!    From then on the barrier marks a card for a store that leads into one, just as for a young object.
//! 2. **Find references.** One walk over gen2 finds the slots that were written before that.
//! 3. **Evacuate.** A young collection condemns the first batch too, as if it were a part of gen1.
//!
//! A slot that leads from an earlier batch to a later one has no card. It is found when its holder is moved.

use std::collections::VecDeque;
use std::time::Duration;

use super::orders::{Batch, Outcome};
use super::time_box::TimeBox;
use crate::gc::generational::map::{HeapMap, OLD_RANK, OLDEST};
use crate::gc::generational::pause::Pause;
use crate::gc::generational::region::{REGION_SIZE, Region};
use crate::object::{Address, Slot};
use crate::platform::PAGE_SIZE;

/// There is a rank for each.
pub const MOST_BATCHES: usize = (OLD_RANK - OLDEST) as usize;
/// A batch stays where it is if more slots lead into it than this many for each microsecond of the pause goal.
const MOST_SLOTS_PER_MICROSECOND: usize = 20;
/// The units of work that walking a region counts as.
const WORK_PER_REGION: usize = 2048;

pub struct Defragmentation {
    /// In the order of their ranks.
    batches: VecDeque<Batch>,
    batches_at_first: usize,
    most_slots: usize,
    is_ranked: bool,
    /// Regions whose slots may lead into a batch unnoticed. They may be part of the large heap.
    unwalked: Vec<Region>,
    pub last_pause: Duration,
}

impl Defragmentation {
    /// The batches have been swept, and have no ranks yet.
    pub fn new(batches: Vec<Batch>, goal: Duration) -> Defragmentation {
        Defragmentation {
            batches_at_first: batches.len(),
            batches: batches.into(),
            most_slots: goal.as_micros() as usize * MOST_SLOTS_PER_MICROSECOND,
            is_ranked: false,
            unwalked: Vec::new(),
            last_pause: Duration::ZERO,
        }
    }

    pub fn is_ranked(&self) -> bool {
        self.is_ranked
    }

    pub fn is_finished(&self) -> bool {
        self.batches.is_empty()
    }

    /// Whether the next step is [`Defragmentation::find_references`], and not a pause.
    pub fn has_regions_to_walk(&self) -> bool {
        !self.unwalked.is_empty()
    }

    /// How many batches have gone, and out of how many.
    pub fn progress(&self) -> (usize, usize) {
        (self.batches_at_first - self.batches.len(), self.batches_at_first)
    }

    /// Step 1. It needs a pause because compiled code may keep a rank in a register until its next safe point.
    pub fn rank(&mut self, pause: &Pause) {
        for (batch, rank) in self.batches.iter_mut().zip(OLDEST..) {
            batch.rank = rank;
            batch.contents.regions.iter().for_each(|&region| pause.map.set_rank(region, rank));
            self.unwalked.extend(&batch.contents.regions);
        }
        self.unwalked.extend(&pause.generations[OLDEST as usize].regions);
        let large = pause.space.large.extent();
        let starts = (large.start.0..large.end.0).step_by(REGION_SIZE);
        self.unwalked.extend(starts.map(|start| Region::containing(Address(start))));
        self.is_ranked = true;
    }

    /// Step 2, until time is up.
    pub fn find_references(&mut self, map: &HeapMap, time: &TimeBox) {
        while !time.is_up()
            && let Some(region) = self.unwalked.pop()
        {
            let mut last_object = Address::NULL;
            for page in (region.start().0..region.end().0).step_by(PAGE_SIZE).map(Address) {
                // SAFETY: the region is part of gen2, and nothing is moved into it but in a pause.
                last_object = unsafe {
                    map.for_each_slot_in(page..page + PAGE_SIZE, last_object, |slot| self.note(map, slot))
                };
            }
            time.count(WORK_PER_REGION);
        }
    }

    /// For step 3. Nothing is left to walk.
    pub fn take_batch(&mut self, pause: &mut Pause) -> Option<Batch> {
        let batch = self.batches.pop_front()?;
        if batch.incoming.len() < self.most_slots {
            return Some(batch);
        }
        // Some object in it is too popular to move, and not all of the slots were noted.
        batch.contents.regions.iter().for_each(|&region| pause.map.set_rank(region, OLD_RANK));
        self.unwalked.extend(&batch.contents.regions);
        pause.generations[OLDEST as usize].regions.extend(batch.contents.regions);
        None
    }

    /// Takes in what a young collection has found, and what it has promoted without a look at its slots.
    pub fn after_young(&mut self, map: &HeapMap, outcome: &Outcome) {
        if self.is_ranked {
            outcome.into_batches.iter().for_each(|&slot| self.note(map, slot));
            self.unwalked.extend(&outcome.joined_gen2);
        }
    }

    /// Gives up the batches that are left.
    pub fn into_regions(self) -> Vec<Region> {
        self.batches.into_iter().flat_map(|batch| batch.contents.regions).collect()
    }

    /// Notes `slot` if it leads into a batch from a higher rank. Its holder then outlasts the batch in its place.
    #[inline(always)]
    fn note(&mut self, map: &HeapMap, slot: Slot) {
        let Some(target) = map.rank(slot.load_address()).filter(|rank| (OLDEST..OLD_RANK).contains(rank))
        else {
            return;
        };
        let first_rank = self.batches[0].rank;
        let incoming = &mut self.batches[usize::from(target - first_rank)].incoming;
        if map.rank(slot.address()).is_some_and(|holder| holder > target) && incoming.len() < self.most_slots
        {
            incoming.push(slot);
        }
    }
}
