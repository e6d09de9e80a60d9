//! The allocation lock: one flag for the whole process, taken by test-and-set.
//!
//! There is no queue. A waiter spins, then yields, then sleeps for longer and longer, and no unlock
//! wakes it. So the lock is unfair: whoever released it last usually takes it next.
//!
//! A stop of the world ends all but the longest sleep early, but the stopper still holds the lock when
//! the waiter tries again. Where collections are frequent, it therefore sleeps on while one thread runs alone.
//!
//! On Windows the original has none of that, and neither has this. The lock is a `CRITICAL_SECTION` there.

use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread;
use std::time::Duration;

use crate::events::Activity;
use crate::gc::flag_lock::{self, Flag, FlagLock};
use crate::platform::{self, CriticalSection};
use crate::threads::Mutator;

/// How often a waiter spins if spinning failed last time, and if it succeeded.
const FEW_SPINS: u32 = 30;
const MANY_SPINS: u32 = 128;
const YIELDS: u32 = 12;
/// The longest sleep is 2 to this power in nanoseconds: about 17 ms.
const LAST_DOUBLING: u32 = 24;

/// How often a waiter for the critical section spins before it sleeps.
const SECTION_SPINS: u32 = 4000;

/// The critical section if the system has such things, and otherwise the flag.
pub struct SystemFlag {
    section: Option<CriticalSection>,
    is_taken: AtomicBool,
}

impl Default for SystemFlag {
    fn default() -> SystemFlag {
        SystemFlag { section: CriticalSection::new(SECTION_SPINS), is_taken: AtomicBool::new(false) }
    }
}

// SAFETY: it is always the same one of the two, and each is such a lock.
unsafe impl Flag for SystemFlag {
    #[inline]
    fn try_take(&self) -> bool {
        match &self.section {
            Some(section) => section.try_enter(),
            None => self.is_taken.try_take(),
        }
    }

    #[inline]
    unsafe fn give_back(&self) {
        // SAFETY: by this method's contract.
        unsafe {
            match &self.section {
                Some(section) => section.leave(),
                None => self.is_taken.give_back(),
            }
        }
    }
}

type Guard<'lock, T> = flag_lock::Guard<'lock, T, SystemFlag>;

/// Aligned so that the flag's cache line, which waiters fight over, holds nothing read-only.
#[repr(C, align(64))]
pub struct AllocationLock<T> {
    /// Up while the holder marks, sweeps or grows the heap for a refill, and for `GC.Collect`. That takes
    /// long, so waiters do not spin.
    is_collecting: AtomicBool,
    spin_limit: AtomicU32,
    /// How many spins the last successful spinner needed.
    last_spins: AtomicU32,
    flag: FlagLock<T, SystemFlag>,
}

impl<T> AllocationLock<T> {
    pub fn new(guarded: T) -> AllocationLock<T> {
        AllocationLock {
            is_collecting: AtomicBool::new(false),
            spin_limit: AtomicU32::new(FEW_SPINS),
            last_spins: AtomicU32::new(0),
            flag: FlagLock::new(guarded),
        }
    }

    /// Only a wait is timed, so measuring costs an uncontended allocation nothing.
    #[inline]
    pub fn lock(&self, thread: &Mutator) -> Guard<'_, T> {
        self.flag.try_lock().unwrap_or_else(|| thread.during(Activity::LockWait, || self.wait()))
    }

    /// Holds the lock for a few instructions of `work`. A wait is timed until the lock is free again:
    /// reading the clock any sooner would keep the others waiting for longer than the work does.
    #[inline(always)]
    pub fn briefly<R>(&self, thread: &Mutator, work: impl FnOnce(&mut T) -> R) -> R {
        if let Some(mut guard) = self.flag.try_lock() {
            return work(&mut guard);
        }
        std::hint::cold_path();
        thread.during(Activity::LockWait, || work(&mut self.wait()))
    }

    /// For the holder: runs `work` with waiters told not to spin.
    pub fn while_collecting<R>(&self, work: impl FnOnce() -> R) -> R {
        self.is_collecting.store(true, Relaxed);
        let result = work();
        self.is_collecting.store(false, Relaxed);
        result
    }

    #[cold]
    #[inline(never)]
    fn wait(&self) -> Guard<'_, T> {
        if let Some(section) = &self.flag.flag().section {
            section.enter();
            // SAFETY: that has taken the flag.
            return unsafe { self.flag.guard() };
        }
        self.flag.try_lock().or_else(|| self.spin()).unwrap_or_else(|| self.yield_then_sleep())
    }

    fn spin(&self) -> Option<Guard<'_, T>> {
        let last_spins = self.last_spins.load(Relaxed);
        for spins in 0..self.spin_limit.load(Relaxed) {
            if self.is_collecting.load(Relaxed) || platform::processor_count() == 1 {
                return None;
            }
            if spins < last_spins / 2 {
                // Too early to succeed, if last time is a guide: leave the cache line alone.
                (0..10).for_each(|idle| _ = black_box(idle));
            } else if let Some(guard) = self.flag.try_lock() {
                self.last_spins.store(spins, Relaxed);
                self.spin_limit.store(MANY_SPINS, Relaxed);
                return Some(guard);
            }
        }
        self.spin_limit.store(FEW_SPINS, Relaxed);
        None
    }

    fn yield_then_sleep(&self) -> Guard<'_, T> {
        let mut failures = 0;
        loop {
            if let Some(guard) = self.flag.try_lock() {
                return guard;
            }
            match sleep_after(failures) {
                None => thread::yield_now(),
                // In bdwgc a stop ends the longest sleep too, so a waiter may only ever try while a
                // stopper holds the lock, and starve.
                Some(duration) if failures == LAST_DOUBLING => platform::sleep(duration),
                Some(duration) => platform::sleep_until_signal(duration),
            }
            failures = LAST_DOUBLING.min(failures + 1);
        }
    }
}

/// How long to sleep after so many failed attempts, unless it is still time to yield.
fn sleep_after(failures: u32) -> Option<Duration> {
    (failures >= YIELDS).then(|| Duration::from_nanos(1 << failures))
}
