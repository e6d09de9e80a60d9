//! Choosing the generation to collect, by the rules of CoreCLR's `generation_to_condemn`.

use std::time::Duration;

use super::adaptive::Adaptive;
use super::budget::Budgets;
use super::cards::CardUse;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::OLDEST;
use crate::gc::generational::pause::Pause;
use crate::platform;

/// The gaps from which a generation counts as fragmented. They must pass both limits.
#[derive(Clone, Copy)]
pub struct GapLimits {
    bytes: usize,
    share: f64,
}

/// When compacting is worth its cost, by the oldest generation that is condemned.
pub const WORTH_COMPACTING: [GapLimits; 3] = [
    GapLimits { bytes: 40_000, share: 0.5 },
    GapLimits { bytes: 80_000, share: 0.5 },
    GapLimits { bytes: 200_000, share: 0.25 },
];

// When gaps that cannot be filled are in themselves a reason to collect gen1, or to block for gen2.
const GEN1_WASTED: GapLimits = GapLimits { bytes: 80_000, share: 0.75 };
const GEN2_WASTED: GapLimits = GapLimits { bytes: 200_000, share: 0.5 };
/// Above this share of gaps gen2 blocks, even if they could be filled.
const GEN2_MOSTLY_GAPS: GapLimits = GapLimits { bytes: 0, share: 0.65 };

/// Gen1 and gen2 are also collected once both this long and this many collections have gone by.
const OVERDUE: [(u8, Duration, u64); 2] =
    [(1, Duration::from_secs(10), 10), (2, Duration::from_secs(100), 100)];
/// When memory is short, gen2 is collected once this share of its budget is spent.
const EARLY_GEN2: f64 = 0.1;

impl GapLimits {
    pub fn are_passed(self, gaps: usize, size: usize) -> bool {
        gaps > self.bytes && gaps as f64 > size as f64 * self.share
    }
}

/// `least`, or an older generation that has a reason to be collected. `cards` is from the last collection.
pub fn generation_to_condemn(pause: &Pause, budgets: &Budgets, cards: CardUse, least: u8) -> u8 {
    let is_spent = |number: u8| budgets.generations[number as usize].is_spent();
    let mut oldest = least;
    for (number, time, collections) in OVERDUE {
        let budget = &budgets.generations[number as usize];
        if budget.collections_since > collections && platform::now() - budget.last_collected > time {
            oldest = oldest.max(number);
        }
    }
    let gen1 = &pause.generations[1];
    let is_gen1_due = is_spent(1)
        || cards.is_mostly_wasted()
        || GEN1_WASTED.are_passed(unusable_gaps(gen1), gen1.size())
        || budgets.adaptive.as_ref().is_some_and(Adaptive::is_gen1_due);
    if is_gen1_due {
        oldest = oldest.max(1);
    }
    // Gen2 is considered only when gen1 is being collected anyway.
    let is_gen2_due = is_spent(OLDEST)
        || (pause.space.is_nearly_full() && budgets.generations[2].share_spent() > EARLY_GEN2);
    if oldest == 1 && is_gen2_due { OLDEST } else { oldest }
}

pub fn is_gen2_too_fragmented(gen2: &Generation) -> bool {
    GEN2_MOSTLY_GAPS.are_passed(gen2.fragmentation(gen2.bytes), gen2.size())
        || GEN2_WASTED.are_passed(unusable_gaps(gen2), gen2.size())
}

/// The gaps that promotion is not expected to fill: those too small for the free list, and as much of
/// the free list as its record so far suggests.
fn unusable_gaps(generation: &Generation) -> usize {
    let slivers = generation.fragmentation(generation.bytes).saturating_sub(generation.hole_bytes);
    let efficiency = generation.filled_bytes as f64 / (generation.filled_bytes + slivers).max(1) as f64;
    slivers + (generation.hole_bytes as f64 * (1.0 - efficiency)) as usize
}
