//! When `--gc-stress` collects. What a step then does is up to the collector.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::threads::Mutator;

pub(super) struct Stress {
    allocations: EveryNth,
    polls: EveryNth,
    steps: AtomicU64,
}

impl Stress {
    pub fn new(period: NonZeroU32) -> Stress {
        Stress { allocations: EveryNth::new(period), polls: EveryNth::new(period), steps: AtomicU64::new(0) }
    }

    /// The number of the step to take at this allocation, if it is an Nth one.
    pub fn at_allocation(&self, thread: &Mutator) -> Option<u64> {
        thread.polls_since_allocation.store(0, Relaxed);
        self.allocations.is_due().then(|| self.next_step())
    }

    /// The number of the step to take at this poll, if it is an Nth one of those that count: a thread's
    /// 1st, 2nd, 4th... since it allocated. So even when N is 1, a long loop still ends.
    pub fn at_poll(&self, thread: &Mutator) -> Option<u64> {
        let polls = thread.polls_since_allocation.load(Relaxed) + 1;
        thread.polls_since_allocation.store(polls, Relaxed);
        (polls.is_power_of_two() && self.polls.is_due()).then(|| self.next_step())
    }

    fn next_step(&self) -> u64 {
        self.steps.fetch_add(1, Relaxed)
    }
}

/// Counts occasions, on all threads together.
struct EveryNth {
    period: u64,
    count: AtomicU64,
}

impl EveryNth {
    fn new(period: NonZeroU32) -> EveryNth {
        EveryNth { period: period.get().into(), count: AtomicU64::new(0) }
    }

    /// Counts one more, and tells whether it is an Nth one.
    fn is_due(&self) -> bool {
        (self.count.fetch_add(1, Relaxed) + 1).is_multiple_of(self.period)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::{Events, ThreadRole};
    use crate::threads::World;

    /// The steps taken at allocations and at polls, by a loop that has 8 polls after each of 1,000 allocations.
    fn steps_with(period: u32) -> [usize; 2] {
        let thread = Mutator::new(&World::new(Events::new(Vec::new()), None), ThreadRole::Main);
        let stress = Stress::new(NonZeroU32::new(period).unwrap());
        let mut steps = [0, 0];
        for _ in 0..1000 {
            steps[0] += usize::from(stress.at_allocation(&thread).is_some());
            steps[1] += (0..8).filter_map(|_| stress.at_poll(&thread)).count();
        }
        steps
    }

    #[test]
    fn the_period_thins_out_polls_as_it_does_allocations() {
        assert_eq!(steps_with(1), [1000, 4000]);
        assert_eq!(steps_with(100), [10, 40]);
        assert_eq!(steps_with(1_000_000), [0, 0]);
    }
}
