//! Stopping the world by force, as the Boehm collector does.
//!
//! Each thread is sent a signal, whose handler publishes the thread's registers and sleeps. The
//! thread may have been anywhere, even inside `malloc` or holding a lock. So until the world
//! resumes, the stopper must not allocate, print or take a lock that another thread uses.
//!
//! The stopper sleeps twice, as on the semaphore of Unity's bdwgc: until every thread has stopped,
//! and until every thread has woken again.

use std::cell::Cell;
use std::ptr;
use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

use super::countdown::Countdown;
use crate::platform::futex;
use crate::platform::signals::{self, Handler, Interrupted, OsThread};

thread_local! {
    /// How the signal handler finds its thread's part in a stop.
    static HEEDED: Cell<Option<(*const SignalStop, *const Interruption)>> = const { Cell::new(None) };
}

/// One thread's side of a stop.
#[derive(Default)]
pub(super) struct Interruption {
    /// Tells the stopper's signal from one that somebody else sent to the process.
    is_expected: AtomicBool,
    /// On the thread's signal stack, and valid until the world resumes.
    pub registers: AtomicPtr<Interrupted>,
}

#[derive(Default)]
pub(super) struct SignalStop {
    awaited: Countdown,
    /// Counts the ends of stops. Stopped threads sleep on it.
    resumptions: AtomicU32,
    /// How many threads are stopped.
    stopped: AtomicU32,
}

impl SignalStop {
    /// Runs `body`, during which these stops may interrupt the calling thread.
    pub fn heeded_by<R>(&self, thread: &Interruption, body: impl FnOnce() -> R) -> R {
        /// Puts back what was there before, on a panic too.
        struct Restore(Option<(*const SignalStop, *const Interruption)>);
        impl Drop for Restore {
            fn drop(&mut self) {
                HEEDED.set(self.0);
            }
        }
        let _restore = Restore(HEEDED.replace(Some((self, thread))));
        body()
    }

    /// # Safety
    /// None of the threads ends before this returns.
    pub unsafe fn stop<'a>(&self, threads: impl Iterator<Item = (&'a OsThread, &'a Interruption)>) {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(signals::handle_stops::<SignalStop>);
        for (thread, interruption) in threads {
            self.awaited.expect_one();
            self.stopped.fetch_add(1, SeqCst);
            interruption.is_expected.store(true, SeqCst);
            // SAFETY: by this function's contract.
            unsafe { thread.interrupt() };
        }
        self.awaited.sleep_until_all_arrive();
    }

    /// Does nothing if no thread is stopped.
    pub fn resume(&self) {
        let stopped = self.stopped.swap(0, SeqCst);
        if stopped > 0 {
            (0..stopped).for_each(|_| self.awaited.expect_one());
            self.resumptions.fetch_add(1, SeqCst);
            futex::wake_all(&self.resumptions);
            self.awaited.sleep_until_all_arrive();
        }
    }

    fn sleep_until_resumed(&self, thread: &Interruption, registers: &Interrupted) {
        let resumptions = self.resumptions.load(SeqCst);
        thread.registers.store(ptr::from_ref(registers).cast_mut(), SeqCst);
        self.awaited.arrive();
        while self.resumptions.load(SeqCst) == resumptions {
            futex::wait(&self.resumptions, resumptions);
        }
        self.awaited.arrive();
    }
}

impl Handler for SignalStop {
    fn handle(interrupted: &mut Interrupted) -> bool {
        if let Some((stop, thread)) = HEEDED.get() {
            // SAFETY: `HEEDED` is set only while `heeded_by`, on this thread, borrows both.
            let (stop, thread) = unsafe { (&*stop, &*thread) };
            if thread.is_expected.swap(false, SeqCst) {
                stop.sleep_until_resumed(thread, interrupted);
            }
        }
        true
    }
}
