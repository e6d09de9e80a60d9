//! Pacing: when each generation is due, and what a young collection should do with its survivors.

use std::time::Duration;

use super::evacuate::Evacuated;
use crate::gc::generational::adaptive::{Adaptive, YoungWork};
use crate::gc::generational::cards::CARD_SIZE;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::growth::{Growth, Survival};
use crate::gc::generational::policy::Fate;
use crate::platform;

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

const GEN1: Growth =
    Growth { least_budget: 256 * KB, most_budget: 6 * MB, least_factor: 2.0, most_factor: 7.0 };
const GEN2: Growth =
    Growth { least_budget: 256 * KB, most_budget: usize::MAX, least_factor: 1.2, most_factor: 1.8 };
const LARGE: Growth =
    Growth { least_budget: 3 * MB, most_budget: usize::MAX, least_factor: 1.25, most_factor: 4.5 };

/// Gen0's survivors are promoted once they and their cards come to this share of the nursery.
const FEW_SURVIVORS_PERCENT: usize = 6;
/// A young generation of this size or more stays in place if at least half of it is expected to survive.
const LEAST_IN_PLACE: usize = MB;

/// When gen1 or gen2 is to be collected next.
struct Due {
    at_size: usize,
    /// Garbage should not lie for ever, so it is also due once both this long and this many collections
    /// have gone by.
    patience: (Duration, u64),
    last_collected: Duration,
    collections_since: u64,
}

impl Due {
    fn new(at_size: usize, patience: (Duration, u64)) -> Due {
        Due { at_size, patience, last_collected: platform::now(), collections_since: 0 }
    }

    fn is_due(&self, size: usize) -> bool {
        let (time, collections) = self.patience;
        size >= self.at_size
            || (self.collections_since >= collections && platform::now() - self.last_collected >= time)
    }

    fn renew(&mut self, at_size: usize) {
        *self = Due::new(at_size, self.patience);
    }
}

pub struct Budgets {
    pub nursery: Adaptive,
    gen1: Due,
    gen2: Due,
    /// The size at which the large heap is due.
    pub large_heap_limit: usize,
    /// What became of gen0 and of gen1 when each was last collected, and the cards of the last.
    latest: YoungWork,
}

impl Budgets {
    pub fn new(nursery: Adaptive) -> Budgets {
        Budgets {
            nursery,
            gen1: Due::new(GEN1.least_budget, (Duration::from_secs(10), 10)),
            gen2: Due::new(GEN2.least_budget, (Duration::from_secs(100), 100)),
            large_heap_limit: LARGE.least_budget,
            latest: YoungWork::default(),
        }
    }

    /// The oldest generation to collect: from `least`, climb while the next one is due.
    pub fn generation_to_condemn(&self, least: u8, generations: &[Generation; 3]) -> u8 {
        let mut oldest = least;
        // Gen2's gaps are filled again, but gen1's are a reason to collect it.
        if oldest == 0 && (self.gen1.is_due(generations[1].size()) || self.nursery.is_gen1_due()) {
            oldest = 1;
        }
        if oldest == 1 && self.gen2.is_due(generations[2].bytes) {
            oldest = 2;
        }
        oldest
    }

    /// One pass has to choose before it traces, so it expects the survivors of last time. A few are not
    /// promoted, and have another chance to die young.
    pub fn fate(&self, oldest: u8, generations: &[Generation; 3]) -> Fate {
        // What is not promoted keeps its cards, to be scanned again.
        let cost_of_keeping = self.latest.survival[0].survived + self.latest.cards * CARD_SIZE;
        if oldest == 0 && cost_of_keeping <= self.nursery.gen0() / 100 * FEW_SURVIVORS_PERCENT {
            return Fate { promotes: false, in_place: [false; 2] };
        }
        self.promotion(generations)
    }

    pub fn promotion(&self, generations: &[Generation; 3]) -> Fate {
        let in_place = [0, 1].map(|number| {
            let generation = &generations[number];
            let expected = generation.bytes as f64 * self.latest.survival[number].rate();
            generation.bytes >= LEAST_IN_PLACE && expected >= generation.size() as f64 / 2.0
        });
        Fate { promotes: true, in_place }
    }

    /// Learns from a collection of the generations up to `oldest`, 0 or 1.
    pub fn after_young(&mut self, oldest: u8, result: &Evacuated) {
        let [gen0, gen1] = result.work.survival;
        self.gen1.collections_since += 1;
        self.gen2.collections_since += 1;
        self.latest.survival[0] = gen0;
        self.latest.cards = result.work.cards;
        if oldest == 1 {
            self.latest.survival[1] = gen1;
            // What this collection has moved into gen1 counts against the new budget.
            self.gen1.renew(GEN1.young_budget(gen1).max(self.nursery.least_gen1()));
            self.gen2.at_size = self.gen2.at_size.saturating_sub(result.gaps_into_gen2);
        }
    }

    /// Sets the budgets of gen2 and of the large heap.
    pub fn after_gen2(&mut self, gen2: &Generation, survival: Survival, large: Survival) {
        let live = survival.survived;
        let gaps = gen2.fragmentation(gen2.bytes);
        let mut budget = GEN2.old_budget(survival, live);
        if gaps > budget {
            // A smaller budget is rid of the gaps sooner.
            let share = budget as f64 / (budget + 2 * gaps) as f64;
            budget = ((budget as f64 * share) as usize).max(GEN2.least_budget);
        }
        self.gen2.renew(live + budget);

        // Collecting the large heap means marking gen2, so it waits as long as gen2 could have to.
        let longest_wait = GEN2.old_budget(Survival { before: live, survived: live }, live);
        self.large_heap_limit = large.survived + LARGE.old_budget(large, large.survived).max(longest_wait);
    }
}
