//! The decisions around each collection: whether to promote, and what to charge to the budgets.

use super::budget::Budgets;
use super::cards::CardUse;
use super::condemn;
use super::phases;
use crate::events::Reason;
use crate::gc::generational::Policy;
use crate::gc::generational::adaptive::YoungWork;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::growth::Survival;
use crate::gc::generational::map::OLDEST;
use crate::gc::generational::pause::Pause;
use crate::gc::generational::policy::{BackgroundLimits, Method, Young};
use crate::gc::generational::region::REGION_SIZE;
use crate::gc::generational::space::Space;
use crate::platform;

/// Survivors count as few if they are under this share of the least budgets.
const FEW_SURVIVORS_PERCENT: usize = 6;
/// A background collection holds up large allocations once the large heap has tripled, and has this size.
const LARGE_GROWTH: usize = 3;
const SMALL_LARGE_HEAP: usize = 30 << 20;

pub struct ClrPolicy {
    budgets: Budgets,
    /// What the last collection found on the cards.
    cards: CardUse,
}

impl ClrPolicy {
    pub fn new(budgets: Budgets) -> ClrPolicy {
        ClrPolicy { budgets, cards: CardUse::default() }
    }

    /// A few survivors keep their generation, and so have another chance to die young. That is not worth
    /// doing while the next generation, of `older_bytes`, is itself tiny.
    fn is_worth_promoting(&self, oldest: u8, survivors: usize, older_bytes: usize) -> bool {
        let mut few = 0;
        for number in 0..=oldest as usize {
            let least_budget = self.budgets.generations[number].growth.least_budget;
            few += least_budget * (number + 1) * FEW_SURVIVORS_PERCENT / 100;
        }
        survivors > few || older_bytes < few
    }

    /// Renews the budgets of the generations up to `oldest`. `promoted` is the bytes that entered each.
    fn settle_budgets(&mut self, pause: &Pause, oldest: u8, survival: [Survival; 3], promoted: [usize; 3]) {
        self.budgets.generations[0].spent += pause.allocated;
        for number in 0..=OLDEST {
            let index = number as usize;
            self.budgets.generations[index].spent += promoted[index];
            if number > oldest {
                self.budgets.generations[index].collections_since += 1;
                continue;
            }
            match number {
                OLDEST => self.budgets.after_gen2(&pause.generations[index], survival[index]),
                _ => self.budgets.after_young(number, survival[index]),
            }
            // What this very collection has promoted counts against the new budget too.
            self.budgets.generations[index].spent = promoted[index];
        }
    }
}

/// The bytes that enter each generation if the survivors move up by one.
fn promotions(survival: [Survival; 3]) -> [usize; 3] {
    [0, survival[0].survived, survival[1].survived]
}

// SAFETY: each collection marks from the roots and from every card of the older generations, and
// `Marked::finish` frees only what is unmarked, and tells the background marker of what enters gen2.
unsafe impl Policy for ClrPolicy {
    fn generation_to_condemn(&mut self, pause: &Pause, least: u8) -> u8 {
        condemn::generation_to_condemn(pause, &self.budgets, self.cards, least)
    }

    fn is_too_fragmented(&self, gen2: &Generation) -> bool {
        condemn::is_gen2_too_fragmented(gen2)
    }

    fn collect_young(&mut self, pause: &mut Pause, oldest: u8, how: Young) {
        let start = platform::now();
        let older_bytes = pause.generations[oldest as usize + 1].bytes;
        let marked = phases::mark(pause, oldest);
        let (method, promotes) = match how {
            Young::AsPolicySays => {
                let is_worth_it = self.is_worth_promoting(oldest, marked.survivors(), older_bytes);
                (Method::AsPolicySays, is_worth_it || self.cards.is_mostly_wasted())
            }
            Young::Promote => (Method::AsPolicySays, true),
            Young::Exactly(fate) if fate.in_place[oldest as usize] => (Method::Sweep, true),
            Young::Exactly(fate) => (Method::Shift, fate.promotes),
        };
        let survival = marked.survival;
        self.cards = marked.cards;
        let has_promoted = marked.finish(method, promotes);

        self.settle_budgets(
            pause,
            oldest,
            survival,
            if has_promoted { promotions(survival) } else { [0; 3] },
        );
        if let Some(adaptive) = &mut self.budgets.adaptive
            && how == Young::AsPolicySays
            && pause.reason == Reason::Allocation
        {
            let work = YoungWork { survival: [survival[0], survival[1]], cards: self.cards.cards };
            adaptive.observe(oldest, &work, platform::now() - start);
        }
    }

    /// The original's second pause leaves gen0 alone, so this neither ages it nor renews its budget.
    fn collect_gen0_to_walk(&mut self, pause: &mut Pause) {
        let marked = phases::mark(pause, 0);
        self.cards = marked.cards;
        marked.finish(Method::Compact, false);
        self.budgets.generations[0].spent += pause.allocated;
    }

    fn collect_everything(&mut self, pause: &mut Pause, how: Method) {
        let marked = phases::mark(pause, OLDEST);
        let (survival, large) = (marked.survival, marked.large);
        self.cards = marked.cards;
        marked.finish(how, true);

        let promoted = match how {
            Method::Squeeze => [0, 0, survival[0].survived + survival[1].survived],
            _ => promotions(survival),
        };
        self.settle_budgets(pause, OLDEST, survival, promoted);
        self.budgets.after_large(large);
        if let Some(adaptive) = &mut self.budgets.adaptive
            && pause.reason == Reason::Induced
        {
            adaptive.start_over();
        }
    }

    fn after_background(&mut self, gen2: &Generation, survival: Survival, large: Survival) {
        self.budgets.after_gen2(gen2, survival);
        self.budgets.after_large(large);
    }

    /// Near the heap's limit it shrinks, so that gen0 is collected before memory runs out.
    fn gen0_budget(&self, _: &[Generation; 3], space: &Space) -> usize {
        let affordable = (space.room() / 2).max(REGION_SIZE / 2);
        self.budgets.gen0().min(affordable)
    }

    fn large_heap_limit(&self) -> usize {
        self.budgets.large_heap_limit()
    }

    fn background_limits(&self, _gen2: usize, large: usize) -> BackgroundLimits {
        BackgroundLimits {
            gen2: usize::MAX,
            large: SMALL_LARGE_HEAP.max(large * LARGE_GROWTH),
            large_if_memory_is_short: self.budgets.large_heap_limit(),
        }
    }
}
