//! A clock that runs only while the world is stopped.
//!
//! A thread cannot time its own stops: a signal may catch it anywhere, and a thread that waits for
//! a lock never notices one. But it can read this clock at both ends of any stretch of its life.

use std::ops::Range;
use std::sync::MutexGuard;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use super::sync::Mutex;
use crate::platform;

/// The most pauses that are remembered for timelines.
pub(super) const HISTORY_LIMIT: usize = 100_000;
const TICKING: u64 = 1 << 63;

/// Both clocks at one instant.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub now: Duration,
    pub paused: Duration,
}

pub(super) struct PauseClock {
    /// Nanoseconds paused so far. During a pause: `TICKING`, and the nanoseconds *not* paused.
    state: AtomicU64,
    history: Mutex<Vec<Range<Duration>>>,
    keeps_history: bool,
}

impl PauseClock {
    pub fn new(keeps_history: bool) -> PauseClock {
        PauseClock { state: AtomicU64::new(0), history: Mutex::default(), keeps_history }
    }

    pub fn read(&self) -> Reading {
        loop {
            let (state, now) = (self.state.load(SeqCst), platform::now());
            if state == self.state.load(SeqCst) {
                let fixed = Duration::from_nanos(state & !TICKING);
                return Reading { now, paused: if state & TICKING == 0 { fixed } else { now - fixed } };
            }
        }
    }

    /// Returns the time. Only the holder of the registry's lock starts and stops the clock.
    pub fn start(&self) -> Duration {
        let Reading { now, paused } = self.read();
        self.state.store(TICKING | (now - paused).as_nanos() as u64, SeqCst);
        now
    }

    pub fn stop(&self) -> Duration {
        let Reading { now, paused } = self.read();
        self.state.store(paused.as_nanos() as u64, SeqCst);
        now
    }

    /// Allocates, so it is called after the world has resumed.
    pub fn remember(&self, pause: Range<Duration>) {
        if self.keeps_history {
            let mut history = self.history();
            if history.len() < HISTORY_LIMIT {
                history.push(pause);
            }
        }
    }

    pub fn history(&self) -> MutexGuard<'_, Vec<Range<Duration>>> {
        self.history.lock()
    }
}
