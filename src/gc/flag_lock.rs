//! One flag and the data that it guards. It cannot wait: how a thread waits is where the collectors'
//! allocation locks differ, so each builds its own on this.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// The flag comes first, and so shares its cache line with the start of what it guards.
#[repr(C)]
pub struct FlagLock<T> {
    is_taken: AtomicBool,
    guarded: UnsafeCell<T>,
}

// SAFETY: `guarded` is reached only through a `Guard`, and there is one of those at a time.
unsafe impl<T: Send> Sync for FlagLock<T> {}

impl<T> FlagLock<T> {
    pub fn new(guarded: T) -> FlagLock<T> {
        FlagLock { is_taken: AtomicBool::new(false), guarded: UnsafeCell::new(guarded) }
    }

    /// One atomic test-and-set.
    #[inline]
    pub fn try_lock(&self) -> Option<Guard<'_, T>> {
        // A guard unlocks when it is dropped, so none may be made on failure.
        if self.is_taken.swap(true, Acquire) { None } else { Some(Guard(self)) }
    }

    /// A plain read, which unlike an attempt leaves the cache line shared.
    #[inline]
    pub fn is_taken(&self) -> bool {
        self.is_taken.load(Relaxed)
    }
}

pub struct Guard<'lock, T>(&'lock FlagLock<T>);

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
