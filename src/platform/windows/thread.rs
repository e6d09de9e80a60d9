//! Threads on Windows: their stacks, and suspending one from outside.

use std::io;
use std::ops::Range;
use std::os::windows::io::{AsRawHandle, BorrowedHandle, OwnedHandle};
// No stop sends a signal here, so none cuts a sleep short.
pub use std::thread::{sleep, sleep as sleep_until_signal};

use windows_sys::Win32::System::Diagnostics::Debug::{CONTEXT, CONTEXT_FULL_AMD64, GetThreadContext};
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, GetCurrentThreadStackLimits, ResumeThread, SetThreadPriority, SuspendThread,
    THREAD_PRIORITY_IDLE,
};

use super::context;
use super::faults::HANDLER_STACK;
use crate::platform::cpu::Registers;

/// The end of a stack that no frame gets: the room for an overflow's handler, and the guard pages around that.
const KEPT_BACK: usize = HANDLER_STACK + (16 << 10);

/// A thread cannot be stopped, or shown, at some places in the kernel. The Boehm collector tries so often.
const MOST_ATTEMPTS: u32 = 1_000_000;

/// Runs `body` on a new thread, whose stack ends in a guard page and is freed when it returns.
pub fn spawn(stack_size: usize, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().stack_size(stack_size + KEPT_BACK).spawn(body).map(drop)
}

/// The addresses of the calling thread's stack. It grows down from the end.
pub fn stack_bounds() -> Range<usize> {
    let (mut start, mut end) = (0, 0);
    // SAFETY: the call writes only to these two.
    unsafe { GetCurrentThreadStackLimits(&mut start, &mut end) };
    start + KEPT_BACK..end
}

/// From now on the calling thread runs only on a processor that has nothing else to do.
pub fn run_only_when_idle() {
    // SAFETY: this only changes a setting of the calling thread.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_IDLE) };
}

/// Windows starts a thread on an idle core by itself.
pub fn current_core() -> Option<usize> {
    None
}

pub fn leave_core(_: usize) {}

/// What another thread needs in order to suspend this one.
pub struct Handle {
    thread: OwnedHandle,
    environment_block: usize,
}

impl Handle {
    pub fn current() -> Handle {
        // SAFETY: this is a constant that means "the calling thread", and needs no closing.
        let whoever_calls = unsafe { BorrowedHandle::borrow_raw(GetCurrentThread()) };
        let thread = whoever_calls.try_clone_to_owned().expect("a process may have millions of handles");
        Handle { thread, environment_block: context::environment_block() }
    }

    pub fn is_current(&self) -> bool {
        self.environment_block == context::environment_block()
    }

    /// # Safety
    /// It is another thread, and has not ended.
    pub unsafe fn suspend(&self) -> Registers {
        #[repr(align(16))]
        struct Aligned(CONTEXT);

        let mut saved = Aligned(CONTEXT { ContextFlags: CONTEXT_FULL_AMD64, ..CONTEXT::default() });
        let thread = self.thread.as_raw_handle();
        for _ in 0..MOST_ATTEMPTS {
            // SAFETY: by this function's contract. The first call only asks, and the second waits until it is done.
            unsafe {
                if SuspendThread(thread) == u32::MAX {
                    continue;
                }
                if GetThreadContext(thread, &mut saved.0) != 0 {
                    return context::registers(&saved.0, self.environment_block);
                }
                ResumeThread(thread);
            }
        }
        panic!("Windows would not stop a thread: {}", io::Error::last_os_error());
    }

    /// # Safety
    /// The thread has been suspended.
    pub unsafe fn resume(&self) {
        // SAFETY: by this function's contract.
        unsafe { ResumeThread(self.thread.as_raw_handle()) };
    }
}
