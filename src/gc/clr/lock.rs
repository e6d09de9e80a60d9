//! The lock that a refill takes: CoreCLR's `more_space_lock`.
//!
//! It is held for a few instructions, so a waiter spins, then yields, and only rarely sleeps.
//! Waiting is a safe point, so it never holds up a collection.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;
use std::{hint, thread};

use crate::events::Activity;
use crate::platform;
use crate::threads::Mutator;

const SPINS_PER_ROUND: usize = 1024;
const ROUNDS_PER_SLEEP: usize = 32;
const SLEEP: Duration = Duration::from_millis(5);

/// Aligned so that the flag shares its cache line with the start of what it guards, and no more.
#[repr(C, align(64))]
pub struct SpinLock<T> {
    is_taken: AtomicBool,
    guarded: UnsafeCell<T>,
}

// SAFETY: `guarded` is reached only through a `Guard`, and there is one of those at a time.
unsafe impl<T: Send> Sync for SpinLock<T> {}

impl<T> SpinLock<T> {
    pub fn new(guarded: T) -> SpinLock<T> {
        SpinLock { is_taken: AtomicBool::new(false), guarded: UnsafeCell::new(guarded) }
    }

    /// This is a safe point. Only a wait is timed.
    #[inline]
    pub fn lock(&self, thread: &Mutator) -> Guard<'_, T> {
        if !self.try_take() {
            thread.during(Activity::LockWait, || self.wait(thread));
        }
        Guard(self)
    }

    #[inline]
    fn try_take(&self) -> bool {
        self.is_taken.compare_exchange(false, true, Acquire, Relaxed).is_ok()
    }

    #[cold]
    fn wait(&self, thread: &Mutator) {
        let spins = if platform::processor_count() > 1 { SPINS_PER_ROUND } else { 1 };
        for round in 1.. {
            for _ in 0..spins {
                thread.safe_point();
                if !self.is_taken.load(Relaxed) && self.try_take() {
                    return;
                }
                hint::spin_loop();
            }
            let is_time_to_sleep = round % ROUNDS_PER_SLEEP == 0;
            thread
                .in_native_mode(|| if is_time_to_sleep { thread::sleep(SLEEP) } else { thread::yield_now() });
        }
    }
}

pub struct Guard<'lock, T>(&'lock SpinLock<T>);

impl<T> Deref for Guard<'_, T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard is the proof that the lock is held.
        unsafe { &*self.0.guarded.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard is the proof that the lock is held, and it is borrowed uniquely.
        unsafe { &mut *self.0.guarded.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.is_taken.store(false, Release);
    }
}
