//! The part of a lock that lives outside the heap: its owner, and the threads that sleep on it.
//!
//! A thread holds a monitor's mutex only briefly, and never across a safe point.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, RwLock};
use std::time::Instant;

use crate::events::ThreadId;

const UNPOISONED: &str = "no thread panics inside a monitor";

/// Every monitor ever made, by number, and those among them that belong to no object.
static MONITORS: RwLock<Vec<&'static Monitor>> = RwLock::new(Vec::new());
static SPARE: Mutex<Vec<&'static Monitor>> = Mutex::new(Vec::new());

pub struct Monitor {
    pub number: u32,
    state: Mutex<State>,
}

/// Who holds a lock, and how many times over.
#[derive(Clone, Copy)]
pub struct Hold {
    pub owner: ThreadId,
    pub depth: u32,
}

#[derive(Default)]
pub struct State {
    pub hold: Option<Hold>,
    /// Those that want the lock. The first is woken when it is released, but a running thread may
    /// take it first: handing it over would make every thread wait for a sleeper.
    entering: VecDeque<Arc<Ticket>>,
    /// Those in `Monitor.Wait`. A pulse moves one to `entering` without waking it.
    waiting: VecDeque<Arc<Ticket>>,
    /// The first of `entering` is on its way, so another call to the kernel would be wasted.
    first_is_woken: bool,
}

/// One thread's place in a queue.
#[derive(Default)]
pub struct Ticket {
    wake: Condvar,
    is_pulsed: AtomicBool,
}

impl Monitor {
    pub fn numbered(number: u32) -> &'static Monitor {
        MONITORS.read().expect(UNPOISONED)[number as usize]
    }

    /// An idle monitor that belongs to no object.
    pub fn spare() -> &'static Monitor {
        let spare = SPARE.lock().expect(UNPOISONED).pop();
        spare.unwrap_or_else(|| {
            let mut monitors = MONITORS.write().expect(UNPOISONED);
            let monitor =
                Box::leak(Box::new(Monitor { number: monitors.len() as u32, state: Mutex::default() }));
            monitors.push(monitor);
            monitor
        })
    }

    /// Makes an idle monitor spare again.
    pub fn retire(&'static self) {
        SPARE.lock().expect(UNPOISONED).push(self);
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(UNPOISONED)
    }

    /// Sleeps until the lock is free and takes it, or until the deadline. `ticket` is in `entering`.
    pub fn acquire(&self, ticket: &Arc<Ticket>, hold: Hold, deadline: Option<Instant>) -> bool {
        let mut state = ticket.sleep_while(self.lock(), deadline, |state| {
            state.first_is_woken = false;
            state.hold.is_some()
        });
        remove(&mut state.entering, ticket);
        let is_free = state.hold.is_none();
        state.hold.get_or_insert(hold);
        is_free
    }

    /// Sleeps until a pulse, or the deadline. Either way, `ticket` goes from `waiting` to `entering`.
    pub fn await_pulse(&self, ticket: &Arc<Ticket>, deadline: Option<Instant>) -> bool {
        let mut state = ticket.sleep_while(self.lock(), deadline, |_| !ticket.is_pulsed.load(Relaxed));
        let is_pulsed = ticket.is_pulsed.load(Relaxed);
        if !is_pulsed {
            remove(&mut state.waiting, ticket);
            state.entering.push_back(Arc::clone(ticket));
        }
        is_pulsed
    }
}

impl State {
    pub fn is_held_by(&self, thread: ThreadId) -> bool {
        self.hold.is_some_and(|hold| hold.owner == thread)
    }

    pub fn is_idle(&self) -> bool {
        self.hold.is_none() && self.entering.is_empty() && self.waiting.is_empty()
    }

    pub fn try_take(&mut self, thread: ThreadId) -> bool {
        let hold = self.hold.get_or_insert(Hold { owner: thread, depth: 0 });
        hold.depth += u32::from(hold.owner == thread);
        hold.owner == thread
    }

    /// Undoes one `try_take`, if the thread holds the lock.
    pub fn leave(&mut self, thread: ThreadId) -> bool {
        let Some(hold) = self.hold.as_mut().filter(|hold| hold.owner == thread) else { return false };
        hold.depth -= 1;
        if hold.depth == 0 {
            self.release();
        }
        true
    }

    pub fn queue_to_enter(&mut self) -> Arc<Ticket> {
        Arc::clone(self.entering.push_back_mut(Arc::default()))
    }

    /// Releases the lock for `Monitor.Wait`, and returns the hold to be taken up again.
    pub fn queue_for_pulse(&mut self) -> (Arc<Ticket>, Hold) {
        (Arc::clone(self.waiting.push_back_mut(Arc::default())), self.release())
    }

    pub fn pulse(&mut self, count: usize) {
        for ticket in self.waiting.drain(..count.min(self.waiting.len())) {
            ticket.is_pulsed.store(true, Relaxed);
            self.entering.push_back(ticket);
        }
    }

    fn release(&mut self) -> Hold {
        if let Some(first) = self.entering.front()
            && !self.first_is_woken
        {
            self.first_is_woken = true;
            first.wake.notify_one();
        }
        self.hold.take().expect("only the holder releases a lock")
    }
}

impl Ticket {
    fn sleep_while<'a>(
        &self,
        state: MutexGuard<'a, State>,
        deadline: Option<Instant>,
        condition: impl FnMut(&mut State) -> bool,
    ) -> MutexGuard<'a, State> {
        match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
            None => self.wake.wait_while(state, condition).expect(UNPOISONED),
            Some(timeout) => self.wake.wait_timeout_while(state, timeout, condition).expect(UNPOISONED).0,
        }
    }
}

fn remove(queue: &mut VecDeque<Arc<Ticket>>, ticket: &Arc<Ticket>) {
    let place = queue.iter().position(|queued| Arc::ptr_eq(queued, ticket));
    queue.remove(place.expect("a sleeper's ticket stays in its queue"));
}
