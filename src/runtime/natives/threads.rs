//! `Thread`, `Monitor`, and the other use of an object's header: its hash code.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{hint, thread};

use super::monitors;
use super::table::natives;
use super::text::Text;
use crate::object::ObjectRef;
use crate::platform;
use crate::runtime::ManagedThread;

natives! {
    Blocking StartThread(thread, object: ObjectRef, is_background: bool) = thread.start_thread(object, is_background);
    Leaf CountAsForeground(thread, counts: bool) = count_as_foreground(thread, counts);
    Leaf NameThread(thread, name: Text) = thread.set_name(name.to_utf8());
    Blocking Sleep(thread, milliseconds: i32) = thread.in_native_mode(|| sleep(milliseconds));
    Blocking Yield(thread) = thread.in_native_mode(thread::yield_now);
    Blocking Spin(thread, iterations: i32) = thread.in_native_mode(|| (0..iterations).for_each(|_| hint::spin_loop()));

    Leaf IdentityHash(_, object: ObjectRef) -> u32 = identity_hash(object);
    Leaf EnterAtOnce(thread, object: ObjectRef) -> bool = monitors::try_enter(thread, object);
    Blocking EnterMonitor(thread, object: ObjectRef, milliseconds: i32) -> bool =
        monitors::enter(thread, object, deadline(milliseconds));
    Leaf ExitMonitor(thread, object: ObjectRef) -> bool = monitors::exit(thread, object);
    Leaf HoldsMonitor(thread, object: ObjectRef) -> bool = monitors::is_held(thread, object);
    Blocking WaitForPulse(thread, object: ObjectRef, milliseconds: i32) -> bool =
        monitors::wait(thread, object, deadline(milliseconds));
    Leaf Pulse(_, object: ObjectRef, count: u32) = monitors::pulse(object, count as usize);
}

/// As in .NET, `Sleep(0)` offers the processor to another thread.
fn sleep(milliseconds: i32) {
    match timeout(milliseconds) {
        Some(Duration::ZERO) => thread::yield_now(),
        time => platform::sleep(time.unwrap_or(Duration::MAX)),
    }
}

/// A negative timeout is endless.
fn timeout(milliseconds: i32) -> Option<Duration> {
    u64::try_from(milliseconds).ok().map(Duration::from_millis)
}

fn deadline(milliseconds: i32) -> Option<Instant> {
    timeout(milliseconds).map(|timeout| Instant::now() + timeout)
}

/// A running thread has moved to the foreground, or out of it.
fn count_as_foreground(thread: &ManagedThread, counts: bool) {
    let endings = &thread.runtime.endings;
    if counts { endings.foreground_thread_starts() } else { endings.foreground_thread_ends() }
}

/// Draws a number for the object the first time that it is asked for one.
fn identity_hash(object: ObjectRef) -> u32 {
    /// 2^32 over the golden ratio: its multiples are spread as evenly as any can be.
    const STRIDE: u32 = 0x9E37_79B9;
    static LAST: AtomicU32 = AtomicU32::new(STRIDE);

    let header = object.hash_word();
    if header.load(Relaxed) == 0 {
        let drawn = (LAST.fetch_add(STRIDE, Relaxed) >> 1).max(1);
        // If another thread gets there first, its number stands.
        let _ = header.compare_exchange(0, drawn, Relaxed, Relaxed);
    }
    header.load(Relaxed)
}
