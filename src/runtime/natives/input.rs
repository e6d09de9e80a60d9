//! The console's input, which a program may take by the line, by the character or by the key.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};

use super::table::natives;
use super::text::{leave, leave_written};
use crate::platform::streams::Input;
use crate::runtime::Blocking;

const NOTHING: i32 = -1;
const UNREADABLE: i32 = -2;
const RETURN: u16 = b'\r' as u16;
const LINE_FEED: u16 = b'\n' as u16;

natives! {
    ReadLine(thread: Blocking) -> i32 = read(thread, Input::read_line, take_line);
    ReadChar(thread: Blocking, takes: bool) -> i32 = read(thread, Input::read_line, |unread| first(unread, takes));
    ReadKey(thread: Blocking, waits: bool, takes: bool) -> i32 =
        read(thread, || Input::read_keys(waits), |unread| first(unread, takes));
    ReadsFromTerminal(_: Leaf) -> bool = io::stdin().is_terminal();
}

/// What has come from the system, and the program has yet to take. It is locked only in native mode.
static UNREAD: Mutex<VecDeque<u16>> = Mutex::new(VecDeque::new());

/// Lets `take` have what is unread, or else what `fetch` brings.
fn read(
    thread: &mut Blocking,
    fetch: impl FnOnce() -> io::Result<Vec<u8>>,
    take: impl FnOnce(&mut VecDeque<u16>) -> i32,
) -> i32 {
    // The prompt must be out before the program waits for its answer.
    thread.flush();
    let outcome: io::Result<i32> = thread.in_native_mode(|| {
        let mut unread = UNREAD.lock().unwrap_or_else(PoisonError::into_inner);
        if unread.is_empty() {
            unread.extend(String::from_utf8_lossy(&fetch()?).encode_utf16());
        }
        Ok(if unread.is_empty() { NOTHING } else { take(&mut unread) })
    });
    outcome.unwrap_or_else(|error| {
        leave(&format!("Cannot read the input: {error}."));
        UNREADABLE
    })
}

fn first(unread: &mut VecDeque<u16>, takes: bool) -> i32 {
    let unit = if takes { unread.pop_front() } else { unread.front().copied() };
    unit.map_or(NOTHING, i32::from)
}

/// A line ends with `\n`, `\r` or both.
fn take_line(unread: &mut VecDeque<u16>) -> i32 {
    let end = unread.iter().position(|&unit| unit == RETURN || unit == LINE_FEED).unwrap_or(unread.len());
    let length = leave_written(|left| left.extend(unread.drain(..end)));
    if unread.pop_front() == Some(RETURN) && unread.front() == Some(&LINE_FEED) {
        unread.pop_front();
    }
    length
}
