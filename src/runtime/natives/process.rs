//! The process: its arguments and environment, its clocks, and its end.

use std::time::UNIX_EPOCH;

use super::export::Export;
use super::table::natives;
use super::text::leave;
use super::views::Text;

use crate::platform;
use crate::runtime::Blocking;

natives! {
    Exit(thread: Blocking, status: i32) = thread.exit(status);

    ArgumentCount(thread: Leaf) -> i32 = thread.arguments().len() as i32;
    Argument(thread: Blocking, index: u32) -> i32 = argument(thread, index as usize);

    Variable(thread: Blocking, name: Option<Text>) -> i32 = {
        let name = Export::begin(thread, name, String::from_utf16_lossy).finish(thread);
        thread.in_native_mode(|| std::env::var_os(name).map_or(-1, |value| leave(&value.to_string_lossy())))
    };

    ProcessorCount(_: Leaf) -> i32 = platform::processor_count() as i32;
    Nanoseconds(_: Leaf) -> u64 = platform::now().as_nanos() as u64;
    ProcessorNanoseconds(_: Leaf) -> u64 = platform::processor_time().as_nanos() as u64;
    UnixNanoseconds(_: Leaf) -> u64 = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    LocalOffset(thread: Blocking, unix_seconds: i64) -> i32 = thread.in_native_mode(|| platform::local_offset(unix_seconds));
}

fn argument(thread: &mut Blocking, index: usize) -> i32 {
    let argument = &thread.arguments()[index];
    thread.in_native_mode(|| leave(argument))
}
