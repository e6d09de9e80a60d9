//! The growth function: from how much of a generation survived, to how long it may be left alone.
//!
//! The more survived, the less the next collection is worth, so the longer it is put off.

use crate::gc::generational::survival::Survival;

/// The rule for one generation's *budget*: the bytes that may enter it before it is collected.
#[derive(Clone, Copy)]
pub struct Growth {
    pub least_budget: usize,
    pub most_budget: usize,
    /// The growth factor when nothing survives.
    pub least_factor: f64,
    pub most_factor: f64,
}

impl Growth {
    /// The factor rises ever more steeply with the survival rate, until it meets its ceiling.
    pub fn factor(self, survival: Survival) -> f64 {
        let rate = survival.rate();
        let divisor = 1.0 - rate * self.least_factor;
        if divisor <= 0.0 {
            return self.most_factor;
        }
        (self.least_factor * (1.0 - rate) / divisor).min(self.most_factor)
    }

    /// For gen0 and gen1: a multiple of the survivors.
    pub fn young_budget(self, survival: Survival) -> usize {
        let budget = self.factor(survival) * survival.survived as f64;
        (budget as usize).clamp(self.least_budget, self.most_budget)
    }

    /// For gen2 and the large heap: what lets `size` bytes grow by the factor.
    pub fn old_budget(self, survival: Survival, size: usize) -> usize {
        let budget = (self.factor(survival) - 1.0) * size as f64;
        (budget as usize).clamp(self.least_budget, self.most_budget)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GROWTH: Growth =
        Growth { least_budget: 250, most_budget: 6000, least_factor: 2.0, most_factor: 7.0 };

    #[test]
    fn the_factor_rises_with_the_survival_rate_up_to_its_ceiling() {
        let factors = [0, 25, 49, 50, 100].map(|survived| GROWTH.factor(Survival { before: 100, survived }));
        assert_eq!(factors, [2.0, 3.0, 7.0, 7.0, 7.0]);
    }

    #[test]
    fn a_young_budget_is_a_clamped_multiple_of_the_survivors() {
        let budgets =
            [1, 1000, 3000].map(|survived| GROWTH.young_budget(Survival { before: 4000, survived }));
        assert_eq!(budgets, [250, 3000, 6000]);
    }
}
