//! Sleeping until a word changes, where the system has no futex. `parking_lot` keeps the queues of sleepers.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot_core::{DEFAULT_PARK_TOKEN, DEFAULT_UNPARK_TOKEN};

/// Sleeps if `word` still holds `expected`. It may return early, so call it in a loop.
pub fn wait(word: &AtomicU32, expected: u32) {
    let is_unchanged = || word.load(SeqCst) == expected;
    // SAFETY: only this module uses the word's address as a key, and no closure panics or parks.
    unsafe { parking_lot_core::park(key(word), is_unchanged, || {}, |_, _| {}, DEFAULT_PARK_TOKEN, None) };
}

/// Wakes every thread that sleeps on `word`.
pub fn wake_all(word: &AtomicU32) {
    // SAFETY: only this module uses the word's address as a key.
    unsafe { parking_lot_core::unpark_all(key(word), DEFAULT_UNPARK_TOKEN) };
}

fn key(word: &AtomicU32) -> usize {
    word.as_ptr().addr()
}
