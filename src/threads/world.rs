//! The registry of attached threads, and all that they share.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::account::Ledger;
use super::handles::Handles;
use super::hold::Hold;
use super::pause_clock::PauseClock;
use super::safe_points::SafePoints;
use super::sync::Mutex;
use super::{ProgramLayout, ThreadRecord};
use crate::events::{Events, ThreadId, ThreadReport, ThreadRole};
use crate::platform;
use crate::platform::suspension::Suspender;

const MAIN_THREAD_ID: ThreadId = 1;

/// A mechanism that `--sabotage` breaks, so that the verifier has something to explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    /// Stores run no write barrier.
    Barrier,
    /// The collector is not shown the threads' stacks.
    Roots,
    /// The collector does not wait for threads to reach a safe point.
    Safepoint,
    /// The collector is not shown the roots from this source. Tests show with it that they would notice.
    #[cfg(test)]
    RootsFrom(super::RootSource),
}

/// The threads of one program, and the roots that they share.
pub struct World {
    pub events: Events,
    pub sabotage: Option<Sabotage>,
    /// Held for the whole of a stop, so no thread comes or goes during one, and stops take turns.
    pub(super) threads: Mutex<Vec<Attached>>,
    program: OnceLock<ProgramLayout>,
    last_thread_id: AtomicU32,
    pub(super) safe_points: SafePoints,
    pub(super) suspender: Suspender,
    /// Only under `mini heap`, with a conservative collector.
    pub(super) hold: OnceLock<Hold>,
    pub(super) pause_clock: PauseClock,
    pub(super) handles: Handles,
    pub(super) widens_races: AtomicBool,
    pub(super) ledger: Ledger,
}

/// An entry of the registry.
pub(super) struct Attached {
    record: *const ThreadRecord,
}

// SAFETY: this stands for a `&ThreadRecord`, and that type is `Sync`.
unsafe impl Send for Attached {}

impl Attached {
    /// An entry for the calling thread.
    ///
    /// # Safety
    /// The entry is dropped before `record` is, and before the thread ends.
    pub unsafe fn current(record: &ThreadRecord) -> Attached {
        Attached { record }
    }

    pub fn record(&self) -> &ThreadRecord {
        // SAFETY: by the contract of `Attached::current`.
        unsafe { &*self.record }
    }
}

impl World {
    pub fn new(events: Events, sabotage: Option<Sabotage>) -> Arc<World> {
        // Both are set up on first use, which must not be in a stopped world.
        platform::now();
        platform::processor_count();
        Arc::new(World {
            pause_clock: PauseClock::new(events.wants_spans()),
            events,
            sabotage,
            threads: Mutex::default(),
            program: OnceLock::new(),
            last_thread_id: AtomicU32::new(MAIN_THREAD_ID),
            safe_points: SafePoints::default(),
            suspender: Suspender::default(),
            hold: OnceLock::new(),
            handles: Handles::default(),
            widens_races: AtomicBool::new(false),
            ledger: Ledger::default(),
        })
    }

    /// Tells where the program's code and statics are, before any thread that runs it is made.
    pub fn load(&self, program: ProgramLayout) {
        assert!(self.program.set(program).is_ok(), "a world runs one program");
    }

    pub fn program(&self) -> Option<&ProgramLayout> {
        self.program.get()
    }

    /// The handles, for a collector that works on them while the other threads run.
    ///
    /// # Safety
    /// Until the result is dropped, no other thread collects, reads or sets a long weak handle, or uses the
    /// lists of finalization.
    pub unsafe fn handles_while_running(&self) -> &Handles {
        &self.handles
    }

    /// Turns `--widen-races` on, for the threads that are made from now on.
    pub fn widen_races(&self) {
        self.widens_races.store(true, Relaxed);
    }

    /// How long the world has been stopped so far.
    pub fn total_pause(&self) -> Duration {
        self.pause_clock.read().paused
    }

    /// What all threads have allocated. It never falls, but lags by up to a buffer for each thread
    /// that is running managed code.
    pub fn bytes_allocated(&self) -> usize {
        self.ledger.bytes()
    }

    /// Reports on the threads that are still attached, as if they ended now.
    pub fn report_remaining_threads(&self) -> Vec<ThreadReport> {
        self.ledger.open_accounts().iter().filter_map(|account| account.close(&self.pause_clock)).collect()
    }

    pub(super) fn new_thread_id(&self, role: ThreadRole) -> ThreadId {
        if role == ThreadRole::Main { MAIN_THREAD_ID } else { self.last_thread_id.fetch_add(1, Relaxed) + 1 }
    }
}
