//! The values of numbers, characters and strings.

use std::num::IntErrorKind;
use std::str::Chars;

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::report::not_in_mini;
use super::tree::Literal;
use super::{Diagnostic, Span};

pub fn number(text: &str, span: Span) -> Result<Literal<'static>, Diagnostic> {
    // By far the most common case.
    if let Ok(value) = text.parse() {
        return Ok(Literal::Integer { value, is_unsigned: false, is_long: false });
    }
    let lower = text.to_ascii_lowercase();
    let parsed = match (lower.strip_prefix("0x"), lower.strip_prefix("0b")) {
        (Some(digits), _) => integer(digits, 16),
        (_, Some(digits)) => integer(digits, 2),
        _ if lower.strip_suffix('m').is_some_and(|digits| real(digits).is_ok()) => {
            return Err(not_in_mini(
                span,
                "`decimal`",
                "drop the `m` to get a `double`, or count cents in a `long`",
            ));
        }
        _ if lower.contains(['.', 'e', 'f', 'd']) => real(&lower),
        _ => integer(&lower, 10),
    };
    parsed.map_err(|problem| match problem {
        BadNumber::Malformed => Diagnostic::error(span, "this is not a valid number").with_hint(
            "numbers look like 42, 1_000L, 0xFF, 0b101, 2.5f or 1e-3, and a name cannot start with a digit",
        ),
        BadNumber::TooLargeFor(ty) => Diagnostic::error(span, format!("this number is too large for `{ty}`")),
    })
}

enum BadNumber {
    Malformed,
    TooLargeFor(&'static str),
}

/// An underscore separates digits, so it cannot end a run of them.
fn without_separators(digits: &str) -> Result<String, BadNumber> {
    let is_misplaced = digits.ends_with('_') || digits.contains("_.");
    if is_misplaced { Err(BadNumber::Malformed) } else { Ok(digits.replace('_', "")) }
}

fn integer(text: &str, radix: u32) -> Result<Literal<'static>, BadNumber> {
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    if !matches!(suffix, "" | "u" | "l" | "ul" | "lu") {
        return Err(BadNumber::Malformed);
    }
    match u64::from_str_radix(&without_separators(digits)?, radix) {
        Ok(value) => {
            Ok(Literal::Integer { value, is_unsigned: suffix.contains('u'), is_long: suffix.contains('l') })
        }
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Err(BadNumber::TooLargeFor("ulong")),
        Err(_) => Err(BadNumber::Malformed),
    }
}

fn real(text: &str) -> Result<Literal<'static>, BadNumber> {
    let digits = without_separators(text.strip_suffix(['f', 'd']).unwrap_or(text))?;
    // A `float` is read as one: going through a `double` would round twice.
    let value = if text.ends_with('f') {
        digits.parse().map(Literal::Float)
    } else {
        digits.parse().map(Literal::Double)
    };
    match value {
        Ok(Literal::Float(f32::INFINITY)) => Err(BadNumber::TooLargeFor("float")),
        Ok(Literal::Double(f64::INFINITY)) => Err(BadNumber::TooLargeFor("double")),
        value => value.map_err(|_| BadNumber::Malformed),
    }
}

/// Which escapes a piece of text has.
#[derive(Clone, Copy)]
pub struct Escapes {
    /// `""` is a quote, and a backslash is itself.
    pub is_verbatim: bool,
    /// `{{` and `}}` are braces.
    pub is_interpolated: bool,
}

/// The UTF-16 code units of the text between two quotes, which lies at `span`.
pub fn text<'a>(arena: &'a Bump, text: &str, span: Span, escapes: Escapes) -> Result<&'a [u16], Diagnostic> {
    let mut units = Vec::with_capacity_in(text.len(), arena);
    let mut characters = text.chars();
    let offset = |characters: &Chars| span.end - characters.as_str().len() as u32;
    while let Some(character) = characters.next() {
        let code = match character {
            '\\' if !escapes.is_verbatim => {
                let start = offset(&characters) - 1;
                escape(&mut characters).ok_or_else(|| {
                    Diagnostic::error(
                        Span { start, end: offset(&characters), ..span },
                        "unknown escape sequence",
                    )
                    .with_hint("write `\\\\` for a backslash, or use a verbatim string: @\"..\"")
                })?
            }
            '"' if escapes.is_verbatim => characters.next().unwrap_or(character).into(),
            '{' | '}' if escapes.is_interpolated => characters.next().unwrap_or(character).into(),
            _ => character.into(),
        };
        match char::from_u32(code) {
            Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16), // half of a surrogate pair
        }
    }
    Ok(units.into_bump_slice())
}

/// Reads what follows a backslash, and gives its code point.
fn escape(characters: &mut Chars) -> Option<u32> {
    Some(match characters.next()? {
        character @ ('\'' | '"' | '\\') => character.into(),
        '0' => 0,
        'a' => 0x07,
        'b' => 0x08,
        't' => 0x09,
        'n' => 0x0a,
        'v' => 0x0b,
        'f' => 0x0c,
        'r' => 0x0d,
        'e' => 0x1b,
        'x' => hexadecimal(characters, 1, 4)?,
        'u' => hexadecimal(characters, 4, 4)?,
        'U' => hexadecimal(characters, 8, 8).filter(|&code| code <= char::MAX.into())?,
        _ => return None,
    })
}

fn hexadecimal(characters: &mut Chars, fewest: usize, most: usize) -> Option<u32> {
    let rest = characters.as_str();
    let length = rest.bytes().take(most).take_while(u8::is_ascii_hexdigit).count();
    *characters = rest[length..].chars();
    u32::from_str_radix(&rest[..length], 16).ok().filter(|_| length >= fewest)
}
