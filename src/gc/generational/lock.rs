//! The lock that a refill takes: CoreCLR's `more_space_lock`.
//!
//! It is held for a few instructions, so a waiter spins, then yields, and only rarely sleeps.
//! Waiting is a safe point, so it never holds up a collection.

use std::time::Duration;
use std::{hint, thread};

use crate::events::Activity;
use crate::gc::flag_lock::FlagLock;
pub use crate::gc::flag_lock::Guard;
use crate::platform;
use crate::threads::Mutator;

const SPINS_PER_ROUND: usize = 1024;
const ROUNDS_PER_SLEEP: usize = 32;
const SLEEP: Duration = Duration::from_millis(5);

/// Aligned so that the flag shares its cache line with the start of what it guards, and no more.
#[repr(C, align(64))]
pub struct SpinLock<T>(FlagLock<T>);

impl<T> SpinLock<T> {
    pub fn new(guarded: T) -> SpinLock<T> {
        SpinLock(FlagLock::new(guarded))
    }

    /// This is a safe point. Only a wait is timed.
    #[inline]
    pub fn lock(&self, thread: &Mutator) -> Guard<'_, T> {
        self.0.try_lock().unwrap_or_else(|| thread.during(Activity::LockWait, || self.wait(thread)))
    }

    #[cold]
    fn wait(&self, thread: &Mutator) -> Guard<'_, T> {
        let spins = if platform::processor_count() > 1 { SPINS_PER_ROUND } else { 1 };
        let mut round = 0;
        loop {
            round += 1;
            for _ in 0..spins {
                thread.safe_point();
                if !self.0.is_taken()
                    && let Some(guard) = self.0.try_lock()
                {
                    return guard;
                }
                hint::spin_loop();
            }
            let is_time_to_sleep = round % ROUNDS_PER_SLEEP == 0;
            thread.in_native_mode(|| {
                if is_time_to_sleep { platform::sleep(SLEEP) } else { thread::yield_now() }
            });
        }
    }
}
