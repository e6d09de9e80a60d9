//! Locks on objects outside any heap, so that no collector is needed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

use super::*;
use crate::object::{Address, ObjectRef};

/// The memory of one object, of which a lock uses only the header.
#[derive(Default)]
struct Lockable([AtomicU64; 3]);

impl Lockable {
    fn object(&self) -> Object<'_> {
        // SAFETY: this has an object's size and alignment, and stays where it is while it is borrowed.
        unsafe { Object::new(ObjectRef::at(Address::of(&self.0))) }
    }

    fn word(&self) -> u32 {
        self.object().monitor_word().load(Relaxed)
    }
}

fn on_threads(count: usize, body: impl Fn(ThreadId, usize) + Sync) {
    thread::scope(|scope| {
        for number in 0..count {
            let body = &body;
            scope.spawn(move || body(number as ThreadId + 1, number));
        }
    });
}

fn enter(thread: ThreadId, object: Object, deadline: Option<Instant>) -> bool {
    enter_or_queue(thread, object).is_none_or(|place| place.enter(deadline))
}

fn wait(object: Object, deadline: Option<Instant>) -> bool {
    queue_for_pulse(object).await_pulse(deadline)
}

#[test]
fn an_uncontended_lock_stays_in_the_header() {
    let lockable = Lockable::default();
    on_threads(1, |thread, _| {
        assert!(try_enter(thread, lockable.object()) && try_enter(thread, lockable.object()));
        assert_eq!(lockable.word(), thread << DEPTH_BITS | 2);
        assert!(exit(thread, lockable.object()) && exit(thread, lockable.object()));
        assert!(!exit(thread, lockable.object()));
    });
    assert_eq!(lockable.word(), UNLOCKED);
}

#[test]
fn a_deep_lock_inflates_and_keeps_its_depth_across_a_wait() {
    let lockable = Lockable::default();
    on_threads(1, |thread, _| {
        let object = lockable.object();
        assert!((0..1000).all(|_| enter(thread, object, None)));
        assert_ne!(lockable.word() & INFLATED, 0);
        assert!(!wait(object, Some(Instant::now())));
        assert!((0..1000).all(|_| is_held(thread, object) && exit(thread, object)));
        assert!(!is_held(thread, object));
    });
    assert_eq!(lockable.word(), UNLOCKED);
}

#[test]
fn contended_locks_exclude_and_end_deflated() {
    const ROUNDS: usize = 30_000;
    let locks: [(Lockable, AtomicU64); 3] = Default::default();
    on_threads(4, |thread, number| {
        for round in 0..ROUNDS {
            let (lockable, count) = &locks[round % 3];
            // Half of the threads give up at once and try again, which exercises leaving the queue.
            while !enter(thread, lockable.object(), (number % 2 == 0).then(Instant::now)) {}
            let seen = count.load(Relaxed);
            if round % 500 == 0 {
                thread::yield_now();
            }
            count.store(seen + 1, Relaxed);
            assert!(exit(thread, lockable.object()));
        }
    });
    for (lockable, count) in &locks {
        assert_eq!((lockable.word(), count.load(Relaxed)), (UNLOCKED, 4 * ROUNDS as u64 / 3));
    }
}

#[test]
fn no_pulse_is_lost_when_threads_take_turns() {
    let (lockable, turn) = (Lockable::default(), AtomicU64::new(0));
    on_threads(3, |thread, number| {
        let object = lockable.object();
        for _ in 0..200 {
            enter(thread, object, None);
            while turn.load(Relaxed) % 3 != number as u64 {
                assert!(wait(object, None));
            }
            turn.fetch_add(1, Relaxed);
            pulse(object, usize::MAX);
            exit(thread, object);
        }
    });
    assert_eq!((lockable.word(), turn.load(Relaxed)), (UNLOCKED, 600));
}
