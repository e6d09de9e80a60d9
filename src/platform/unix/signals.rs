//! Installing a signal's handler, so that it cannot hide its thread's stack from a collector.
//!
//! A handler may run on a separate *signal stack*, which lets it work when the thread's own is full. A collector that
//! stopped the thread there would scan the wrong stack. On Linux a stop is a signal too, and waits for the handler to
//! return. Nothing makes macOS wait, so there only a handler that never returns uses the signal stack.

use std::ffi::c_void;
use std::{mem, ptr};

const DO_STOPS_WAIT: bool = cfg!(target_os = "linux");

pub type Handler = extern "C" fn(i32, *mut libc::siginfo_t, *mut c_void);

/// Every other signal waits while `handler` runs.
pub fn install(signal: i32, handler: Handler) {
    let is_fatal = matches!(signal, libc::SIGSEGV | libc::SIGBUS);
    let stack = if DO_STOPS_WAIT || is_fatal { libc::SA_ONSTACK } else { 0 };
    // SAFETY: all zeroes is a valid `sigaction`, and `handler` has the type that SA_SIGINFO asks for.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | stack;
        libc::sigfillset(&mut action.sa_mask);
        // An overflow in the handler of a trap must still be reported.
        libc::sigdelset(&mut action.sa_mask, libc::SIGSEGV);
        libc::sigdelset(&mut action.sa_mask, libc::SIGBUS);
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

/// Lets the calling thread get these signals.
pub fn unblock(signals: &[i32]) {
    // SAFETY: all zeroes is an empty set of signals, and the calls are given only that set.
    unsafe {
        let mut set: libc::sigset_t = mem::zeroed();
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
    }
}

/// Has the signal do what it would without a handler, which is to end the process.
pub fn raise_unhandled(signal: i32) {
    // SAFETY: the default action needs no handler.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
    unblock(&[signal]);
    // SAFETY: `raise` has no preconditions.
    unsafe { libc::raise(signal) };
}
