//! When each generation is due, and which generations the survivors should pass through.

use std::time::Duration;

use super::nursery::{NurserySize, Report};
use super::orders::Outcome;
use crate::gc::generational::cards::CARD_SIZE;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::space::Space;
use crate::gc::generational::survival::Survival;
use crate::platform;

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

const LEAST_GEN1: usize = 256 * KB;
/// Between two collections gen2, and the large heap, may each grow by this share of all that was alive in the last.
const OLD_GROWTH: f64 = 0.5;
const LEAST_GEN2: usize = 16 * MB;
const LEAST_LARGE: usize = 3 * MB;

/// Gen0's survivors are promoted once they and their cards come to this share of the nursery.
const FEW_SURVIVORS_PERCENT: usize = 6;
/// Gen1 is due once tracing it again may take this share of the pause goal.
const GEN1_SHARE_OF_GOAL: f64 = 0.25;
/// If over this share of gen1 survives, it gains little. So many collections then skip it.
const LONG_LIVED: f64 = 0.75;
const TENURING_COLLECTIONS: u32 = 12;
/// If over this share of the largest affordable nursery survives, tracing gains little. So some collections skip
/// that: two at first, and twice as many each time that the next finds the same.
const NEARLY_ALL: f64 = 0.85;
const SKIPS: (u32, u32) = (2, 8);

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
    goal: Duration,
    pub nursery: NurserySize,
    gen1: Due,
    /// What gen1's objects and cards took when they were gen0's. If they are alive, they will take as long again.
    gen1_time: Duration,
    gen2: Due,
    /// The size at which the large heap is due.
    pub large_heap_limit: usize,
    /// For so many more collections, gen0's survivors go straight to gen2.
    tenuring_left: u32,
    /// How many collections were last told to skip tracing, and how many of them are still to come.
    skips: u32,
    skips_left: u32,
}

impl Budgets {
    pub fn new(nursery: NurserySize, goal: Duration) -> Budgets {
        Budgets {
            goal,
            nursery,
            gen1: Due::new(LEAST_GEN1, (Duration::from_secs(10), 10)),
            gen1_time: Duration::ZERO,
            gen2: Due::new(LEAST_GEN2, (Duration::from_secs(100), 100)),
            large_heap_limit: LEAST_LARGE,
            tenuring_left: 0,
            skips: 0,
            skips_left: 0,
        }
    }

    pub fn is_gen1_due(&self, gen1: &Generation) -> bool {
        let is_in_the_way = self.is_tenuring() && !gen1.regions.is_empty();
        // Gen2's gaps are filled again, but gen1's are a reason to collect it.
        is_in_the_way
            || self.gen1.is_due(gen1.size())
            || self.gen1_time > self.goal.mul_f64(GEN1_SHARE_OF_GOAL)
    }

    pub fn is_gen2_due(&self, gen2: &Generation) -> bool {
        self.gen2.is_due(gen2.bytes)
    }

    pub fn is_tenuring(&self) -> bool {
        self.tenuring_left > 0
    }

    /// Whether this collection is one that skips tracing.
    pub fn take_skip(&mut self) -> bool {
        self.skips_left.checked_sub(1).inspect(|&left| self.skips_left = left).is_some()
    }

    /// A program calls `GC.Collect` between two of its phases, so the past says little of what follows.
    pub fn start_over(&mut self) {
        self.nursery.start_over();
        (self.tenuring_left, self.skips, self.skips_left) = (0, 0, 0);
    }

    /// A few survivors are not promoted, and have another chance to die young.
    pub fn few_survivors(&self) -> usize {
        self.nursery.bytes() / 100 * FEW_SURVIVORS_PERCENT
    }

    /// Learns from any collection of the generations up to `oldest`, 0 or 1.
    pub fn after_young(&mut self, oldest: u8, outcome: &Outcome) {
        self.gen1.collections_since += 1;
        self.gen2.collections_since += 1;
        self.gen2.at_size = self.gen2.at_size.saturating_sub(outcome.gaps_into_gen2);
        if oldest == 1 || outcome.is_untraced {
            // With a smaller budget, what one collection promotes would have no time to die.
            self.gen1.renew(LEAST_GEN1.max(self.nursery.bytes() / 2));
            self.gen1_time = Duration::ZERO;
        }
    }

    /// Learns more from one that a full nursery brought about, and that took `time`.
    pub fn adapt(&mut self, outcome: &Outcome, time: Duration, gen1_now: &Generation) {
        let [gen0, gen1] = outcome.work.survival;
        let for_gen0 = (gen0.survived + outcome.work.cards * CARD_SIZE / 2) as f64;
        let gen0_time = time.mul_f64(for_gen0 / (for_gen0 + gen1.survived as f64).max(1.0));
        let has_grown = self.nursery.observe(Report {
            gen0,
            time: gen0_time.div_duration_f64(self.goal),
            card_time: outcome.card_time.div_duration_f64(self.goal),
            was_rushed: outcome.was_rushed,
        });
        if !outcome.is_untraced {
            let (least, most) = SKIPS;
            let is_futile = gen0.rate() > NEARLY_ALL && !has_grown && self.nursery.is_adaptive();
            self.skips = if is_futile { (self.skips * 2).clamp(least, most) } else { 0 };
            self.skips_left = self.skips;
        }
        if outcome.has_promoted && gen1_now.bytes > 0 {
            self.gen1_time += gen0_time;
        }
        self.tenuring_left = match gen1.rate() > LONG_LIVED {
            true => TENURING_COLLECTIONS,
            false => self.tenuring_left.saturating_sub(1),
        };
    }

    /// Sets the budgets of gen2 and of the large heap, and returns the first.
    pub fn after_gen2(&mut self, gen2: Survival, large: Survival, space: &Space) -> usize {
        let live = gen2.survived + large.survived;
        // A background collection has to begin while there is still room for the program to go on.
        let affordable = space.limit.saturating_sub(live) / 3;
        let growth = (live as f64 * OLD_GROWTH) as usize;
        let budget = growth.max(LEAST_GEN2).min(affordable);
        self.gen2.renew(gen2.survived + budget);
        self.large_heap_limit = large.survived + growth.min(affordable).max(LEAST_LARGE);
        budget
    }
}
