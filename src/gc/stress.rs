//! When `--gc-stress` collects. What a step then does is up to the collector.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::threads::Mutator;

pub(super) struct Stress {
    period: u64,
    allocations: AtomicU64,
    steps: AtomicU64,
}

impl Stress {
    pub fn new(period: NonZeroU32) -> Stress {
        Stress { period: period.get().into(), allocations: AtomicU64::new(0), steps: AtomicU64::new(0) }
    }

    /// The number of the step to take at this allocation, if it is an Nth one.
    pub fn at_allocation(&self, thread: &Mutator) -> Option<u64> {
        thread.polls_since_allocation.store(0, Relaxed);
        (self.allocations.fetch_add(1, Relaxed) + 1).is_multiple_of(self.period).then(|| self.next_step())
    }

    /// The number of the step to take at this poll, if it is the thread's 1st, 2nd, 4th... since it
    /// allocated. So every loop is interrupted, but a long one still ends.
    pub fn at_poll(&self, thread: &Mutator) -> Option<u64> {
        let polls = thread.polls_since_allocation.load(Relaxed) + 1;
        thread.polls_since_allocation.store(polls, Relaxed);
        polls.is_power_of_two().then(|| self.next_step())
    }

    fn next_step(&self) -> u64 {
        self.steps.fetch_add(1, Relaxed)
    }
}
