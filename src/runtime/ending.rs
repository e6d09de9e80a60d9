//! The ways in which a program ends. The first to happen is the one that counts.

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use super::fault::Fault;
use super::stack_trace::WalkStart;
use crate::platform::termination::{self, Request};

/// The exit status after a fault, or damage to the heap.
pub(super) const FAULT_STATUS: i32 = 70;

pub(super) enum Ending {
    /// The last foreground thread returned, or the program called `Environment.Exit`.
    Exit(i32),
    Fault {
        fault: Fault,
        trace: Trace,
    },
    /// The verifier's explanation.
    Damage(String),
    OutputFailed(io::Error),
    /// Ctrl-C, or another signal that asks the process to end.
    Requested(Request),
}

/// Where a fault's stack trace is.
pub(super) enum Trace {
    /// The thread that raised it sleeps for ever, so its stack can be read from `start`.
    OnStack { start: WalkStart, stack: Range<usize> },
    /// An exception that was thrown again has the calls of its first throw.
    Recorded(Vec<usize>),
}

impl Ending {
    /// A fault of the runtime's own, outside any managed code.
    pub fn without_trace(fault: Fault) -> Ending {
        Ending::Fault { fault, trace: Trace::Recorded(Vec::new()) }
    }
}

#[derive(Default)]
pub(super) struct Endings {
    is_claimed: AtomicBool,
    ending: Mutex<Option<Ending>>,
    /// The thread that waits. It parks, because a signal handler could not notify a condition variable.
    waiter: OnceLock<Thread>,
    foreground_threads: AtomicUsize,
    main_result: AtomicI32,
    has_failed: AtomicBool,
}

impl Endings {
    pub fn end(&self, ending: Ending) {
        self.end_with(|| ending);
    }

    /// Claims the ending first and only then describes it, so that nothing gets ahead meanwhile.
    pub fn end_with(&self, describe: impl FnOnce() -> Ending) {
        if !self.is_claimed.swap(true, SeqCst) {
            let ending = describe();
            *self.ending.lock().unwrap_or_else(PoisonError::into_inner) = Some(ending);
            if let Some(waiter) = self.waiter.get() {
                waiter.unpark();
            }
        }
    }

    pub fn is_claimed(&self) -> bool {
        self.is_claimed.load(SeqCst)
    }

    /// Gives the ending if there is one, and else waits a while for it: until `timeout` at most.
    /// It is always the same thread that waits.
    pub fn wait(&self, timeout: Duration) -> Option<Ending> {
        self.waiter.get_or_init(thread::current);
        self.take().or_else(|| {
            thread::park_timeout(timeout);
            self.take()
        })
    }

    fn take(&self) -> Option<Ending> {
        if let Some(request) = termination::requested() {
            self.end(Ending::Requested(request));
        }
        self.ending.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// The program goes on, but will not end with status 0.
    pub fn note_failure(&self) {
        self.has_failed.store(true, SeqCst);
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(SeqCst)
    }

    pub fn main_returned(&self, result: i32) {
        self.main_result.store(result, SeqCst);
    }

    pub fn foreground_thread_starts(&self) {
        self.foreground_threads.fetch_add(1, SeqCst);
    }

    pub fn foreground_thread_never_started(&self) {
        self.foreground_threads.fetch_sub(1, SeqCst);
    }

    pub fn foreground_thread_ends(&self) {
        if self.foreground_threads.fetch_sub(1, SeqCst) == 1 {
            self.end(Ending::Exit(self.main_result.load(SeqCst)));
        }
    }
}
