//! One flag and the data that it guards. It cannot wait: how a thread waits is where the collectors'
//! allocation locks differ, so each builds its own on this.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// # Safety
/// One thread at a time has taken it, and sees all that the last one wrote.
pub unsafe trait Flag {
    fn try_take(&self) -> bool;

    /// # Safety
    /// The calling thread has taken it.
    unsafe fn give_back(&self);
}

// SAFETY: only one swap finds it false, and that acquires what the last store released.
unsafe impl Flag for AtomicBool {
    /// One atomic test-and-set.
    #[inline]
    fn try_take(&self) -> bool {
        !self.swap(true, Acquire)
    }

    #[inline]
    unsafe fn give_back(&self) {
        self.store(false, Release);
    }
}

/// The flag comes first, and so shares its cache line with the start of what it guards.
#[repr(C)]
pub struct FlagLock<T, F = AtomicBool> {
    flag: F,
    guarded: UnsafeCell<T>,
}

// SAFETY: `guarded` is reached only through a `Guard`, and there is one of those at a time.
unsafe impl<T: Send, F: Sync> Sync for FlagLock<T, F> {}

impl<T, F: Flag + Default> FlagLock<T, F> {
    pub fn new(guarded: T) -> FlagLock<T, F> {
        FlagLock { flag: F::default(), guarded: UnsafeCell::new(guarded) }
    }

    #[inline]
    pub fn try_lock(&self) -> Option<Guard<'_, T, F>> {
        // SAFETY: it has just been taken.
        self.flag.try_take().then(|| unsafe { self.guard() })
    }

    pub fn flag(&self) -> &F {
        &self.flag
    }

    /// # Safety
    /// The calling thread has taken the flag, and has no guard for it yet.
    #[inline]
    pub unsafe fn guard(&self) -> Guard<'_, T, F> {
        Guard(self, PhantomData)
    }
}

impl<T> FlagLock<T> {
    /// A plain read, which unlike an attempt leaves the cache line shared.
    #[inline]
    pub fn is_taken(&self) -> bool {
        self.flag.load(Relaxed)
    }
}

/// The pointer keeps it on the thread that took the flag.
pub struct Guard<'lock, T, F: Flag = AtomicBool>(&'lock FlagLock<T, F>, PhantomData<*const ()>);

impl<T, F: Flag> Deref for Guard<'_, T, F> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard is the proof that the lock is held.
        unsafe { &*self.0.guarded.get() }
    }
}

impl<T, F: Flag> DerefMut for Guard<'_, T, F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard is the proof that the lock is held, and it is borrowed uniquely.
        unsafe { &mut *self.0.guarded.get() }
    }
}

impl<T, F: Flag> Drop for Guard<'_, T, F> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this guard is the proof that this thread has taken it.
        unsafe { self.0.flag.give_back() };
    }
}
