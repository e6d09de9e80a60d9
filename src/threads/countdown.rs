//! How the thread that stops the world waits for the others.

use std::sync::atomic::Ordering::SeqCst;

use super::sync::{AtomicU32, futex, processor_count};

/// About as long as it takes to fall asleep and be woken again.
const SPINS: u32 = 400;
/// Set in the count once the waiter sleeps, so that the last arrival calls the kernel only then.
const ASLEEP: u32 = 1 << 31;

/// A count of threads that have yet to stop.
#[derive(Default)]
pub(super) struct Countdown(AtomicU32);

impl Countdown {
    pub fn expect_one(&self) {
        self.0.fetch_add(1, SeqCst);
    }

    pub fn arrive(&self) {
        if self.0.fetch_sub(1, SeqCst) == ASLEEP | 1 {
            futex::wake_all(&self.0);
        }
    }

    /// Spins for a moment, and then sleeps.
    pub fn wait_for_all(&self) {
        for _ in 0..SPINS {
            match self.0.load(SeqCst) as usize {
                0 => return,
                // Some of them need this processor in order to get anywhere.
                awaited if awaited >= processor_count() => break,
                _ => std::hint::spin_loop(),
            }
        }
        self.sleep_until_all_arrive();
    }

    fn sleep_until_all_arrive(&self) {
        if self.0.load(SeqCst) == 0 {
            return;
        }
        loop {
            match self.0.fetch_or(ASLEEP, SeqCst) | ASLEEP {
                ASLEEP => return self.0.store(0, SeqCst),
                count => futex::wait(&self.0, count),
            }
        }
    }
}
