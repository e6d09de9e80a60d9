//! Strings, characters, and numbers as text.
//!
//! A native that produces text calls [`leave`], and returns the length. The library allocates a
//! string of that length, which may collect, and then has `TakeText` fill it.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::arrays::Elements;
use super::number_format::{self, Refusal};
use super::table::{Value, natives};
use super::{number_parse, unicode};
use crate::object::ObjectRef;
use crate::runtime::ValueType;

natives! {
    Leaf TakeText(_, destination: ObjectRef, index: i32) -> bool = take(destination, index).is_some();
    Leaf TypeName(_, object: ObjectRef) -> i32 = leave(object.descriptor().name);

    Leaf HasTextAt(_, text: Text, index: u32, part: Text) -> bool =
        text.units().get(index as usize..).is_some_and(|rest| rest.starts_with(part.units()));
    Leaf HashText(_, text: Text) -> u32 = FxBuildHasher.hash_one(text.units()) as u32;

    Leaf FormatSigned(_, value: i64, bits: u32, format: Option<Text>) -> i32 =
        leave_number(format, |out, format| number_format::integer(out, value.into(), bits, format));
    Leaf FormatUnsigned(_, value: u64, format: Option<Text>) -> i32 =
        leave_number(format, |out, format| number_format::integer(out, value.into(), u64::BITS, format));
    Leaf FormatSingle(_, value: f32, format: Option<Text>) -> i32 =
        leave_number(format, |out, format| number_format::real(out, value, format));
    Leaf FormatDouble(_, value: f64, format: Option<Text>) -> i32 =
        leave_number(format, |out, format| number_format::real(out, value, format));
    Leaf ParseSingle(_, text: Option<Text>) -> f32 = number_parse::real(&Text::or_empty(text)).unwrap_or(f32::NAN);
    Leaf ParseDouble(_, text: Option<Text>) -> f64 = number_parse::real(&Text::or_empty(text)).unwrap_or(f64::NAN);

    Leaf IsDigit(_, unit: u16) -> bool = unicode::is_digit(unit);
    Leaf IsLetter(_, unit: u16) -> bool = unicode::is_letter(unit);
    Leaf IsUpper(_, unit: u16) -> bool = unicode::is_upper(unit);
    Leaf IsLower(_, unit: u16) -> bool = unicode::is_lower(unit);
    Leaf IsWhiteSpace(_, unit: u16) -> bool = unicode::is_white_space(unit);
    Leaf IsPunctuation(_, unit: u16) -> bool = unicode::is_punctuation(unit);
    Leaf ToUpper(_, unit: u16) -> u16 = unicode::to_upper(unit);
    Leaf ToLower(_, unit: u16) -> u16 = unicode::to_lower(unit);
}

thread_local! {
    /// What the thread's last native left for `TakeText`.
    static LEFT: RefCell<Vec<u16>> = const { RefCell::new(Vec::new()) };
}

/// A parameter that the library declares as `string`. Only compiled code makes one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(ObjectRef);

impl Value for Text {
    const TYPE: ValueType = ValueType::Reference;
    type Widened = Self;
}

impl Value for Option<Text> {
    const TYPE: ValueType = ValueType::Reference;
    type Widened = Self;
}

impl Text {
    pub fn units(&self) -> &[u16] {
        // SAFETY: a string has `length` units, which never change once another can see them.
        unsafe { std::slice::from_raw_parts(self.0.elements().as_ptr(), self.0.length() as usize) }
    }

    /// A copy outside the heap. Half of a surrogate pair becomes U+FFFD, as in .NET.
    pub fn to_utf8(self) -> String {
        String::from_utf16_lossy(self.units())
    }

    pub fn or_empty(text: Option<Text>) -> String {
        text.map(Text::to_utf8).unwrap_or_default()
    }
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
    LEFT.with_borrow_mut(|left| {
        left.clear();
        match write(left, format.as_ref().map_or(&[], Text::units)) {
            Ok(()) => left.len() as i32,
            Err(refusal) => refusal as i32,
        }
    })
}

fn take(destination: ObjectRef, index: i32) -> Option<()> {
    LEFT.with_borrow(|left| {
        let room = Elements::chars(destination, index, left.len().try_into().ok()?)?;
        // SAFETY: `room` is `left.len()` characters of a managed object, and `left` is not in one.
        unsafe { room.start.as_ptr::<u16>().copy_from_nonoverlapping(left.as_ptr(), left.len()) };
        Some(())
    })
}
