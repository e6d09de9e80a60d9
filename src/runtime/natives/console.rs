//! The console's output: UTF-16 on the heap, UTF-8 outside.

use std::cell::Cell;
use std::io::{self, IsTerminal};
use std::sync::atomic::AtomicU16;

use super::export::Export;
use super::table::natives;
use super::views::{Array, Text};
use crate::platform::LINE_END;
use crate::platform::shared::SharedInteger;
use crate::runtime::Stream;

natives! {
    Write(thread: Blocking, text: Option<Text>, ends_line: bool, is_error: bool) = {
        let text = Export::begin(thread, text, |units| encode(units, ends_line)).finish(thread);
        thread.write(stream(is_error), text)
    };
    WriteChar(thread: Blocking, unit: u16, ends_line: bool, is_error: bool) =
        thread.write(stream(is_error), encode(&[unit], ends_line));
    WriteChars(thread: Blocking, chars: Array, index: u32, count: u32, ends_line: bool, is_error: bool) = {
        let units = Vec::from_iter(chars.integers::<AtomicU16>(index, count).into_iter().flatten().map(AtomicU16::get));
        thread.write(stream(is_error), encode(&units, ends_line))
    };
    EndsLinesWithReturn(_: Leaf) -> bool = LINE_END.starts_with('\r');
    Flush(thread: Blocking) = thread.flush();
    WritesToTerminal(_: Leaf, is_error: bool) -> bool =
        if is_error { io::stderr().is_terminal() } else { io::stdout().is_terminal() };
}

fn stream(is_error: bool) -> Stream {
    if is_error { Stream::Error } else { Stream::Output }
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
        text.push_str(LINE_END);
    }
    text
}
