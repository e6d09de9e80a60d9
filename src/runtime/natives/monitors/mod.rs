//! `lock` and `Monitor`.
//!
//! Nearly every lock is taken by one thread at a time, so it starts *thin*: the owner and the depth
//! are packed into the object's header, and entering or leaving is one compare-and-swap. When a
//! thread has to sleep, the lock is *inflated*: the header then holds the number of a [`Monitor`]
//! outside the heap, which has the queues. The last thread to leave deflates it again, so there are
//! never more monitors than locks being waited for, and the collectors need not know of them.
//!
//! A sleeping thread holds only the monitor, never the object, which is therefore free to move.

mod inflated;
#[cfg(test)]
mod tests;

use std::sync::MutexGuard;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::time::Instant;

use self::inflated::{Hold, Monitor, State};
use crate::events::{Activity, ThreadId};
use crate::object::ObjectRef;
use crate::threads::Mutator;

/// The header's word is 0 if nobody holds the lock, `owner << DEPTH_BITS | depth` if it is thin,
/// and `INFLATED | number` otherwise.
const UNLOCKED: u32 = 0;
const INFLATED: u32 = 1 << 31;
const DEPTH_BITS: u32 = 8;
const DEEPEST_THIN: u32 = (1 << DEPTH_BITS) - 1;

/// Most locks are held for less time than it takes to fall asleep, so a thread tries this many
/// times first, pausing twice as long each time.
const RETRIES: u32 = 8;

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
pub fn try_enter(thread: &Mutator, object: ObjectRef) -> bool {
    let (header, id) = (object.monitor_word(), thread.id());
    let word = header.load(Acquire);
    if word == UNLOCKED && id < INFLATED >> DEPTH_BITS {
        return replace(header, word, id << DEPTH_BITS | 1);
    }
    if is_thin_and_held_by(word, id) && word & DEEPEST_THIN < DEEPEST_THIN {
        return replace(header, word, word + 1);
    }
    word & INFLATED != 0 && inflate(header).1.try_take(id)
}

/// Takes the lock, unless the deadline comes first. This is a safe point.
pub fn enter(thread: &Mutator, object: ObjectRef, deadline: Option<Instant>) -> bool {
    for retry in 0..RETRIES {
        if try_enter(thread, object) {
            return true;
        }
        (0..1 << retry).for_each(|_| std::hint::spin_loop());
    }
    let (monitor, mut state) = inflate(object.monitor_word());
    if state.try_take(thread.id()) {
        return true;
    }
    let ticket = state.queue_to_enter();
    drop(state);
    sleep_natively(thread, || monitor.acquire(&ticket, Hold { owner: thread.id(), depth: 1 }, deadline))
}

/// Undoes one `enter`. Returns false if the thread does not hold the lock.
#[inline]
pub fn exit(thread: &Mutator, object: ObjectRef) -> bool {
    let header = object.monitor_word();
    let word = header.load(Acquire);
    let shallower = if word & DEEPEST_THIN == 1 { UNLOCKED } else { word.wrapping_sub(1) };
    // The swap fails if another thread has inflated the lock meanwhile.
    is_thin_and_held_by(word, thread.id()) && replace(header, word, shallower)
        || exit_inflated(thread, header)
}

#[cold]
fn exit_inflated(thread: &Mutator, header: &AtomicU32) -> bool {
    let (monitor, mut state) = inflate(header);
    let was_held = state.leave(thread.id());
    if state.is_idle() {
        header.store(UNLOCKED, Release);
        monitor.retire();
    }
    was_held
}

pub fn is_held(thread: &Mutator, object: ObjectRef) -> bool {
    let word = object.monitor_word().load(Acquire);
    if word & INFLATED == 0 {
        return is_thin_and_held_by(word, thread.id());
    }
    let state = Monitor::numbered(word & !INFLATED).lock();
    state.is_held_by(thread.id()) && object.monitor_word().load(Acquire) == word
}

/// Gives up the lock, which the thread holds, until a pulse or the deadline; then takes it back, as
/// deep as before. Returns whether there was a pulse. This is a safe point.
pub fn wait(thread: &Mutator, object: ObjectRef, deadline: Option<Instant>) -> bool {
    let (monitor, mut state) = inflate(object.monitor_word());
    let (ticket, hold) = state.queue_for_pulse();
    drop(state);
    sleep_natively(thread, || {
        let was_pulsed = monitor.await_pulse(&ticket, deadline);
        monitor.acquire(&ticket, hold, None);
        was_pulsed
    })
}

/// Lets the `count` threads that have waited longest queue for the lock, which the caller holds.
pub fn pulse(object: ObjectRef, count: usize) {
    // Nobody waits on a thin lock.
    if object.monitor_word().load(Acquire) & INFLATED != 0 {
        inflate(object.monitor_word()).1.pulse(count);
    }
}

/// Sleeps in native mode, so that no collection waits for this thread.
fn sleep_natively<R>(thread: &Mutator, sleep: impl FnOnce() -> R) -> R {
    thread.in_native_mode(|| thread.during(Activity::Native, sleep))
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
