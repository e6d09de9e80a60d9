//! The process: its arguments, its clocks, and its end.

use super::export::Export;
use super::table::natives;
use super::text::leave;
use super::views::Text;
use crate::platform;
use crate::runtime::Blocking;

natives! {
    Fail(thread: Blocking, type_name: Option<Text>, message: Option<Text>) = {
        let exports = [type_name, message].map(|text| Export::begin(thread, text, String::from_utf16_lossy));
        let [type_name, message] = exports.map(|export| export.finish(thread));
        thread.fail(&type_name, &message)
    };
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
