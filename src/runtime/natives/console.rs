//! `Console`: UTF-16 on the heap, UTF-8 outside.

use std::io::{self, BufRead};

use super::table::natives;
use super::text::{Text, leave};
use crate::runtime::{ManagedThread, Stream};

const END_OF_INPUT: i32 = -1;

natives! {
    Blocking Write(thread, text: Option<Text>, ends_line: bool, is_error: bool) =
        write(thread, Text::or_empty(text), ends_line, is_error);
    Blocking Flush(thread) = thread.flush();
    Blocking ReadLine(thread) -> i32 = read_line(thread);
}

fn write(thread: &ManagedThread, mut text: String, ends_line: bool, is_error: bool) {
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
