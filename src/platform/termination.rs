//! Requests to end the process: Ctrl-C, `SIGTERM`, and the `SIGHUP` of a terminal that has closed.
//!
//! Such a signal ends a process at once, unless it is caught. [`catch`] buys the time to save output
//! and tidy up, and [`obey`] then lets the signal have its way.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicU64};
use std::thread::{self, Thread};
use std::time::Duration;
use std::{mem, ptr};

use super::clock::now;

const SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
/// The process ends this long after a request, even if tidying up is stuck. A second request does not
/// hurry it, because `timeout` sends two at once.
const GRACE_SECONDS: u32 = 10;

/// The signal of the first request, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);
static NANOSECONDS_AT_REQUEST: AtomicU64 = AtomicU64::new(u64::MAX);
static CATCHER: OnceLock<Thread> = OnceLock::new();

#[derive(Clone, Copy, Debug)]
pub struct Request {
    signal: i32,
}

impl Request {
    /// What a shell reports for a process that this signal has ended.
    pub fn exit_status(self) -> u8 {
        128 + self.signal as u8
    }

    pub fn age(self) -> Duration {
        now().saturating_sub(Duration::from_nanos(NANOSECONDS_AT_REQUEST.load(SeqCst)))
    }
}

/// From now on a request is only noted, and unparks the calling thread.
pub fn catch() {
    CATCHER.get_or_init(thread::current);
    // The clock is set up on first use, which must not be in a handler.
    now();
    // `nohup` and a shell's `&` start a process with some of these ignored, and so they stay.
    for signal in SIGNALS.into_iter().filter(|&signal| !is_ignored(signal)) {
        install(signal, note);
    }
}

/// The first request since [`catch`].
pub fn requested() -> Option<Request> {
    let signal = SIGNAL.load(SeqCst);
    (signal != 0).then_some(Request { signal })
}

/// If there has been a request, ends the process by its signal. An exit status would not do: a shell
/// leaves a loop only if Ctrl-C itself has ended the command.
pub fn obey() {
    let Some(request) = requested() else { return };
    // SAFETY: all zeroes is an empty set of signals, and every call here is safe in a handler.
    unsafe {
        let mut signals: libc::sigset_t = mem::zeroed();
        libc::sigaddset(&mut signals, request.signal);
        libc::signal(request.signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals, ptr::null_mut());
        libc::raise(request.signal);
        // The first process of a container is immune to its own signals.
        libc::_exit(request.exit_status().into());
    }
}

/// Takes no lock and leaves `errno` alone, since no call here can fail.
extern "C" fn note(signal: i32) {
    extern "C" fn run_out_of_grace(_: i32) {
        obey();
    }

    if SIGNAL.compare_exchange(0, signal, SeqCst, SeqCst).is_err() {
        return;
    }
    NANOSECONDS_AT_REQUEST.store(now().as_nanos() as u64, SeqCst);
    install(libc::SIGALRM, run_out_of_grace);
    // SAFETY: `alarm` has no preconditions.
    unsafe { libc::alarm(GRACE_SECONDS) };
    if let Some(catcher) = CATCHER.get() {
        catcher.unpark();
    }
}

fn install(signal: i32, handler: extern "C" fn(i32)) {
    // SAFETY: all zeroes is a valid `sigaction`, and `handler` has the type that its flags ask for.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
        // A collector that stopped the thread inside the handler would scan the wrong stack.
        libc::sigfillset(&mut action.sa_mask);
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and the call only writes to it.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
