//! The registry of attached threads, and all that they share.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, MutexGuard, OnceLock};
use std::time::Duration;

use super::account::Ledger;
use super::handles::{RootTable, WeakTable};
use super::hold::Hold;
use super::lock::Mutex;
use super::pause_clock::PauseClock;
use super::safe_points::SafePoints;
use super::signal_stop::SignalStop;
use super::{Mutator, ProgramLayout, ThreadContext};
use crate::events::{Event, Events, ThreadId, ThreadReport, ThreadRole};
use crate::platform::signals::{self, OsThread};
use crate::platform::{self, stack};

const MAIN_THREAD_ID: ThreadId = 1;

thread_local! {
    static CURRENT: Cell<*const Mutator> = const { Cell::new(std::ptr::null()) };
}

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
    threads: Mutex<Vec<Attached>>,
    program: OnceLock<ProgramLayout>,
    last_thread_id: AtomicU32,
    pub(super) safe_points: SafePoints,
    pub(super) signal_stop: SignalStop,
    /// Only under `mini heap`, with a conservative collector.
    pub(super) hold: OnceLock<Hold>,
    pub(super) pause_clock: PauseClock,
    pub(super) roots: RootTable,
    pub(super) weak: WeakTable,
    pub(super) widens_races: AtomicBool,
    ledger: Ledger,
}

/// An entry of the registry.
pub(super) struct Attached {
    mutator: *const Mutator,
    pub os_thread: OsThread,
}

// SAFETY: this stands for a `&Mutator`, and `Mutator` is `Sync`.
unsafe impl Send for Attached {}

impl Attached {
    pub fn mutator(&self) -> &Mutator {
        // SAFETY: `Mutator::attached` borrows the mutator until it has removed this entry.
        unsafe { &*self.mutator }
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
            signal_stop: SignalStop::default(),
            hold: OnceLock::new(),
            roots: RootTable::default(),
            weak: WeakTable::default(),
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
        self.ledger.open_accounts().iter().filter_map(|account| account.close(self)).collect()
    }

    pub(super) fn new_thread_id(&self, role: ThreadRole) -> ThreadId {
        if role == ThreadRole::Main { MAIN_THREAD_ID } else { self.last_thread_id.fetch_add(1, Relaxed) + 1 }
    }

    /// Locks the registry. The holder may be stopping the world, so `caller` waits in native mode.
    pub(super) fn lock_threads(&self, caller: Option<&Mutator>) -> MutexGuard<'_, Vec<Attached>> {
        self.threads.try_lock().unwrap_or_else(|| match caller {
            Some(caller) => caller.in_native_mode(|| self.threads.lock()),
            None => self.threads.lock(),
        })
    }
}

impl Mutator {
    /// Runs `body` in managed mode, with the calling thread attached to the world as this mutator.
    pub fn attached<R>(&self, body: impl FnOnce() -> R) -> R {
        /// Keeps the frame of `body` below `stack_end`, where a conservative scan looks.
        #[inline(never)]
        fn in_new_frame<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        signals::with_signal_stack(|| {
            self.stack_start.store(stack::bounds().start, Relaxed);
            self.stack_end.store(stack::pointer(), Relaxed);
            let _attachment = Attachment::new(self);
            in_new_frame(body)
        })
    }

    /// The context of the calling thread, or null if it is not attached.
    #[inline]
    pub fn current_context() -> *const ThreadContext {
        // The context comes first in a mutator.
        CURRENT.get().cast()
    }

    /// Calls `visit` with the calling thread's mutator, if it is attached. For signal handlers.
    pub(super) fn with_current<R>(visit: impl FnOnce(&Mutator) -> R) -> Option<R> {
        // SAFETY: `CURRENT` is set only while an `Attachment` on this thread borrows the mutator.
        unsafe { CURRENT.get().as_ref() }.map(visit)
    }
}

/// A mutator's stay in the registry. It ends on a panic too, so that no stop waits for ever.
struct Attachment<'a>(&'a Mutator);

impl Attachment<'_> {
    fn new(thread: &Mutator) -> Attachment<'_> {
        let (world, account) = (&*thread.world, &thread.account);
        assert!(CURRENT.replace(thread).is_null(), "a thread is attached once at a time");
        account.open(world);
        world.ledger.add(account);
        let mut threads = world.lock_threads(None);
        threads.push(Attached { mutator: thread, os_thread: OsThread::current() });
        if let Some(hold) = world.hold.get() {
            hold.admit(thread);
        }
        drop(threads);
        thread.dangerous_instant();
        thread.enter_managed_mode();
        Attachment(thread)
    }
}

impl Drop for Attachment<'_> {
    fn drop(&mut self) {
        let (thread, world) = (self.0, &*self.0.world);
        thread.enter_native_mode();
        world.lock_threads(None).retain(|entry| !std::ptr::eq(entry.mutator, thread));
        CURRENT.set(std::ptr::null());
        if let Some(report) = thread.account.close(world) {
            world.events.emit(Event::ThreadEnded(report));
        }
        world.ledger.remove(&thread.account);
    }
}
