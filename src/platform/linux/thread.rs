//! Threads on Linux: their stacks, their sleep and their cores.

use std::mem::{self, MaybeUninit};
use std::ops::Range;
use std::ptr;
use std::time::Duration;

use crate::platform::unix::process::read_clock;
pub use crate::platform::unix::thread::spawn;

/// The addresses of the calling thread's stack. It grows down from the end.
pub fn stack_bounds() -> Range<usize> {
    let mut attributes = MaybeUninit::uninit();
    let (mut start, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the first call initialises the attributes, or the assertion stops us before their use.
    unsafe {
        let status = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
        assert_eq!(status, 0, "the system does not tell where this thread's stack is");
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    start as usize..start as usize + size
}

/// Sleeps for `duration`, however many signals arrive meanwhile.
///
/// `std::thread::sleep` starts again after a signal with the time that was left. That leaves out the time
/// spent in the handler, so a thread that a collector stops often enough would never wake.
pub fn sleep(duration: Duration) {
    let deadline = to_timespec(read_clock(libc::CLOCK_MONOTONIC).saturating_add(duration));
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

/// From now on the calling thread runs only on a processor that has nothing else to do, if the system allows.
pub fn run_only_when_idle() {
    let no_priority = libc::sched_param { sched_priority: 0 };
    // SAFETY: the call only reads its argument. 0 stands for the calling thread.
    unsafe { libc::sched_setscheduler(0, libc::SCHED_IDLE, &no_priority) };
}

pub fn current_core() -> Option<usize> {
    // SAFETY: it only reads a number.
    unsafe { libc::sched_getcpu() }.try_into().ok()
}

/// Forbids the calling thread this core for a moment, which moves it.
pub fn leave_core(core: usize) {
    if core >= libc::CPU_SETSIZE as usize {
        return;
    }
    let size = size_of::<libc::cpu_set_t>();
    // SAFETY: a set of zeroes is empty, the core's number fits in one, and each call gets a set and its size.
    unsafe {
        let mut allowed: libc::cpu_set_t = mem::zeroed();
        if libc::sched_getaffinity(0, size, &mut allowed) == 0 {
            let mut others = allowed;
            libc::CPU_CLR(core, &mut others);
            libc::sched_setaffinity(0, size, &others);
            libc::sched_setaffinity(0, size, &allowed);
        }
    }
}
