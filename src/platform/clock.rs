//! The one clock that every event is stamped with, sleeping by it, the processor time of the process, and the time zone.

use std::ptr;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The time since this clock was first read. It never goes back, takes no lock and does not allocate.
#[inline]
pub fn now() -> Duration {
    START.elapsed()
}

/// Sleeps for `duration`, however many signals arrive meanwhile.
///
/// `std::thread::sleep` starts again after a signal with the time that was left. That leaves out the time
/// spent in the handler, so a thread that a collector stops often enough would never wake.
pub fn sleep(duration: Duration) {
    let deadline = to_timespec(read(libc::CLOCK_MONOTONIC).saturating_add(duration));
    // SAFETY: the call only reads `deadline`.
    let sleep_until_deadline = || unsafe {
        libc::clock_nanosleep(libc::CLOCK_MONOTONIC, libc::TIMER_ABSTIME, &deadline, ptr::null_mut())
    };
    while sleep_until_deadline() == libc::EINTR {}
}

/// Sleeps for `duration`, or until the thread has handled a signal.
pub fn sleep_until_signal(duration: Duration) {
    // SAFETY: the call only reads its first argument.
    unsafe { libc::nanosleep(&to_timespec(duration), ptr::null_mut()) };
}

fn to_timespec(duration: Duration) -> libc::timespec {
    libc::timespec {
        tv_sec: duration.as_secs().try_into().unwrap_or(libc::time_t::MAX),
        tv_nsec: duration.subsec_nanos().into(),
    }
}

/// The processor time that all threads of the process have used.
pub fn processor_time() -> Duration {
    read(libc::CLOCK_PROCESS_CPUTIME_ID)
}

/// How many seconds the local time was ahead of UTC, at a moment counted from 1970.
pub fn local_offset(unix_seconds: i64) -> i32 {
    // SAFETY: all zeroes is a valid `tm`. The call reads its first argument, and writes only to `local`.
    unsafe {
        let mut local: libc::tm = std::mem::zeroed();
        libc::localtime_r(&unix_seconds, &mut local);
        local.tm_gmtoff as i32
    }
}

fn read(clock: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only to `time`.
    unsafe { libc::clock_gettime(clock, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
