//! The process: its arguments, its clocks, and its end.

use super::table::natives;
use super::text::{Text, leave};
use crate::platform;

natives! {
    Blocking Fail(thread, type_name: Text, message: Option<Text>) =
        thread.fail(&type_name.to_utf8(), &Text::or_empty(message));
    Blocking Exit(thread, status: i32) = thread.exit(status);

    Leaf ArgumentCount(thread) -> i32 = thread.runtime.arguments.len() as i32;
    Leaf Argument(thread, index: i32) -> i32 = leave(&thread.runtime.arguments[index as usize]);

    Leaf ProcessorCount(_) -> i32 = platform::processor_count() as i32;
    Leaf Nanoseconds(_) -> u64 = platform::now().as_nanos() as u64;
    Leaf ProcessorNanoseconds(_) -> i64 = processor_nanoseconds();
}

/// The processor time that all threads of the process have used.
fn processor_nanoseconds() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}
