//! Stopping threads wherever they are, with a signal: as the Boehm collector does on Linux.
//!
//! The signal's handler publishes its thread's registers and sleeps. The stopper sleeps twice, as on the semaphore
//! of Unity's bdwgc: until every thread has stopped, and until every thread has woken again.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;
use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize};

use super::futex;
use crate::platform::cpu::Registers;
use crate::platform::unix::faults::STOP_SIGNAL;
use crate::platform::unix::{context, signals};

thread_local! {
    /// How the signal handler finds its thread's part in a stop.
    static SERVED: Cell<Option<(*const Suspender, *const Suspendable)>> = const { Cell::new(None) };
}

/// One thread's side of a stop.
#[derive(Default)]
pub struct Suspendable {
    pthread: AtomicUsize,
    /// Tells the stopper's signal from one that somebody else sent to the process.
    is_expected: AtomicBool,
    /// On the thread's signal stack, and valid until it is resumed.
    registers: AtomicPtr<Registers>,
}

impl Suspendable {
    /// # Safety
    /// The thread stays suspended for as long as the result is used.
    pub unsafe fn registers(&self) -> &Registers {
        // SAFETY: the thread published this pointer in this stop, and is still in the handler.
        unsafe { &*self.registers.load(SeqCst) }
    }
}

#[derive(Default)]
pub struct Suspender {
    /// How many threads have yet to stop, or to go on. The stopper sleeps on it.
    awaited: AtomicU32,
    /// Counts the ends of stops. Stopped threads sleep on it.
    resumptions: AtomicU32,
    /// How many threads are stopped.
    stopped: AtomicU32,
}

impl Suspender {
    /// Runs `body`, during which the calling thread may be suspended.
    pub fn serving<R>(&self, thread: &Suspendable, body: impl FnOnce() -> R) -> R {
        /// Puts back what was there before, on a panic too.
        struct Restore(Option<(*const Suspender, *const Suspendable)>);
        impl Drop for Restore {
            fn drop(&mut self) {
                SERVED.set(self.0);
            }
        }
        // SAFETY: `pthread_self` has no preconditions.
        thread.pthread.store(unsafe { libc::pthread_self() } as usize, SeqCst);
        let _restore = Restore(SERVED.replace(Some((self, thread))));
        body()
    }

    /// # Safety
    /// Each is another thread, and is being [served](Self::serving) until it is resumed. Stops take turns.
    pub unsafe fn suspend<'a>(&self, threads: impl Iterator<Item = &'a Suspendable>) {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(|| signals::install(STOP_SIGNAL, on_signal));
        for thread in threads {
            self.awaited.fetch_add(1, SeqCst);
            self.stopped.fetch_add(1, SeqCst);
            thread.is_expected.store(true, SeqCst);
            // SAFETY: the thread is alive, by this function's contract.
            unsafe { libc::pthread_kill(thread.pthread.load(SeqCst) as libc::pthread_t, STOP_SIGNAL) };
        }
        self.sleep_until_all_arrive();
    }

    /// Does nothing if they have been resumed already.
    ///
    /// # Safety
    /// They are the threads of the latest stop, and its caller is calling this.
    pub unsafe fn resume<'a>(&self, _threads: impl Iterator<Item = &'a Suspendable>) {
        let stopped = self.stopped.swap(0, SeqCst);
        if stopped > 0 {
            self.awaited.fetch_add(stopped, SeqCst);
            self.resumptions.fetch_add(1, SeqCst);
            futex::wake_all(&self.resumptions);
            self.sleep_until_all_arrive();
        }
    }

    fn sleep_until_all_arrive(&self) {
        while let awaited @ 1.. = self.awaited.load(SeqCst) {
            futex::wait(&self.awaited, awaited);
        }
    }

    fn arrive(&self) {
        if self.awaited.fetch_sub(1, SeqCst) == 1 {
            futex::wake_all(&self.awaited);
        }
    }

    fn sleep_until_resumed(&self, thread: &Suspendable, registers: &Registers) {
        let resumptions = self.resumptions.load(SeqCst);
        thread.registers.store(ptr::from_ref(registers).cast_mut(), SeqCst);
        self.arrive();
        while self.resumptions.load(SeqCst) == resumptions {
            futex::wait(&self.resumptions, resumptions);
        }
        self.arrive();
    }
}

extern "C" fn on_signal(_: i32, _: *mut libc::siginfo_t, context: *mut c_void) {
    let Some((suspender, thread)) = SERVED.get() else { return };
    // SAFETY: `SERVED` is set only while `serving`, on this thread, borrows both. The kernel passed the context,
    // and `errno` is this thread's own.
    unsafe {
        if (*thread).is_expected.swap(false, SeqCst) {
            let errno = *libc::__errno_location();
            (*suspender).sleep_until_resumed(&*thread, &context::registers(context.cast()));
            *libc::__errno_location() = errno;
        }
    }
}
