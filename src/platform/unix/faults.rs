//! The signals that the CPU raises on a fault.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use super::{context, signals};
use crate::platform::fault_handler::FaultHandler;

const FAULT_SIGNALS: [i32; 4] = [libc::SIGILL, libc::SIGFPE, libc::SIGSEGV, libc::SIGBUS];
/// The signal that the Boehm collector stops threads with.
#[cfg(target_os = "linux")]
pub const STOP_SIGNAL: i32 = libc::SIGPWR;
/// Room for a fault and a stop at once, each with up to 12 KB of saved registers. macOS wants 32 KB at least.
const SIGNAL_STACK_SIZE: usize = 48 << 10;

/// Has `H` handle the faults of every thread.
pub fn handle_with<H: FaultHandler>() {
    for signal in FAULT_SIGNALS {
        signals::install(signal, deliver::<H>);
    }
}

extern "C" fn deliver<H: FaultHandler>(signal: i32, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: this is the context that the kernel passed, and `H` vouches for its diversion.
    unsafe {
        match H::handle(&context::registers(context.cast())) {
            Some(diversion) => context::divert(context.cast(), diversion),
            None => signals::raise_unhandled(signal),
        }
    }
}

/// Runs `body` with the calling thread ready for faults, even if its stack is full, and whatever mask it inherited.
pub fn with_room_to_handle<R>(body: impl FnOnce() -> R) -> R {
    struct Restore(libc::stack_t);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: puts back the stack that the kernel reported as the previous one.
            unsafe { libc::sigaltstack(&self.0, ptr::null_mut()) };
        }
    }

    // Taken from the top of the thread's own stack, so it needs no allocation that could fail.
    let mut memory = MaybeUninit::<[u8; SIGNAL_STACK_SIZE]>::uninit();
    let stack = libc::stack_t { ss_sp: memory.as_mut_ptr().cast(), ss_flags: 0, ss_size: SIGNAL_STACK_SIZE };
    let mut previous = Restore(stack);
    // SAFETY: `previous` is dropped before `memory`.
    unsafe { libc::sigaltstack(&stack, &mut previous.0) };
    unblock();
    body()
}

/// Lets the calling thread get Mini's signals. A handler that will never return calls this too.
pub fn unblock() {
    signals::unblock(&FAULT_SIGNALS);
    #[cfg(target_os = "linux")]
    signals::unblock(&[STOP_SIGNAL]);
}
