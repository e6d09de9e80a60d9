//! What each thread has allocated, and where its time has gone.
//!
//! A thread is in one state at a time. At each change, the time since the last is charged to the
//! old state, less whatever part of it the world was stopped for. So the parts never overlap.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::pause_clock::{PauseClock, Reading};
use super::sync::Mutex;
use super::timeline::{State, Timeline};
use crate::events::{Activity, Events, ThreadId, ThreadReport, ThreadRole, ThreadTimes};

/// Aligned so that counting one thread's bytes never takes a cache line from another thread.
#[repr(align(64))]
pub(super) struct Account {
    pub id: ThreadId,
    pub role: ThreadRole,
    /// Written by one thread at a time: its owner, or a collector that has stopped the owner.
    bytes: AtomicUsize,
    /// Written by its owner.
    unbuffered_objects: AtomicUsize,
    name: Mutex<Option<String>>,
    /// `None` before the thread is attached, after it is reported, and if nobody listens.
    timer: Mutex<Option<Timer>>,
}

struct Timer {
    start: Duration,
    state: State,
    since: Reading,
    times: ThreadTimes,
    lock_waits: u64,
    timeline: Option<Timeline>,
}

impl Timer {
    fn times_at(&self, reading: Reading) -> ThreadTimes {
        let elapsed = reading.now - self.since.now;
        let paused = reading.paused.saturating_sub(self.since.paused).min(elapsed);
        let stopped = if self.state.is_held_by_pauses { paused } else { Duration::ZERO };
        let mut times = self.times;
        times.stopped += stopped;
        *times.of(self.state.activity) += elapsed - stopped;
        times
    }

    /// Returns the state that was left.
    fn switch(&mut self, state: State, reading: Reading) -> State {
        self.times = self.times_at(reading);
        if let Some(timeline) = &mut self.timeline {
            timeline.add(self.state, self.since.now..reading.now);
        }
        self.since = reading;
        std::mem::replace(&mut self.state, state)
    }
}

impl Account {
    pub fn new(id: ThreadId, role: ThreadRole) -> Account {
        Account {
            id,
            role,
            bytes: AtomicUsize::new(0),
            unbuffered_objects: AtomicUsize::new(0),
            name: Mutex::default(),
            timer: Mutex::default(),
        }
    }

    pub fn set_name(&self, name: String) {
        *self.name.lock() = Some(name);
    }

    #[inline]
    pub fn add_bytes(&self, bytes: usize) {
        self.bytes.store(self.bytes() + bytes, Relaxed);
    }

    #[inline]
    pub fn add_unbuffered_object(&self) {
        self.unbuffered_objects.store(self.unbuffered_objects.load(Relaxed) + 1, Relaxed);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub fn lock_wait(&self) -> Duration {
        self.timer.lock().as_ref().map_or(Duration::ZERO, |timer| timer.times.lock_wait)
    }

    pub fn times(&self, clock: &PauseClock) -> ThreadTimes {
        self.timer.lock().as_ref().map(|timer| timer.times_at(clock.read())).unwrap_or_default()
    }

    /// Starts the timer.
    pub fn open(&self, events: &Events, clock: &PauseClock) {
        let since = clock.read();
        *self.timer.lock() = events.has_listeners().then(|| Timer {
            start: since.now,
            state: Activity::Running.into(),
            since,
            times: ThreadTimes::default(),
            lock_waits: 0,
            timeline: events.wants_spans().then(Timeline::default),
        });
    }

    /// Runs `work` in `state`. With no `clock`, because nobody listens, it just runs `work`.
    #[inline]
    pub fn during<R>(&self, clock: Option<&PauseClock>, state: State, work: impl FnOnce() -> R) -> R {
        let outer = clock.and_then(|clock| self.enter(clock, state));
        let result = work();
        if let Some((outer, clock)) = outer.zip(clock)
            && let Some(timer) = &mut *self.timer.lock()
        {
            timer.switch(outer, clock.read());
        }
        result
    }

    /// Returns the state to go back to, if there was a change.
    fn enter(&self, clock: &PauseClock, state: State) -> Option<State> {
        let mut timer = self.timer.lock();
        // A change may allocate, which a thread must not do while it holds the world stopped.
        let timer =
            timer.as_mut().filter(|timer| ![state, State::STOPPING_THE_WORLD].contains(&timer.state))?;
        timer.lock_waits += u64::from(state.activity == Activity::LockWait);
        Some(timer.switch(state, clock.read()))
    }

    /// Stops the timer. Only the first call gets a report, and only if somebody listens.
    pub fn close(&self, clock: &PauseClock) -> Option<ThreadReport> {
        let mut timer = self.timer.lock().take()?;
        timer.switch(timer.state, clock.read());
        let spans = timer.timeline.map(|timeline| timeline.into_spans(&clock.history()));
        let (spans, spans_cut_at) = spans.unwrap_or_default();
        Some(ThreadReport {
            id: self.id,
            role: self.role,
            name: self.name.lock().take(),
            start: timer.start,
            end: timer.since.now,
            bytes_allocated: self.bytes(),
            unbuffered_objects: self.unbuffered_objects.load(Relaxed),
            times: timer.times,
            lock_waits: timer.lock_waits,
            spans,
            spans_cut_at,
        })
    }
}

/// The accounts of all threads. Unlike the registry, it can be read while the world is stopped.
#[derive(Default)]
pub(super) struct Ledger(Mutex<Accounts>);

#[derive(Default)]
struct Accounts {
    open: Vec<Arc<Account>>,
    bytes_of_ended_threads: usize,
}

impl Ledger {
    pub fn add(&self, account: &Arc<Account>) {
        self.0.lock().open.push(Arc::clone(account));
    }

    pub fn remove(&self, account: &Arc<Account>) {
        let mut accounts = self.0.lock();
        accounts.open.retain(|open| !Arc::ptr_eq(open, account));
        accounts.bytes_of_ended_threads += account.bytes();
    }

    pub fn open_accounts(&self) -> Vec<Arc<Account>> {
        self.0.lock().open.clone()
    }

    pub fn bytes(&self) -> usize {
        let accounts = self.0.lock();
        accounts.bytes_of_ended_threads + accounts.open.iter().map(|account| account.bytes()).sum::<usize>()
    }
}
