//! Pacing: how many bytes may enter each generation before it is collected, and which to collect.
//!
//! The more of a generation survived, the less a collection of it is worth, so the longer the next
//! one is put off. The constants are those of CoreCLR's `static_data_table`.

use std::time::Duration;

use super::adaptive::Adaptive;
use super::cards::CARD_SIZE;
use super::evacuate::{Evacuated, Plan};
use super::generation::Generation;
use super::settings::Gen0;
use crate::platform;

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

/// The rule for one generation's budget.
#[derive(Clone, Copy)]
struct Rule {
    least: usize,
    most: usize,
    /// The growth factor when nothing survives, and its ceiling.
    growth: (f64, f64),
}

const GEN0_GROWTH: (f64, f64) = (9.0, 20.0);
const GEN1: Rule = Rule { least: 256 * KB, most: 6 * MB, growth: (2.0, 7.0) };
const GEN2: Rule = Rule { least: 256 * KB, most: usize::MAX, growth: (1.2, 1.8) };
const LARGE: Rule = Rule { least: 3 * MB, most: usize::MAX, growth: (1.25, 4.5) };

/// Gen1 and gen2 are also collected once both this long and this many collections have gone by.
const OVERDUE: [(Duration, u64); 2] = [(Duration::from_secs(10), 10), (Duration::from_secs(100), 100)];

/// A young generation of this size or more stays in place if at least half of it is expected to
/// survive. CoreCLR likewise compacts only if half of it is gaps.
const LEAST_IN_PLACE: usize = MB;

impl Rule {
    /// CoreCLR's `surv_to_growth`.
    fn factor(self, before: usize, survived: usize) -> f64 {
        let ((low, high), rate) = (self.growth, survived as f64 / before.max(1) as f64);
        if rate < (high - low) / (low * (high - 1.0)) {
            low * (1.0 - rate) / (1.0 - rate * low)
        } else {
            high
        }
    }

    /// For gen0 and gen1: a multiple of the survivors.
    fn young_budget(self, before: usize, survived: usize) -> usize {
        ((self.factor(before, survived) * survived as f64) as usize).clamp(self.least, self.most)
    }

    /// For gen2 and the large heap: what lets the survivors grow by the factor.
    fn old_budget(self, before: usize, survived: usize) -> usize {
        (((self.factor(before, survived) - 1.0) * survived as f64) as usize).max(self.least)
    }
}

pub struct Budgets {
    gen0_rule: Rule,
    adaptive: Option<Adaptive>,
    pub gen0: usize,
    /// The sizes at which gen1 and gen2 are due.
    collect_at: [usize; 2],
    /// The size at which the large heap is due.
    pub large_collect_at: usize,
    /// When gen1 and gen2 were last collected, and how many collections have gone by since.
    last: [(Duration, u64); 2],
    /// What became of gen0 and of gen1 when each was last collected, and the cards of the last.
    latest: Evacuated,
}

impl Budgets {
    pub fn new(setting: Gen0) -> Budgets {
        let cache = || platform::cache_size().unwrap_or(8 * MB);
        let adaptive = (setting == Gen0::Adaptive).then(|| Adaptive::new(cache()));
        let (least, most) = match (setting, &adaptive) {
            (Gen0::Fixed(size), _) => (size, size),
            (_, Some(adaptive)) => (adaptive.gen0(), adaptive.gen0()),
            _ => {
                let least = (cache() / 5 * 4).max(256 * KB) / 8 * 5;
                (least, least.max(6 * MB))
            }
        };
        Budgets {
            gen0_rule: Rule { least, most, growth: GEN0_GROWTH },
            adaptive,
            gen0: least,
            collect_at: [GEN1.least, GEN2.least],
            large_collect_at: LARGE.least,
            last: [(platform::now(), 0); 2],
            latest: Evacuated::default(),
        }
    }

    /// The oldest generation to collect: from `least`, climb while the next one is due.
    pub fn generation_to_condemn(&self, least: u8, generations: &[Generation; 3]) -> u8 {
        let is_due = |older: usize| {
            let ((then, collections), (time, count)) = (self.last[older - 1], OVERDUE[older - 1]);
            // Gen2's gaps are filled again, but gen1's are a reason to collect it.
            let size = if older == 1 { generations[1].size() } else { generations[2].bytes };
            size >= self.collect_at[older - 1]
                || (collections >= count && platform::now() - then >= time)
                || (older == 1 && self.adaptive.as_ref().is_some_and(Adaptive::is_gen1_due))
        };
        least + (least as usize + 1..=2).take_while(|&older| is_due(older)).count() as u8
    }

    /// Plans a collection up to `oldest`. It has to choose before it traces, so it expects the
    /// survivors of last time. A few are not promoted, and have another chance to die young.
    pub fn plan(&self, oldest: u8, generations: &[Generation; 3]) -> Plan {
        let expected: usize = self.latest.survived[..=oldest as usize].iter().sum();
        let promotes = if self.adaptive.is_some() {
            // What is not promoted keeps its cards, to be scanned again.
            oldest == 1 || expected + self.latest.cards * CARD_SIZE > self.gen0 / 100 * 6
        } else {
            let few = (self.gen0_rule.least + usize::from(oldest) * 2 * GEN1.least) / 100 * 6;
            expected > few || generations[oldest as usize + 1].bytes < few
        };
        match promotes {
            true => self.plan_to_promote(oldest, generations),
            false => Plan { oldest, promotes, in_place: [false; 2] },
        }
    }

    pub fn plan_to_promote(&self, oldest: u8, generations: &[Generation; 3]) -> Plan {
        let in_place = [0, 1].map(|number| {
            let rate = self.latest.survived[number] as f64 / self.latest.before[number].max(1) as f64;
            let generation = &generations[number];
            generation.bytes >= LEAST_IN_PLACE
                && generation.bytes as f64 * rate >= generation.size() as f64 / 2.0
        });
        Plan { oldest, promotes: true, in_place }
    }

    /// Sets the budgets of the generations up to `oldest`, 0 or 1.
    pub fn after_young(&mut self, oldest: u8, result: &Evacuated) {
        let Evacuated { before, survived, .. } = *result;
        self.last.iter_mut().for_each(|(_, collections)| *collections += 1);
        for number in 0..=oldest as usize {
            (self.latest.before[number], self.latest.survived[number]) = (before[number], survived[number]);
        }
        self.latest.cards = result.cards;
        if self.adaptive.is_none() {
            self.gen0 = self.gen0_rule.young_budget(before[0], survived[0]);
        }
        if oldest == 1 {
            let budget = GEN1.young_budget(before[1], survived[1]);
            let least = self.adaptive.as_ref().map_or(0, Adaptive::least_gen1);
            // What this collection has moved into gen1 counts against the new budget.
            self.collect_at[0] = budget.max(least);
            self.collect_at[1] = self.collect_at[1].saturating_sub(result.gaps_into_gen2);
            self.last[0] = (platform::now(), 0);
        }
    }

    /// Lets `gen0=adaptive` learn from an evacuation up to `oldest` that took `pause`.
    pub fn adapt(&mut self, oldest: u8, result: &Evacuated, pause: Duration) {
        if let Some(adaptive) = &mut self.adaptive {
            adaptive.observe(oldest, result, pause);
            self.gen0 = adaptive.gen0();
        }
    }

    /// A program calls `GC.Collect` between two of its phases, so the past says little of what follows.
    pub fn after_induced(&mut self) {
        if let Some(adaptive) = &mut self.adaptive {
            adaptive.start_over();
            self.gen0 = adaptive.gen0();
        }
    }

    /// Sets gen2's budget. It is cut if gen2's gaps are larger than it, to get rid of them sooner.
    pub fn after_gen2(&mut self, before: usize, survived: usize, fragmentation: usize) {
        let mut budget = GEN2.old_budget(before, survived);
        if fragmentation > budget {
            let share = budget as f64 / (budget + 2 * fragmentation) as f64;
            budget = ((budget as f64 * share) as usize).max(GEN2.least);
        }
        self.collect_at[1] = survived + budget;
        self.last[1] = (platform::now(), 0);
    }

    /// Sets the large heap's budget. Collecting it means marking gen2, so it is at least gen2's.
    pub fn after_large(&mut self, before: usize, survived: usize, gen2_bytes: usize) {
        let gen2_budget = GEN2.old_budget(gen2_bytes, gen2_bytes);
        self.large_collect_at = survived + LARGE.old_budget(before, survived).max(gen2_budget);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_rises_with_the_survival_rate_up_to_its_ceiling() {
        let factors = [0, 25, 50, 100].map(|survived| (GEN1.factor(100, survived) * 100.0).round());
        assert_eq!(factors, [200.0, 300.0, 700.0, 700.0]);
    }

    #[test]
    fn a_young_budget_is_a_clamped_multiple_of_the_survivors() {
        let budgets = [KB, MB, 3 * MB].map(|survived| GEN1.young_budget(4 * MB, survived));
        assert_eq!(budgets, [256 * KB, 3 * MB, 6 * MB]);
    }

    #[test]
    fn fragmentation_cuts_the_budget_of_gen2() {
        let budget_with = |fragmentation| {
            let mut budgets = Budgets::new(Gen0::Fixed(MB));
            budgets.after_gen2(100 * MB, 100 * MB, fragmentation);
            (budgets.collect_at[1] as f64 / MB as f64).round() as usize - 100
        };
        assert_eq!([0, 120 * MB].map(budget_with), [80, 20]);
    }
}
