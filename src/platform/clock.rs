//! The one clock that every event is stamped with.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The time since this clock was first read. It never goes back, takes no lock and does not allocate.
#[inline]
pub fn now() -> Duration {
    START.elapsed()
}
