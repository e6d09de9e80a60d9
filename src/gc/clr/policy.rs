//! The decisions around each collection: whether to promote, and what to charge to the budgets.

use std::io;
use std::time::Duration;

use super::background::{self, Background};
use super::budget::Budgets;
use super::cards::CardUse;
use super::condemn;
use super::phases::{self, Finished};
use crate::events::Reason;
use crate::gc::generational::Policy;
use crate::gc::generational::concurrent::Concurrent;
use crate::gc::generational::map::OLDEST;
use crate::gc::generational::mark::Marker;
use crate::gc::generational::pause::Pause;
use crate::gc::generational::policy::{Fate, Limits, Method, Step, Young};
use crate::gc::generational::region::REGION_SIZE;
use crate::gc::generational::space::Space;
use crate::gc::generational::survival::{Survival, YoungWork};
use crate::platform;

/// Survivors count as few if they are under this share of the least budgets.
const FEW_SURVIVORS_PERCENT: usize = 6;
/// Unless gen2 or the large heap is bigger than this, blocking is quick enough.
const LEAST_FOR_BACKGROUND: usize = 4 << 20;
/// A background collection holds up large allocations once the large heap has tripled, and has this size.
const LARGE_GROWTH: usize = 3;
const SMALL_LARGE_HEAP: usize = 30 << 20;

pub struct ClrPolicy {
    budgets: Budgets,
    /// What the last collection found on the cards.
    cards: CardUse,
    background: Option<Background>,
    background_marker: Marker,
}

impl ClrPolicy {
    pub fn new(budgets: Budgets) -> io::Result<ClrPolicy> {
        let background_marker = Marker::new()?;
        Ok(ClrPolicy { budgets, cards: CardUse::default(), background: None, background_marker })
    }

    /// Collects the generations up to `oldest`, 0 or 1. With `None`, it chooses whether to promote.
    fn collect_up_to(
        &mut self,
        pause: &mut Pause,
        oldest: u8,
        method: Method,
        promotes: Option<bool>,
    ) -> YoungWork {
        let older_bytes = pause.generations[oldest as usize + 1].bytes;
        let marked = phases::mark(pause, oldest);
        let promotes = promotes.unwrap_or_else(|| {
            self.is_worth_promoting(oldest, marked.survivors(), older_bytes) || self.cards.is_mostly_wasted()
        });
        let survival = marked.survival;
        self.cards = marked.cards;
        let Finished { has_promoted, new_in_gen2 } = marked.finish(method, promotes);
        if pause.map.is_marking() {
            // SAFETY: these runs have just been filled with survivors, or swept.
            unsafe { background::tell_marker(pause, &mut self.background_marker, new_in_gen2) };
        }
        let promoted = if has_promoted { promotions(survival) } else { [0; 3] };
        self.settle_budgets(pause, oldest, survival, promoted);
        YoungWork { survival: [survival[0], survival[1]], cards: self.cards.cards }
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

// SAFETY: each collection marks from the roots and from every card of the older generations, and frees only
// what is unmarked. The background marker is told of what enters gen2.
unsafe impl Policy for ClrPolicy {
    fn generation_to_condemn(&mut self, pause: &Pause, least: u8) -> u8 {
        if self.background.is_none() && pause.space.large.bytes >= self.budgets.large_heap_limit() {
            return OLDEST;
        }
        condemn::generation_to_condemn(pause, &self.budgets, self.cards, least)
    }

    fn collect_young(&mut self, pause: &mut Pause, oldest: u8, how: Young) {
        let start = platform::now();
        let (method, promotes) = match how {
            Young::AsPolicySays => (Method::AsPolicySays, None),
            Young::Exactly(Fate::Moved) => (Method::Shift, Some(false)),
            Young::Exactly(Fate::MovedAndPromoted) => (Method::Shift, Some(true)),
            Young::Exactly(Fate::PromotedInPlace | Fate::PromotedUntraced) => (Method::Sweep, Some(true)),
        };
        let work = self.collect_up_to(pause, oldest, method, promotes);
        if let Some(adaptive) = &mut self.budgets.adaptive
            && how == Young::AsPolicySays
            && pause.reason == Reason::Allocation
        {
            adaptive.observe(oldest, &work, platform::now() - start);
        }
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

    /// A background collection cannot compact.
    fn prefers_background(&self, pause: &Pause) -> bool {
        let gen2 = &pause.generations[OLDEST as usize];
        gen2.bytes.max(pause.space.large.bytes) > LEAST_FOR_BACKGROUND
            && !condemn::is_gen2_too_fragmented(gen2)
    }

    fn begin_background(&mut self, pause: &mut Pause, _: Method) {
        self.collect_up_to(pause, 1, Method::AsPolicySays, Some(true));
        self.background = Some(Background::begin(pause, &mut self.background_marker));
    }

    fn next_step(&self) -> Option<Step> {
        let is_ready_to_pause = self.background.as_ref()?.is_ready_to_pause();
        Some(if is_ready_to_pause { Step::Pause { not_before: Duration::ZERO } } else { Step::Concurrent })
    }

    fn work_in_background(&mut self, heap: &mut Concurrent) {
        let Some(background) = &mut self.background else { return };
        let Some(survival) = background.step(heap, &mut self.background_marker) else { return };
        let large = Survival { before: background.large_before, survived: heap.space().large.bytes };
        self.budgets.after_gen2(&heap.generations[OLDEST as usize], survival);
        self.budgets.after_large(large);
        self.background = None;
    }

    fn pause_in_background(&mut self, pause: &mut Pause) {
        let Some(background) = &mut self.background else { return };
        // The original's second pause leaves gen0 alone, so this neither ages it nor renews its budget.
        let marked = phases::mark(pause, 0);
        self.cards = marked.cards;
        marked.finish(Method::Compact, false);
        self.budgets.generations[0].spent += pause.allocated;
        pause.regroup_finalizable(0);
        background.end_mark(pause, &mut self.background_marker);
    }

    fn abandon_background(&mut self, pause: &mut Pause) {
        if let Some(background) = self.background.take() {
            background.abandon(pause, &mut self.background_marker);
        }
    }

    /// Near the heap's limit it shrinks, so that gen0 is collected before memory runs out.
    fn gen0_budget(&self, space: &Space) -> usize {
        let affordable = (space.room() / 2).max(REGION_SIZE / 2);
        self.budgets.gen0().min(affordable)
    }

    fn limits(&self) -> Limits {
        let budget = self.budgets.large_heap_limit();
        match &self.background {
            None => Limits { large: budget, ..Limits::NONE },
            Some(background) => Limits {
                large: SMALL_LARGE_HEAP.max(background.large_before * LARGE_GROWTH),
                large_if_memory_is_short: budget,
                ..Limits::NONE
            },
        }
    }
}
