//! The choice of what each pause does, and of how long it may take.

use super::background::Background;
use super::budget::Budgets;
use super::full;
use super::orders::{Orders, Outcome};
use super::time_box::Timekeeper;
use super::young;
use crate::events::Reason;
use crate::gc::generational::Policy;
use crate::gc::generational::concurrent::{Concurrent, Effort};
use crate::gc::generational::map::OLDEST;
use crate::gc::generational::pause::Pause;
use crate::gc::generational::policy::{Fate, Limits, Method, Step, Young};
use crate::gc::generational::region::REGION_SIZE;
use crate::gc::generational::space::Space;
use crate::platform;

/// A heap with no more small objects than the first, and no more large ones than the second, is collected whole
/// in about the time that it takes to hand the work to another thread.
const QUICK_TO_COLLECT: (usize, usize) = (1 << 20, 4 << 20);

pub struct FastPolicy {
    budgets: Budgets,
    timekeeper: Timekeeper,
    background: Option<Background>,
}

impl FastPolicy {
    pub fn new(budgets: Budgets, timekeeper: Timekeeper) -> FastPolicy {
        FastPolicy { budgets, timekeeper, background: None }
    }

    /// The orders for an ordinary collection of the generations up to `oldest`.
    fn orders(&self, pause: &Pause, oldest: u8) -> Orders {
        let is_gen1_clear = oldest == 1 || pause.generations[1].regions.is_empty();
        Orders {
            oldest,
            tenures: self.budgets.is_tenuring() && is_gen1_clear,
            few: (oldest == 0).then(|| self.budgets.few_survivors()),
            ..Orders::default()
        }
    }

    fn run(&mut self, pause: &mut Pause, mut orders: Orders) {
        let oldest = orders.oldest;
        let is_ordinary = pause.reason == Reason::Allocation && orders.batch.is_none();
        let is_nursery_full = pause.allocated >= self.budgets.nursery.bytes() / 2;
        let defragmentation = self.background.as_mut().and_then(Background::defragmentation);
        orders.has_batches = defragmentation.as_ref().is_some_and(|it| it.is_ranked());
        let time = match pause.reason {
            _ if orders.fate == Some(Fate::PromotedUntraced) => self.timekeeper.for_step(Effort::Least),
            // A program that asks for a collection expects the dead to be found.
            Reason::Induced | Reason::Stress => self.timekeeper.unlimited(),
            _ => self.timekeeper.for_pause(),
        };
        let skips = is_ordinary && defragmentation.is_none() && self.budgets.take_skip();
        let outcome = if skips { young::skip(pause, &time) } else { young::collect(pause, orders, &time) };

        if let Some(defragmentation) = defragmentation {
            defragmentation.after_young(pause.map, &outcome);
        }
        self.budgets.after_young(oldest, &outcome);
        if is_ordinary && is_nursery_full && !skips {
            self.budgets.adapt(&outcome, time.elapsed(), &pause.generations[1]);
        }
    }
}

// SAFETY: a young collection frees only what it has not reached from the roots, the cards and a batch's slots,
// after tracing them all. A background collection keeps its snapshot, and frees nothing that is newer. A full
// collection frees only what its mark did not reach.
unsafe impl Policy for FastPolicy {
    fn generation_to_condemn(&mut self, pause: &Pause, least: u8) -> u8 {
        let [_, gen1, gen2] = &*pause.generations;
        // An induced collection of gen2 would block, so that is done only if it was asked for.
        let may_choose_gen2 = self.background.is_none() && pause.reason != Reason::Induced;
        if may_choose_gen2 && self.budgets.is_gen2_due(gen2) {
            return OLDEST;
        }
        least.max(self.budgets.is_gen1_due(gen1).into())
    }

    fn collect_young(&mut self, pause: &mut Pause, oldest: u8, how: Young) {
        let orders = match how {
            Young::Exactly(fate) => Orders { oldest, fate: Some(fate), ..Orders::default() },
            // A program that asks for a collection expects the survivors to be one generation older after it.
            Young::AsPolicySays if pause.reason == Reason::Induced => Orders { oldest, ..Orders::default() },
            Young::AsPolicySays => self.orders(pause, oldest),
        };
        self.run(pause, orders);
    }

    fn collect_everything(&mut self, pause: &mut Pause, how: Method) {
        let [gen2, large] = full::collect(pause, how, &self.timekeeper.unlimited());
        if pause.reason == Reason::Induced {
            self.budgets.start_over();
        }
        self.budgets.after_young(1, &Outcome::default());
        self.budgets.after_gen2(gen2, large, pause.space);
    }

    fn prefers_background(&self, pause: &Pause) -> bool {
        let (small, large) = QUICK_TO_COLLECT;
        pause.space.survivor_bytes > small || pause.space.large.bytes > large
    }

    fn begin_background(&mut self, pause: &mut Pause, how: Method) {
        self.run(pause, Orders { oldest: 1, tenures: true, ..Orders::default() });
        self.background = Some(Background::begin(pause, how));
    }

    fn next_step(&self) -> Option<Step> {
        self.background.as_ref().map(|background| background.next_step(self.timekeeper.goal))
    }

    fn work_in_background(&mut self, heap: &mut Concurrent) {
        self.background = self.background.take().and_then(|it| it.work(heap, &mut self.timekeeper));
    }

    /// Any pause takes the nursery from the threads, so each begins with a young collection.
    fn pause_in_background(&mut self, pause: &mut Pause) {
        let defragmentation = self.background.as_mut().and_then(Background::defragmentation);
        let batch = defragmentation.filter(|it| it.is_ranked()).and_then(|it| it.take_batch(pause));
        let oldest = u8::from(batch.is_some() || self.budgets.is_gen1_due(&pause.generations[1]));
        self.run(pause, Orders { batch, ..self.orders(pause, oldest) });
        pause.regroup_finalizable(oldest);

        let Some(mut background) = self.background.take() else { return };
        self.background = match background.defragmentation() {
            None => Some(background.try_to_end_mark(pause, &mut self.timekeeper, &mut self.budgets)),
            Some(defragmentation) if defragmentation.is_finished() => None,
            Some(defragmentation) => {
                if !defragmentation.is_ranked() {
                    defragmentation.rank(pause);
                }
                defragmentation.last_pause = platform::now();
                Some(background)
            }
        };
    }

    fn abandon_background(&mut self, pause: &mut Pause) {
        if let Some(background) = self.background.take() {
            background.abandon(pause);
        }
    }

    /// Near the heap's limit the nursery shrinks, so that there is still room to copy its survivors.
    fn gen0_budget(&self, space: &Space) -> usize {
        let affordable = (space.room() / 3).max(REGION_SIZE / 2);
        self.budgets.nursery.bytes().min(affordable)
    }

    fn limits(&self) -> Limits {
        match &self.background {
            None => Limits { large: self.budgets.large_heap_limit, ..Limits::NONE },
            Some(background) => {
                Limits { help_from: background.allowed() + self.budgets.nursery.bytes(), ..Limits::NONE }
            }
        }
    }
}
