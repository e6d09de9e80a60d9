//! The allocation lock: one flag for the whole process, taken by test-and-set.
//!
//! There is no queue. A waiter spins, then yields, then sleeps for longer and longer, and nobody
//! wakes it. So the lock is unfair: whoever released it last usually takes it next.

use std::cell::UnsafeCell;
use std::hint::black_box;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread;
use std::time::Duration;

use crate::events::Activity;
use crate::platform;
use crate::threads::Mutator;

/// How often a waiter spins if spinning failed last time, and if it succeeded.
const FEW_SPINS: u32 = 30;
const MANY_SPINS: u32 = 128;
const YIELDS: u32 = 12;
/// The longest sleep is 2 to this power in nanoseconds: about 17 ms.
const LAST_DOUBLING: u32 = 24;

/// Aligned so that the flag's cache line, which waiters fight over, holds nothing read-only.
#[repr(C, align(64))]
pub struct AllocationLock<T> {
    is_taken: AtomicBool,
    /// Up while the holder refills or collects. That takes long, so waiters do not spin.
    is_collecting: AtomicBool,
    spin_limit: AtomicU32,
    /// How many spins the last successful spinner needed.
    last_spins: AtomicU32,
    guarded: UnsafeCell<T>,
}

// SAFETY: `guarded` is reached only through a `Guard`, and there is one of those at a time.
unsafe impl<T: Send> Sync for AllocationLock<T> {}

impl<T> AllocationLock<T> {
    pub fn new(guarded: T) -> AllocationLock<T> {
        AllocationLock {
            is_taken: AtomicBool::new(false),
            is_collecting: AtomicBool::new(false),
            spin_limit: AtomicU32::new(FEW_SPINS),
            last_spins: AtomicU32::new(0),
            guarded: UnsafeCell::new(guarded),
        }
    }

    /// Only a wait is timed, so measuring costs an uncontended allocation nothing.
    #[inline]
    pub fn lock(&self, thread: &Mutator) -> Guard<'_, T> {
        if !self.test_and_set() {
            thread.during(Activity::LockWait, || self.wait());
        }
        Guard(self)
    }

    /// Holds the lock for a few instructions of `work`. A wait is timed until the lock is free again:
    /// reading the clock any sooner would keep the others waiting for longer than the work does.
    #[inline(always)]
    pub fn briefly<R>(&self, thread: &Mutator, work: impl FnOnce(&mut Guard<T>) -> R) -> R {
        if self.test_and_set() {
            return work(&mut Guard(self));
        }
        std::hint::cold_path();
        thread.during(Activity::LockWait, || {
            self.wait();
            work(&mut Guard(self))
        })
    }

    #[inline]
    fn test_and_set(&self) -> bool {
        !self.is_taken.swap(true, Acquire)
    }

    #[cold]
    #[inline(never)]
    fn wait(&self) {
        if !self.spin() {
            self.yield_then_sleep();
        }
    }

    fn spin(&self) -> bool {
        let last_spins = self.last_spins.load(Relaxed);
        for spins in 0..self.spin_limit.load(Relaxed) {
            if self.is_collecting.load(Relaxed) || platform::processor_count() == 1 {
                return false;
            }
            if spins < last_spins / 2 {
                // Too early to succeed, if last time is a guide: leave the cache line alone.
                (0..10).for_each(|idle| _ = black_box(idle));
            } else if self.test_and_set() {
                self.last_spins.store(spins, Relaxed);
                self.spin_limit.store(MANY_SPINS, Relaxed);
                return true;
            }
        }
        self.spin_limit.store(FEW_SPINS, Relaxed);
        false
    }

    fn yield_then_sleep(&self) {
        let mut failures = 0;
        while !self.test_and_set() {
            match sleep_after(failures) {
                None => thread::yield_now(),
                Some(duration) => thread::sleep(duration),
            }
            failures = LAST_DOUBLING.min(failures + 1);
        }
    }
}

/// How long to sleep after so many failed attempts, unless it is still time to yield.
fn sleep_after(failures: u32) -> Option<Duration> {
    (failures >= YIELDS).then(|| Duration::from_nanos(1 << failures))
}

pub struct Guard<'lock, T>(&'lock AllocationLock<T>);

impl<T> Guard<'_, T> {
    /// Runs `work` with waiters told not to spin.
    pub fn while_collecting<R>(&mut self, work: impl FnOnce(&mut T) -> R) -> R {
        self.0.is_collecting.store(true, Relaxed);
        let result = work(self);
        self.0.is_collecting.store(false, Relaxed);
        result
    }
}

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
