//! Strings and characters.
//!
//! A native that produces text calls [`leave`], and returns the length. The library allocates a
//! string of that length, which may collect, and then has `TakeText` fill it.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::table::natives;
use super::unicode;
use super::views::{Array, PIECE, Text};
use crate::object::Object;

natives! {
    TakeText(_: Leaf, destination: Array, index: u32, start: u32) -> bool =
        take(destination, index, start as usize).is_some();
    LeftLength(_: Leaf) -> u32 = LEFT.with_borrow(Vec::len) as u32;
    TypeName(_: Leaf, object: Object) -> i32 = leave(object.descriptor().name);

    HasTextAt(_: Leaf, text: Text, index: u32, part: Text) -> bool = text.piece(index, part.length()) == Some(part.units());
    HasPieceAt(_: Leaf, text: Text, index: u32, part: Text, start: u32, count: u32) -> bool =
        text.piece(index, count).is_some_and(|piece| Some(piece) == part.piece(start, count));
    HashText(_: Leaf, text: Text, start: u32, count: u32) -> u32 =
        FxBuildHasher.hash_one(text.piece(start, count).unwrap_or_default()) as u32;
    CountChar(_: Leaf, text: Text, start: u32, count: u32, wanted: u16) -> u32 =
        text.piece(start, count).unwrap_or_default().iter().map(|&unit| u32::from(unit == wanted)).sum();

    IsDigit(_: Leaf, point: u32) -> bool = unicode::is_digit(point);
    IsLetter(_: Leaf, point: u32) -> bool = unicode::is_letter(point);
    IsUpper(_: Leaf, point: u32) -> bool = unicode::is_upper(point);
    IsLower(_: Leaf, point: u32) -> bool = unicode::is_lower(point);
    IsWhiteSpace(_: Leaf, point: u32) -> bool = unicode::is_white_space(point);
    IsPunctuation(_: Leaf, point: u32) -> bool = unicode::is_punctuation(point);
    IsNumber(_: Leaf, point: u32) -> bool = unicode::is_in_group(point, 'N');
    IsSymbol(_: Leaf, point: u32) -> bool = unicode::is_in_group(point, 'S');
    IsSeparator(_: Leaf, point: u32) -> bool = unicode::is_in_group(point, 'Z');
    WithCase(_: Leaf, before: u16, unit: u16, upper: bool) -> u16 = unicode::with_case(before, unit, upper);
}

thread_local! {
    /// What the thread's last native left for `TakeText`.
    static LEFT: RefCell<Vec<u16>> = const { RefCell::new(Vec::new()) };
}

/// Keeps `text` for the thread's next `TakeText`, and returns its length in UTF-16 units.
pub fn leave(text: &str) -> i32 {
    leave_written(|left| left.extend(text.encode_utf16()))
}

/// As [`leave`], for the text that `write` makes.
#[inline]
pub fn leave_written(write: impl FnOnce(&mut Vec<u16>)) -> i32 {
    LEFT.with_borrow_mut(|left| {
        left.clear();
        write(left);
        i32::try_from(left.len()).unwrap_or(i32::MAX)
    })
}

/// Takes the piece that begins at `start` of what was left.
fn take(destination: Array, index: u32, start: usize) -> Option<()> {
    LEFT.with_borrow(|left| {
        let rest = left.get(start..)?;
        destination.write_chars(index, &rest[..rest.len().min(PIECE)])
    })
}
