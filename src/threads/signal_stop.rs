//! Stopping the world by force, as the Boehm collector does.
//!
//! Each thread is sent a signal, whose handler publishes the thread's registers and sleeps. The
//! thread may have been anywhere, even inside `malloc` or holding a lock. So until the world
//! resumes, the stopper must not allocate, print or take a lock that another thread uses.

use std::ptr;
use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

use super::countdown::Countdown;
use super::world::Attached;
use super::{Mutator, World};
use crate::platform::futex;
use crate::platform::signals::{self, Handler, Interrupted};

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
    threads_in_handler: AtomicU32,
}

impl SignalStop {
    pub fn stop<'a>(&self, threads: impl Iterator<Item = &'a Attached>) {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(signals::handle_stops::<SignalStop>);
        for thread in threads {
            self.awaited.expect_one();
            thread.mutator().interruption.is_expected.store(true, SeqCst);
            // SAFETY: a thread leaves the registry before it ends, and the registry is locked.
            unsafe { thread.os_thread.interrupt() };
        }
        self.awaited.wait_for_all();
    }

    pub fn resume(&self) {
        self.resumptions.fetch_add(1, SeqCst);
        if self.threads_in_handler.load(SeqCst) > 0 {
            futex::wake_all(&self.resumptions);
        }
    }

    fn sleep_until_resumed(&self, thread: &Mutator, registers: &Interrupted) {
        let resumptions = self.resumptions.load(SeqCst);
        self.threads_in_handler.fetch_add(1, SeqCst);
        thread.interruption.registers.store(ptr::from_ref(registers).cast_mut(), SeqCst);
        self.awaited.arrive();
        while self.resumptions.load(SeqCst) == resumptions {
            futex::wait(&self.resumptions, resumptions);
        }
        self.threads_in_handler.fetch_sub(1, SeqCst);
    }
}

impl Handler for SignalStop {
    fn handle(interrupted: &Interrupted) -> bool {
        Mutator::with_current(|thread| {
            if thread.interruption.is_expected.swap(false, SeqCst) {
                thread.world.signal_stop.sleep_until_resumed(thread, interrupted);
            }
        });
        true
    }
}

impl World {
    /// Gives the threads of the last stop a chance to move. A thread that is signalled again before
    /// it has left the handler runs no instruction between the two stops.
    pub fn let_stopped_threads_run(&self) {
        const PATIENCE: usize = 64;
        for _ in 0..PATIENCE {
            if self.signal_stop.threads_in_handler.load(SeqCst) == 0 {
                return;
            }
            std::thread::yield_now();
        }
    }
}
