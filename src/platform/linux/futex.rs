//! Sleeping until a word changes. Unlike a condition variable, this is safe in a signal handler.

use std::ptr;
use std::sync::atomic::AtomicU32;

/// Sleeps if `word` still holds `expected`. It may return early, so call it in a loop.
pub fn wait(word: &AtomicU32, expected: u32) {
    call(word, libc::FUTEX_WAIT, expected);
}

/// Wakes every thread that sleeps on `word`.
pub fn wake_all(word: &AtomicU32) {
    call(word, libc::FUTEX_WAKE, i32::MAX as u32);
}

fn call(word: &AtomicU32, operation: i32, value: u32) {
    let (operation, no_timeout) = (operation | libc::FUTEX_PRIVATE_FLAG, ptr::null::<libc::timespec>());
    // SAFETY: the kernel only reads `word`, which is borrowed for the whole call.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, value, no_timeout) };
}
