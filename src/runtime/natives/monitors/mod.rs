//! `lock` and `Monitor`.
//!
//! Nearly every lock is taken by one thread at a time, so it starts *thin*: the owner and the depth
//! are packed into the object's header, and entering or leaving is one compare-and-swap. When a
//! thread has to sleep, the lock is *inflated*: the header then holds the number of a [`Monitor`]
//! outside the heap, which has the queues. The last thread to leave deflates it again, so there are
//! never more monitors than locks being waited for, and the collectors need not know of them.
//!
//! A sleeping thread holds only its [`Place`], never the object, which is therefore free to move.

mod inflated;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Arc, MutexGuard};
use std::time::Instant;

use self::inflated::{Hold, Monitor, State, Ticket};
use crate::events::ThreadId;
use crate::object::Object;

/// The header's word is 0 if nobody holds the lock, `owner << DEPTH_BITS | depth` if it is thin,
/// and `INFLATED | number` otherwise.
const UNLOCKED: u32 = 0;
const INFLATED: u32 = 1 << 31;
const DEPTH_BITS: u32 = 8;
const DEEPEST_THIN: u32 = (1 << DEPTH_BITS) - 1;

/// Most locks are held for less time than it takes to fall asleep, so a thread tries this many
/// times first, pausing twice as long each time.
const RETRIES: u32 = 8;

/// A thread's place in one of a monitor's queues. The thread must go on to sleep in it, in native mode.
#[must_use]
pub struct Place {
    monitor: &'static Monitor,
    ticket: Arc<Ticket>,
    hold: Hold,
}

impl Place {
    /// After [`enter_or_queue`]: takes the lock, unless the deadline comes first.
    pub fn enter(self, deadline: Option<Instant>) -> bool {
        self.monitor.acquire(&self.ticket, self.hold, deadline)
    }

    /// After [`queue_for_pulse`]: sleeps until a pulse or the deadline, and then takes the lock back, as
    /// deep as before. Returns whether there was a pulse.
    pub fn await_pulse(self, deadline: Option<Instant>) -> bool {
        let was_pulsed = self.monitor.await_pulse(&self.ticket, deadline);
        self.enter(None);
        was_pulsed
    }
}

fn thin_hold(word: u32) -> Option<Hold> {
    (word != UNLOCKED).then_some(Hold { owner: word >> DEPTH_BITS, depth: word & DEEPEST_THIN })
}

fn is_thin_and_held_by(word: u32, thread: ThreadId) -> bool {
    word & INFLATED == 0 && word >> DEPTH_BITS == thread
}

fn replace(header: &AtomicU32, old: u32, new: u32) -> bool {
    header.compare_exchange(old, new, AcqRel, Acquire).is_ok()
}

/// Takes the lock if that needs no waiting.
#[inline]
pub fn try_enter(thread: ThreadId, object: Object) -> bool {
    let header = object.monitor_word();
    let word = header.load(Acquire);
    if word == UNLOCKED && thread < INFLATED >> DEPTH_BITS {
        return replace(header, word, thread << DEPTH_BITS | 1);
    }
    if is_thin_and_held_by(word, thread) && word & DEEPEST_THIN < DEEPEST_THIN {
        return replace(header, word, word + 1);
    }
    word & INFLATED != 0 && inflate(header).1.try_take(thread)
}

/// Takes the lock if it is soon free, and otherwise gives a place in its queue.
pub fn enter_or_queue(thread: ThreadId, object: Object) -> Option<Place> {
    for retry in 0..RETRIES {
        if try_enter(thread, object) {
            return None;
        }
        (0..1 << retry).for_each(|_| std::hint::spin_loop());
    }
    let (monitor, mut state) = inflate(object.monitor_word());
    if state.try_take(thread) {
        return None;
    }
    Some(Place { monitor, ticket: state.queue_to_enter(), hold: Hold { owner: thread, depth: 1 } })
}

/// Undoes one entry. Returns false if the thread does not hold the lock.
#[inline]
pub fn exit(thread: ThreadId, object: Object) -> bool {
    let header = object.monitor_word();
    let word = header.load(Acquire);
    let shallower = if word & DEEPEST_THIN == 1 { UNLOCKED } else { word.wrapping_sub(1) };
    // The swap fails if another thread has inflated the lock meanwhile.
    is_thin_and_held_by(word, thread) && replace(header, word, shallower) || exit_inflated(thread, header)
}

#[cold]
fn exit_inflated(thread: ThreadId, header: &AtomicU32) -> bool {
    let (monitor, mut state) = inflate(header);
    let was_held = state.leave(thread);
    if state.is_idle() {
        header.store(UNLOCKED, Release);
        monitor.retire();
    }
    was_held
}

pub fn is_held(thread: ThreadId, object: Object) -> bool {
    let word = object.monitor_word().load(Acquire);
    if word & INFLATED == 0 {
        return is_thin_and_held_by(word, thread);
    }
    let state = Monitor::numbered(word & !INFLATED).lock();
    state.is_held_by(thread) && object.monitor_word().load(Acquire) == word
}

/// Gives up the lock, which the caller holds, for a place among those that wait for a pulse.
pub fn queue_for_pulse(object: Object) -> Place {
    let (monitor, mut state) = inflate(object.monitor_word());
    let (ticket, hold) = state.queue_for_pulse();
    Place { monitor, ticket, hold }
}

/// Lets the `count` threads that have waited longest queue for the lock, which the caller holds.
pub fn pulse(object: Object, count: usize) {
    // Nobody waits on a thin lock.
    if object.monitor_word().load(Acquire) & INFLATED != 0 {
        inflate(object.monitor_word()).1.pulse(count);
    }
}

/// Finds the object's monitor, or gives it one. It stays this object's while the guard is held.
fn inflate(header: &AtomicU32) -> (&'static Monitor, MutexGuard<'static, State>) {
    loop {
        let word = header.load(Acquire);
        if word & INFLATED != 0 {
            let monitor = Monitor::numbered(word & !INFLATED);
            let state = monitor.lock();
            if header.load(Acquire) == word {
                return (monitor, state);
            }
        } else {
            let monitor = Monitor::spare();
            let mut state = monitor.lock();
            if replace(header, word, INFLATED | monitor.number) {
                state.hold = thin_hold(word);
                return (monitor, state);
            }
            monitor.retire();
        }
    }
}
