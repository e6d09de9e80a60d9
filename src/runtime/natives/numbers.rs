//! Numbers to text and back.

use super::export::Export;
use super::number_format::{self, Refusal};
use super::number_parse;
use super::table::natives;
use super::text::leave_written;
use super::views::{PIECE, Text};

natives! {
    FormatSigned(_: Leaf, value: i64, bits: u32, format: Option<Text>) -> i32 =
        leave_number(units(format), |out, format| number_format::integer(out, value.into(), bits, format));
    FormatUnsigned(_: Leaf, value: u64, format: Option<Text>) -> i32 =
        leave_number(units(format), |out, format| number_format::integer(out, value.into(), u64::BITS, format));
    FormatSingle(_: Leaf, value: f32, format: Option<Text>) -> i32 =
        leave_number(units(format), |out, format| number_format::real(out, value, format));
    FormatDouble(_: Leaf, value: f64, format: Option<Text>) -> i32 =
        leave_number(units(format), |out, format| number_format::real(out, value, format));
    FormatDigits(thread: Blocking, digits: Option<Text>, format: Option<Text>) -> i32 = {
        let digits = Export::begin(thread, digits, String::from_utf16_lossy);
        let format = Export::begin(thread, format, <[u16]>::to_vec);
        let digits = digits.finish(thread);
        let format = format.finish(thread);
        thread.in_native_mode(|| leave_number(&format, |out, format| number_format::big_integer(out, &digits, format)))
    };

    ParseSingle(thread: Blocking, text: Option<Text>, styles: u32) -> f32 =
        Export::begin(thread, text, parser(number_parse::real, styles)).finish(thread).unwrap_or(f32::NAN);
    ParseDouble(thread: Blocking, text: Option<Text>, styles: u32) -> f64 =
        Export::begin(thread, text, parser(number_parse::real, styles)).finish(thread).unwrap_or(f64::NAN);
    ParseInteger(thread: Blocking, text: Option<Text>, styles: u32) -> i64 =
        Export::begin(thread, text, parser(number_parse::integer, styles)).finish(thread).unwrap_or(0) as i64;
    JudgeInteger(thread: Blocking, text: Option<Text>, styles: u32, least: i64, most: u64) -> i32 = {
        let value = Export::begin(thread, text, parser(number_parse::integer, styles)).finish(thread);
        judge(value, least.into(), most.into()) as i32
    };
}

/// The library has the same enum.
enum Parsed {
    Number,
    Malformed,
    OutOfRange,
}

fn judge(value: Option<i128>, least: i128, most: i128) -> Parsed {
    match value {
        None => Parsed::Malformed,
        Some(value) if (least..=most).contains(&value) => Parsed::Number,
        Some(_) => Parsed::OutOfRange,
    }
}

fn parser<T>(parse: fn(&str, u32) -> T, styles: u32) -> impl FnOnce(&[u16]) -> T {
    move |units| parse(&String::from_utf16_lossy(units), styles)
}

fn units(format: Option<Text<'_>>) -> &[u16] {
    format.map_or(&[], Text::units)
}

/// Leaves the text that `write` makes. A refusal takes the place of its length.
fn leave_number(format: &[u16], write: impl Fn(&mut Vec<u16>, &[u16]) -> Result<(), Refusal>) -> i32 {
    if format.len() > PIECE {
        return Refusal::TooLong as i32;
    }
    let mut outcome = Ok(());
    let length = leave_written(|left| outcome = write(left, format));
    outcome.map_or_else(|refusal| refusal as i32, |()| length)
}
