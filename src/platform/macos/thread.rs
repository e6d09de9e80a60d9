//! Threads on macOS: their stacks, and suspending one from outside.

use std::mem;
use std::ops::Range;
// No stop sends a signal here, so none cuts a sleep short.
pub use std::thread::{sleep, sleep as sleep_until_signal};

use mach2::kern_return::{KERN_ABORTED, KERN_SUCCESS, kern_return_t};
use mach2::thread_act::{thread_get_state, thread_resume, thread_suspend};

use crate::platform::cpu::Registers;
use crate::platform::unix::context::registers_from;
pub use crate::platform::unix::thread::spawn;

// The two sets of registers, from <mach/arm/thread_status.h>.
const ARM_THREAD_STATE64: i32 = 6;
const ARM_NEON_STATE64: i32 = 17;

/// The addresses of the calling thread's stack. It grows down from the end.
pub fn stack_bounds() -> Range<usize> {
    // SAFETY: both calls only read from the calling thread's own record.
    let (end, size) = unsafe {
        let thread = libc::pthread_self();
        (libc::pthread_get_stackaddr_np(thread) as usize, libc::pthread_get_stacksize_np(thread))
    };
    end - size..end
}

/// From now on the calling thread yields to all others.
pub fn run_only_when_idle() {
    // SAFETY: this only changes a setting of the calling thread.
    unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_BACKGROUND, 0) };
}

/// A thread has no say in which core it runs on.
pub fn current_core() -> Option<usize> {
    None
}

pub fn leave_core(_: usize) {}

/// The kernel's name for a thread: its Mach port.
#[derive(PartialEq)]
pub struct Handle(libc::mach_port_t);

impl Handle {
    pub fn current() -> Handle {
        // SAFETY: this only reads from the calling thread's own record. It takes no right that must be given back.
        Handle(unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) })
    }

    pub fn is_current(&self) -> bool {
        *self == Handle::current()
    }

    /// # Safety
    /// It is another thread, and has not ended.
    pub unsafe fn suspend(&self) -> Registers {
        // SAFETY: by this function's contract. Each set of registers is read into its own structure.
        unsafe {
            until_not_aborted(|| thread_suspend(self.0));
            registers_from(&self.state(ARM_THREAD_STATE64), &self.state(ARM_NEON_STATE64))
        }
    }

    /// # Safety
    /// The thread has been suspended.
    pub unsafe fn resume(&self) {
        // SAFETY: by this function's contract.
        until_not_aborted(|| unsafe { thread_resume(self.0) });
    }

    /// # Safety
    /// `State` is the structure of integers that the kernel has for this set.
    unsafe fn state<State>(&self, set: i32) -> State {
        // SAFETY: all zeroes is a value of such a structure, and the call is told its size.
        unsafe {
            let mut state: State = mem::zeroed();
            until_not_aborted(|| {
                let mut words = (size_of::<State>() / size_of::<u32>()) as u32;
                thread_get_state(self.0, set, (&raw mut state).cast(), &mut words)
            });
            state
        }
    }
}

/// A signal to the caller may abort a call that has to wait.
fn until_not_aborted(mut call: impl FnMut() -> kern_return_t) {
    loop {
        match call() {
            KERN_ABORTED => {}
            status => return assert_eq!(status, KERN_SUCCESS, "macOS would not stop or resume a thread"),
        }
    }
}
