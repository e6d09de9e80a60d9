//! `Console`: UTF-16 on the heap, UTF-8 outside.

use std::cell::Cell;
use std::io::{self, BufRead};

use super::table::natives;
use super::text::{Text, leave};
use crate::runtime::{ManagedThread, Stream};

const END_OF_INPUT: i32 = -1;

natives! {
    Blocking Write(thread, text: Option<Text>, ends_line: bool, is_error: bool) =
        write(thread, text.as_ref().map_or(&[], Text::units), ends_line, is_error);
    Blocking Flush(thread) = thread.flush();
    Blocking ReadLine(thread) -> i32 = read_line(thread);
}

thread_local! {
    /// The first half of a surrogate pair, which ended the thread's last write.
    static HELD_BACK: Cell<Option<u16>> = const { Cell::new(None) };
}

fn write(thread: &ManagedThread, units: &[u16], ends_line: bool, is_error: bool) {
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
    thread.write(if is_error { Stream::Error } else { Stream::Output }, text.as_bytes());
}

fn read_line(thread: &ManagedThread) -> i32 {
    // The prompt must be out before the program waits for its answer.
    thread.flush();
    match thread.in_native_mode(|| io::stdin().lock().split(b'\n').next()) {
        None => END_OF_INPUT,
        Some(Ok(line)) => leave(&String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(&line))),
        Some(Err(error)) => thread.fail("System.IO.IOException", &format!("Cannot read the input: {error}.")),
    }
}
