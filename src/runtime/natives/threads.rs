//! `Thread`, `Monitor`, and the other use of an object's header: its hash code.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{hint, thread};

use super::export::Export;
use super::monitors;
use super::table::natives;
use super::text::leave;
use super::views::Text;
use crate::object::Object;
use crate::platform;

natives! {
    StartThread(thread: Blocking, object: Object, is_background: bool) -> bool = {
        // SAFETY: the library declares the parameter as a `Thread`.
        unsafe { thread.start_thread(object, is_background) }.map_err(|refusal| leave(&refusal)).is_ok()
    };
    CountAsForeground(thread: Leaf, counts: bool) = thread.count_as_foreground(counts);
    NameThread(thread: Blocking, name: Option<Text>) = {
        let name = Export::begin(thread, name, String::from_utf16_lossy).finish(thread);
        thread.set_name(name)
    };
    Sleep(thread: Blocking, milliseconds: i32) = thread.in_native_mode(|| sleep(milliseconds));
    Yield(thread: Blocking) = thread.in_native_mode(thread::yield_now);
    Spin(thread: Blocking, iterations: i32) = thread.in_native_mode(|| (0..iterations).for_each(|_| hint::spin_loop()));

    IdentityHash(_: Leaf, object: Object) -> u32 = identity_hash(object);
    EnterAtOnce(thread: Leaf, object: Object) -> bool = monitors::try_enter(thread.id(), object);
    EnterMonitor(thread: Blocking, object: Object, milliseconds: i32) -> bool = {
        let deadline = deadline(milliseconds);
        monitors::enter_or_queue(thread.id(), object).is_none_or(|place| thread.in_native_mode(|| place.enter(deadline)))
    };
    ExitMonitor(thread: Leaf, object: Object) -> bool = monitors::exit(thread.id(), object);
    HoldsMonitor(thread: Leaf, object: Object) -> bool = monitors::is_held(thread.id(), object);
    WaitForPulse(thread: Blocking, object: Object, milliseconds: i32) -> bool = {
        let place = monitors::queue_for_pulse(object);
        thread.in_native_mode(|| place.await_pulse(deadline(milliseconds)))
    };
    Pulse(_: Leaf, object: Object, count: u32) = monitors::pulse(object, count as usize);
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

/// Draws a number for the object the first time that it is asked for one.
fn identity_hash(object: Object) -> u32 {
    /// 2^32 over the golden ratio: its multiples are spread as evenly as any can be.
    const STRIDE: u32 = 0x9E37_79B9;
    static LAST: AtomicU32 = AtomicU32::new(STRIDE);

    object.hash_code_or(|| (LAST.fetch_add(STRIDE, Relaxed) >> 1).max(1))
}
