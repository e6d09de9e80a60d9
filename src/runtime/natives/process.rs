//! The process: its arguments, its clocks, and its end.

use super::table::natives;
use super::text::leave;
use crate::platform;
use crate::runtime::Blocking;

natives! {
    Exit(thread: Blocking, status: i32) = thread.exit(status);

    ArgumentCount(thread: Leaf) -> i32 = thread.arguments().len() as i32;
    Argument(thread: Blocking, index: u32) -> i32 = argument(thread, index as usize);

    ProcessorCount(_: Leaf) -> i32 = platform::processor_count() as i32;
    Nanoseconds(_: Leaf) -> u64 = platform::now().as_nanos() as u64;
    ProcessorNanoseconds(_: Leaf) -> u64 = platform::processor_time().as_nanos() as u64;
}

fn argument(thread: &mut Blocking, index: usize) -> i32 {
    let argument = &thread.arguments()[index];
    thread.in_native_mode(|| leave(argument))
}
