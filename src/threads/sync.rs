//! What this folder's threads synchronise with. `tests/memory_model` puts a model checker's versions in its place.
//!
//! The mutex is the standard library's. `parking_lot` queues waiters in a table that all its locks share, so a
//! thread stopped inside any of them could block the stopper.

pub(super) use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{self, MutexGuard, PoisonError, TryLockError};

pub(super) use crate::platform::{futex, processor_count};

/// A mutex that a panic does not poison, so that threads can still detach after one.
#[derive(Default)]
pub(super) struct Mutex<T>(sync::Mutex<T>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Mutex<T> {
        Mutex(sync::Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}
