//! Signals: one that stops a thread wherever it is, and those that the CPU raises on a fault.
//!
//! Both kinds are handled on a separate stack, so that they work when the thread's own is full.

use std::ffi::c_void;
use std::mem::{self, MaybeUninit};
use std::ptr;

use super::stack::Frame;

/// The signal that the Boehm collector uses on Linux.
const STOP_SIGNAL: i32 = libc::SIGPWR;
const FAULT_SIGNALS: [i32; 4] = [libc::SIGILL, libc::SIGFPE, libc::SIGSEGV, libc::SIGBUS];
/// Room for a fault and a stop at once, each with up to 12 KB of saved registers.
const SIGNAL_STACK_SIZE: usize = 48 << 10;
/// A function that calls no other may keep values this far below its stack pointer.
const RED_ZONE: usize = 128;
/// The stack pointer is a multiple of this at every call.
const CALL_ALIGNMENT: usize = 16;

/// The registers of a thread at the instant that a signal interrupted it.
#[repr(transparent)]
pub struct Interrupted(libc::mcontext_t);

impl Interrupted {
    pub fn frame(&self) -> Frame {
        Frame { instruction: self.register(libc::REG_RIP), pointer: self.register(libc::REG_RBP) }
    }

    /// The lowest address of the stack that may be in use.
    pub fn stack_start(&self) -> usize {
        self.register(libc::REG_RSP) - RED_ZONE
    }

    /// Every word in a register. Compilers move pairs of pointers through vector registers too.
    pub fn words(&self) -> impl Iterator<Item = usize> {
        // SAFETY: the kernel saved the vector registers beside the others, for as long as those.
        let vectors = unsafe { self.0.fpregs.as_ref() }.into_iter().flat_map(|saved| &saved._xmm);
        let halves = vectors.flat_map(|vector| vector.element.chunks(2));
        let general = (libc::REG_R8..libc::REG_RSP).map(|name| self.register(name));
        general.chain(halves.map(|half| half[0] as usize | (half[1] as usize) << 32))
    }

    /// Makes the thread go on as if the interrupted instruction had called `function(argument)`. The return address
    /// is one byte into that instruction.
    ///
    /// # Safety
    /// The function takes that argument and never returns. The stack has room, and nothing in use below its pointer.
    pub unsafe fn divert_to(&mut self, function: usize, argument: usize) {
        let top = self.register(libc::REG_RSP) / CALL_ALIGNMENT * CALL_ALIGNMENT - size_of::<usize>();
        // SAFETY: the word is just below the stack pointer, and so free, by this function's contract.
        unsafe { (top as *mut usize).write(self.register(libc::REG_RIP) + 1) };
        for (name, value) in [(libc::REG_RSP, top), (libc::REG_RIP, function), (libc::REG_RDI, argument)] {
            self.0.gregs[name as usize] = value as i64;
        }
    }

    fn register(&self, name: i32) -> usize {
        self.0.gregs[name as usize] as usize
    }
}

/// What to do when a signal arrives. It runs on the interrupted thread.
pub trait Handler {
    /// Returns false if the signal is none of Mini's, and should have its default effect.
    fn handle(interrupted: &mut Interrupted) -> bool;
}

/// Has `H` handle what [`OsThread::interrupt`] sends.
pub fn handle_stops<H: Handler>() {
    install::<H>(STOP_SIGNAL);
}

/// Has `H` handle illegal instructions, failed divisions and bad memory accesses. A stop waits meanwhile,
/// because it would see the signal stack in place of the thread's own.
pub fn handle_faults<H: Handler>() {
    FAULT_SIGNALS.into_iter().for_each(install::<H>);
}

fn install<H: Handler>(signal: i32) {
    // SAFETY: all zeroes is a valid `sigaction`, and `deliver` has the type that SA_SIGINFO asks for.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = deliver::<H> as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaddset(&mut action.sa_mask, STOP_SIGNAL);
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

extern "C" fn deliver<H: Handler>(signal: i32, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a `ucontext_t` that lasts until we return, and `Interrupted` is a
    // transparent wrapper of its field. `errno` is this thread's own; the rest is signal-safe.
    unsafe {
        let registers = &raw mut (*context.cast::<libc::ucontext_t>()).uc_mcontext;
        let errno = *libc::__errno_location();
        if !H::handle(&mut *registers.cast::<Interrupted>()) {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        *libc::__errno_location() = errno;
    }
}

/// Runs `body` with the calling thread ready for signals, whatever mask it inherited.
pub fn with_signal_stack<R>(body: impl FnOnce() -> R) -> R {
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
    let mut ours = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises `ours`.
    unsafe {
        libc::sigemptyset(ours.as_mut_ptr());
        for signal in FAULT_SIGNALS.into_iter().chain([STOP_SIGNAL]) {
            libc::sigaddset(ours.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, ours.as_ptr(), ptr::null_mut());
    }
}

/// The system's name for a thread.
#[derive(Clone, Copy)]
pub struct OsThread(libc::pthread_t);

impl OsThread {
    pub fn current() -> OsThread {
        // SAFETY: `pthread_self` has no preconditions.
        OsThread(unsafe { libc::pthread_self() })
    }

    /// Makes the thread run the handler given to [`handle_stops`].
    ///
    /// # Safety
    /// The thread has not ended.
    pub unsafe fn interrupt(self) {
        // SAFETY: the thread is alive, by this function's contract.
        unsafe { libc::pthread_kill(self.0, STOP_SIGNAL) };
    }
}
