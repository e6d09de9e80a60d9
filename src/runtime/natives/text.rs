//! Strings, characters, and numbers as text.
//!
//! A native that produces text calls [`leave`], and returns the length. The library allocates a
//! string of that length, which may collect, and then has `TakeText` fill it.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::str::FromStr;

use rustc_hash::FxBuildHasher;

use super::export::Export;
use super::number_format::{self, Refusal};
use super::table::natives;
use super::views::{Array, PIECE, Text};
use super::{number_parse, unicode};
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

    FormatSigned(_: Leaf, value: i64, bits: u32, format: Option<Text>) -> i32 =
        leave_number(format, |out, format| number_format::integer(out, value.into(), bits, format));
    FormatUnsigned(_: Leaf, value: u64, format: Option<Text>) -> i32 =
        leave_number(format, |out, format| number_format::integer(out, value.into(), u64::BITS, format));
    FormatSingle(_: Leaf, value: f32, format: Option<Text>) -> i32 =
        leave_number(format, |out, format| number_format::real(out, value, format));
    FormatDouble(_: Leaf, value: f64, format: Option<Text>) -> i32 =
        leave_number(format, |out, format| number_format::real(out, value, format));
    ParseSingle(thread: Blocking, text: Option<Text>) -> f32 =
        Export::begin(thread, text, parse).finish(thread).unwrap_or(f32::NAN);
    ParseDouble(thread: Blocking, text: Option<Text>) -> f64 =
        Export::begin(thread, text, parse).finish(thread).unwrap_or(f64::NAN);

    IsDigit(_: Leaf, unit: u16) -> bool = unicode::is_digit(unit);
    IsLetter(_: Leaf, unit: u16) -> bool = unicode::is_letter(unit);
    IsUpper(_: Leaf, unit: u16) -> bool = unicode::is_upper(unit);
    IsLower(_: Leaf, unit: u16) -> bool = unicode::is_lower(unit);
    IsWhiteSpace(_: Leaf, unit: u16) -> bool = unicode::is_white_space(unit);
    IsPunctuation(_: Leaf, unit: u16) -> bool = unicode::is_punctuation(unit);
    ToUpper(_: Leaf, unit: u16) -> u16 = unicode::to_upper(unit);
    ToLower(_: Leaf, unit: u16) -> u16 = unicode::to_lower(unit);
}

thread_local! {
    /// What the thread's last native left for `TakeText`.
    static LEFT: RefCell<Vec<u16>> = const { RefCell::new(Vec::new()) };
}

fn parse<Real: FromStr>(units: &[u16]) -> Option<Real> {
    number_parse::real(&String::from_utf16_lossy(units))
}

/// Keeps `text` for the thread's next `TakeText`, and returns its length in UTF-16 units.
pub fn leave(text: &str) -> i32 {
    LEFT.with_borrow_mut(|left| {
        left.clear();
        left.extend(text.encode_utf16());
        i32::try_from(left.len()).unwrap_or(i32::MAX)
    })
}

/// As [`leave`], for the text that `write` makes. A refusal takes the place of the length.
fn leave_number(format: Option<Text>, write: impl Fn(&mut Vec<u16>, &[u16]) -> Result<(), Refusal>) -> i32 {
    let format = format.map_or(&[][..], Text::units);
    if format.len() > PIECE {
        return Refusal::NotInMini as i32;
    }
    LEFT.with_borrow_mut(|left| {
        left.clear();
        match write(left, format) {
            Ok(()) => left.len() as i32,
            Err(refusal) => refusal as i32,
        }
    })
}

/// Takes the piece that begins at `start` of what was left.
fn take(destination: Array, index: u32, start: usize) -> Option<()> {
    LEFT.with_borrow(|left| {
        let rest = left.get(start..)?;
        destination.write_chars(index, &rest[..rest.len().min(PIECE)])
    })
}
