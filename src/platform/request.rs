//! The record of a request to end the process. A signal handler may write it.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicU64};
use std::thread::{self, Thread};
use std::time::Duration;

use super::clock::now;

/// The process ends this long after a request, even if tidying up is stuck. A second request does not
/// hurry it, because `timeout` sends two at once.
pub const GRACE_SECONDS: u32 = 10;

/// The signal of the first request, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);
static NANOSECONDS_AT_REQUEST: AtomicU64 = AtomicU64::new(u64::MAX);
static CATCHER: OnceLock<Thread> = OnceLock::new();

#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// Windows has no signals, and borrows their numbers.
    pub(super) signal: i32,
}

impl Request {
    /// What a shell reports for a process that this signal has ended.
    pub fn exit_status(self) -> u8 {
        128 + self.signal as u8
    }

    #[cfg_attr(windows, expect(dead_code, reason = "no write waits for its reader there"))]
    pub fn age(self) -> Duration {
        now().saturating_sub(Duration::from_nanos(NANOSECONDS_AT_REQUEST.load(SeqCst)))
    }
}

/// From now on a request unparks the calling thread.
pub fn listen() {
    CATCHER.get_or_init(thread::current);
    // The clock is set up on first use, which must not be in a handler.
    now();
}

/// Returns whether it is the first request. It takes no lock.
pub fn note(signal: i32) -> bool {
    if SIGNAL.compare_exchange(0, signal, SeqCst, SeqCst).is_err() {
        return false;
    }
    NANOSECONDS_AT_REQUEST.store(now().as_nanos() as u64, SeqCst);
    if let Some(catcher) = CATCHER.get() {
        catcher.unpark();
    }
    true
}

/// The first request that was caught.
pub fn requested() -> Option<Request> {
    let signal = SIGNAL.load(SeqCst);
    (signal != 0).then_some(Request { signal })
}
