//! A count that only grows, and that threads can wait for.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Condvar, PoisonError};
use std::time::Duration;

use super::sync::Mutex;

const NOBODY_WAITS: u64 = u64::MAX;

/// Adding takes no lock and makes no system call, unless it ends somebody's wait.
pub(super) struct Progress {
    count: AtomicU64,
    /// The least count that a thread waits for. A waiter writes this and then reads the count, and an adder
    /// does the opposite, so at least one of them sees the other.
    awaited: AtomicU64,
    gate: Mutex<()>,
    reached: Condvar,
}

impl Default for Progress {
    fn default() -> Progress {
        Progress {
            count: AtomicU64::new(0),
            awaited: AtomicU64::new(NOBODY_WAITS),
            gate: Mutex::default(),
            reached: Condvar::new(),
        }
    }
}

impl Progress {
    pub fn count(&self) -> u64 {
        self.count.load(SeqCst)
    }

    pub fn add(&self, amount: u64) {
        let count = self.count.fetch_add(amount, SeqCst) + amount;
        if count >= self.awaited.load(SeqCst) {
            let _gate = self.gate.lock();
            self.awaited.store(NOBODY_WAITS, SeqCst);
            self.reached.notify_all();
        }
    }

    /// Sleeps until the count is at least `target`, or `patience` is over.
    pub fn wait_for(&self, target: u64, patience: Duration) {
        let is_short = |_: &mut ()| {
            self.awaited.fetch_min(target, SeqCst);
            self.count() < target
        };
        let waited = self.reached.wait_timeout_while(self.gate.lock(), patience, is_short);
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }
}
