//! Budgets: how many bytes may enter each generation before it is collected.
//!
//! The constants are those of CoreCLR's `static_data_table`, and the rules those of its
//! `desired_new_allocation`.

use std::time::Duration;

use super::adaptive::Adaptive;
use super::growth::Growth;
use crate::gc::generational::cache_size;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::survival::Survival;
use crate::platform;

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

/// Its least and most budgets are replaced by ones that suit the machine.
const GEN0: Growth =
    Growth { least_budget: 256 * KB, most_budget: 6 * MB, least_factor: 9.0, most_factor: 20.0 };
const GEN1: Growth =
    Growth { least_budget: 256 * KB, most_budget: 6 * MB, least_factor: 2.0, most_factor: 7.0 };
const GEN2: Growth =
    Growth { least_budget: 256 * KB, most_budget: usize::MAX, least_factor: 1.2, most_factor: 1.8 };
const LARGE: Growth =
    Growth { least_budget: 3 * MB, most_budget: usize::MAX, least_factor: 1.25, most_factor: 4.5 };

/// A collection is early if less than this share of the budget had been spent.
const NEARLY_SPENT: f64 = 0.95;
/// How long it takes for an old budget to count for nothing.
const MEMORY_OF_A_BUDGET: Duration = Duration::from_secs(5 * 60);

/// How gen0's budget is chosen.
#[derive(Clone, Copy)]
pub enum Gen0 {
    /// From the size of the last-level cache, as .NET does.
    Cache,
    Fixed(usize),
    Adaptive,
}

/// The budget of one generation.
pub struct Budget {
    pub growth: Growth,
    pub size: usize,
    /// The bytes that have entered the generation since it was last collected.
    pub spent: usize,
    pub last_collected: Duration,
    /// How many younger collections there have been since then.
    pub collections_since: u64,
}

impl Budget {
    fn new(growth: Growth) -> Budget {
        Budget {
            growth,
            size: growth.least_budget,
            spent: 0,
            last_collected: platform::now(),
            collections_since: 0,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.spent >= self.size
    }

    pub fn share_spent(&self) -> f64 {
        self.spent as f64 / self.size as f64
    }

    /// An early collection sees too little to judge by, so the budget moves only part of the way to
    /// `proposed`. This is CoreCLR's `linear_allocation_model`.
    fn blend(&self, proposed: usize) -> usize {
        if self.spent == 0 || self.share_spent() >= NEARLY_SPENT {
            return proposed;
        }
        let age = platform::now() - self.last_collected;
        let freshness = MEMORY_OF_A_BUDGET.saturating_sub(age).div_duration_f64(MEMORY_OF_A_BUDGET);
        let old_weight = (1.0 - self.share_spent()) * freshness;
        ((1.0 - old_weight) * proposed as f64 + old_weight * self.size as f64).round() as usize
    }

    /// Starts a new budget after a collection. A generation that was empty gets the least.
    fn renew(&mut self, survival: Survival, size: usize) {
        self.size = if survival.before == 0 { self.growth.least_budget } else { size };
        self.spent = 0;
        self.last_collected = platform::now();
        self.collections_since = 0;
    }
}

pub struct Budgets {
    pub generations: [Budget; 3],
    large: Budget,
    /// The bytes of the large heap when it was last collected.
    large_survivors: usize,
    /// Under `gen0=adaptive`, this takes the place of gen0's budget.
    pub adaptive: Option<Adaptive>,
}

impl Budgets {
    pub fn new(setting: Gen0) -> Budgets {
        let adaptive = matches!(setting, Gen0::Adaptive).then(|| Adaptive::new(cache_size()));
        let gen0 = match setting {
            Gen0::Fixed(size) => Growth { least_budget: size, most_budget: size, ..GEN0 },
            Gen0::Cache | Gen0::Adaptive => {
                // Five eighths of four fifths: half the cache.
                let least_budget = (cache_size() / 5 * 4).max(GEN0.least_budget) / 8 * 5;
                Growth { least_budget, most_budget: least_budget.max(GEN0.most_budget), ..GEN0 }
            }
        };
        Budgets {
            generations: [gen0, GEN1, GEN2].map(Budget::new),
            large: Budget::new(LARGE),
            large_survivors: 0,
            adaptive,
        }
    }

    /// What is left of gen0's budget.
    pub fn gen0(&self) -> usize {
        let budget = &self.generations[0];
        self.adaptive.as_ref().map_or(budget.size, Adaptive::gen0).saturating_sub(budget.spent)
    }

    /// The size at which the large heap's budget is spent.
    pub fn large_heap_limit(&self) -> usize {
        self.large_survivors + self.large.size
    }

    /// Renews the budget of gen0 or gen1.
    pub fn after_young(&mut self, number: u8, survival: Survival) {
        let budget = &mut self.generations[number as usize];
        budget.renew(survival, budget.blend(budget.growth.young_budget(survival)));
    }

    /// Renews gen2's budget. If its gaps are larger than it is meant to grow, the budget is cut, to be
    /// rid of them sooner.
    pub fn after_gen2(&mut self, gen2: &Generation, survival: Survival) {
        let budget = &mut self.generations[2];
        let live = gen2.bytes as f64;
        let gaps = gen2.fragmentation(gen2.bytes) as f64;
        let mut size = budget.blend(GEN2.old_budget(survival, gen2.bytes));
        if gaps > (GEN2.factor(survival) - 1.0) * live {
            let share = live / (live + 2.0 * gaps);
            size = ((size as f64 * share) as usize).max(GEN2.least_budget);
        }
        budget.renew(survival, size);
    }

    /// Renews the large heap's budget, after gen2's. Collecting it means marking gen2, so it gets at
    /// least as much as that.
    pub fn after_large(&mut self, survival: Survival) {
        self.large.spent = survival.before.saturating_sub(self.large_survivors);
        let size = LARGE.old_budget(survival, survival.survived).max(self.generations[2].size);
        self.large.renew(survival, self.large.blend(size));
        self.large_survivors = survival.survived;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gc::generational::region::{REGION_SIZE, Region};
    use crate::object::Address;

    /// The budgets after a collection of a gen2 in which `live` bytes all survive among `gaps`.
    fn after_gen2(live: usize, gaps: usize) -> Budgets {
        let mut gen2 = Generation::default();
        gen2.regions = vec![Region::containing(Address::NULL); (live + gaps) / REGION_SIZE];
        gen2.bytes = live;
        let mut budgets = Budgets::new(Gen0::Fixed(MB));
        budgets.after_gen2(&gen2, Survival { before: live, survived: live });
        budgets
    }

    fn megabytes(bytes: usize) -> usize {
        (bytes + MB / 2) / MB
    }

    #[test]
    fn gaps_cut_the_budget_of_gen2_by_their_ratio_to_what_is_alive() {
        let budgets = [0, 70, 150].map(|gaps| megabytes(after_gen2(100 * MB, gaps * MB).generations[2].size));
        assert_eq!(budgets, [80, 80, 20]);
    }

    #[test]
    fn the_large_heap_gets_at_least_the_budget_of_gen2_as_it_is_after_any_cut() {
        let limits = [0, 150].map(|gaps| {
            let mut budgets = after_gen2(100 * MB, gaps * MB);
            budgets.after_large(Survival { before: 4 * MB, survived: 0 });
            megabytes(budgets.large_heap_limit())
        });
        assert_eq!(limits, [80, 20]);
    }

    #[test]
    fn an_early_collection_moves_a_budget_only_as_far_as_it_was_spent() {
        let budgets = [0, 25, 50, 96].map(|spent| {
            let budget = Budget { size: 100 * MB, spent: spent * MB, ..Budget::new(GEN2) };
            megabytes(budget.blend(20 * MB))
        });
        assert_eq!(budgets, [20, 80, 60, 20]);
    }
}
