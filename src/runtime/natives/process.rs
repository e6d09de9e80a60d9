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
    Leaf ProcessorNanoseconds(_) -> u64 = platform::processor_time().as_nanos() as u64;
}
