//! `Console`: UTF-16 on the heap, UTF-8 outside.

use std::cell::Cell;

use super::export::Export;
use super::table::natives;
use super::text::leave;
use super::views::Text;
use crate::platform::streams::Input;
use crate::runtime::{Blocking, Stream};

const END_OF_INPUT: i32 = -1;
const UNREADABLE: i32 = -2;

natives! {
    Write(thread: Blocking, text: Option<Text>, ends_line: bool, is_error: bool) = {
        let text = Export::begin(thread, text, |units| encode(units, ends_line)).finish(thread);
        thread.write(if is_error { Stream::Error } else { Stream::Output }, text)
    };
    Flush(thread: Blocking) = thread.flush();
    ReadLine(thread: Blocking) -> i32 = read_line(thread);
}

thread_local! {
    /// The first half of a surrogate pair, which ended the thread's last write.
    static HELD_BACK: Cell<Option<u16>> = const { Cell::new(None) };
}

fn encode(units: &[u16], ends_line: bool) -> String {
    // A program that prints a string char by char splits each emoji between two calls.
    let (units, held_back) = match units {
        [whole @ .., half @ 0xD800..0xDC00] if !ends_line => (whole, Some(*half)),
        _ => (units, None),
    };
    let mut text = match HELD_BACK.replace(held_back) {
        None => String::from_utf16_lossy(units),
        Some(half) => String::from_utf16_lossy(&[&[half], units].concat()),
    };
    if ends_line {
        text.push('\n');
    }
    text
}

fn read_line(thread: &mut Blocking) -> i32 {
    // The prompt must be out before the program waits for its answer.
    thread.flush();
    let leave_line =
        |line: Vec<u8>| leave(&String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(&line)));
    match thread.in_native_mode(|| Some(Input::read_line().transpose()?.map(leave_line))) {
        None => END_OF_INPUT,
        Some(Ok(length)) => length,
        Some(Err(error)) => {
            leave(&format!("Cannot read the input: {error}."));
            UNREADABLE
        }
    }
}
