//! Requests to end the process: Ctrl-C, `SIGTERM`, and the `SIGHUP` of a terminal that has closed.

use std::ffi::c_void;
use std::{mem, ptr};

use super::signals;
use crate::platform::request::{self, GRACE_SECONDS};

const SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// From now on a request is only noted, and unparks the calling thread.
pub fn catch() {
    request::listen();
    // `nohup` and a shell's `&` start a process with some of these ignored, and so they stay.
    for signal in SIGNALS.into_iter().filter(|&signal| !is_ignored(signal)) {
        signals::install(signal, note);
    }
}

/// If there has been a request, ends the process by its signal. An exit status would not do: a shell
/// leaves a loop only if Ctrl-C itself has ended the command.
pub fn obey() {
    let Some(request) = request::requested() else { return };
    signals::raise_unhandled(request.signal);
    // The first process of a container is immune to its own signals.
    // SAFETY: `_exit` has no preconditions, and is safe in a handler.
    unsafe { libc::_exit(request.exit_status().into()) };
}

/// Takes no lock and leaves `errno` alone, since no call here can fail.
extern "C" fn note(signal: i32, _: *mut libc::siginfo_t, _: *mut c_void) {
    extern "C" fn run_out_of_grace(_: i32, _: *mut libc::siginfo_t, _: *mut c_void) {
        obey();
    }

    if request::note(signal) {
        signals::install(libc::SIGALRM, run_out_of_grace);
        // SAFETY: `alarm` has no preconditions.
        unsafe { libc::alarm(GRACE_SECONDS) };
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
