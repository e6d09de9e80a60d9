//! The standard formats: a letter and perhaps a precision, such as `F2`, `E3` or `P0`.

use super::decimal::{Decimal, Rounds, push, push_place};

/// Every precision is below this.
const PRECISION_LIMIT: usize = 10_000;
/// .NET's own limit, from which on a format is invalid.
const INVALID_PRECISION: usize = 1_000_000_000;
/// The decimals of `C`, `F`, `N` and `P` when the format names none.
pub const DEFAULT_DECIMALS: usize = 2;
const DEFAULT_DECIMALS_OF_E: usize = 6;
/// In `G`, a number with more zeros than this after the point has an exponent.
const MOST_LEADING_ZEROS: i32 = 3;
const CURRENCY_SIGN: u16 = '¤' as u16;

/// Why a format cannot be used. The values are what the library's `Formatting` class expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Such as `D` for a real number. .NET refuses these too.
    WrongForType = -1,
    /// The work would hold up a collection.
    TooLong = -2,
}

#[derive(Clone, Copy)]
pub struct Standard {
    pub letter: char,
    pub precision: Option<usize>,
}

impl Standard {
    /// `None` for a custom format.
    #[inline]
    pub fn parse(format: &[u16]) -> Result<Option<Standard>, Refusal> {
        let [letter, digits @ ..] = format else {
            return Ok(Some(Standard { letter: 'G', precision: None }));
        };
        let letter = u8::try_from(*letter).ok().filter(u8::is_ascii_alphabetic);
        let append = |number: usize, &unit: &u16| {
            let digit = char::from_u32(unit.into())?.to_digit(10)?;
            Some((number * 10 + digit as usize).min(INVALID_PRECISION))
        };
        match letter.zip(digits.iter().try_fold(0, append)) {
            None => Ok(None),
            Some((_, INVALID_PRECISION)) => Err(Refusal::WrongForType),
            Some((_, PRECISION_LIMIT..)) => Err(Refusal::TooLong),
            Some((letter, precision)) => {
                Ok(Some(Standard { letter: letter.into(), precision: digits.first().map(|_| precision) }))
            }
        }
    }

    /// Whether a real number gets the fewest digits that read back as the same number.
    pub fn is_shortest(self) -> bool {
        matches!((self.letter, self.precision), ('R' | 'r', _) | ('G' | 'g', None | Some(0)))
    }

    pub fn exponent_letter(self) -> char {
        if self.letter.is_ascii_uppercase() { 'E' } else { 'e' }
    }

    pub fn write_integer(self, out: &mut Vec<u16>, number: &Decimal) -> Result<(), Refusal> {
        match (self.letter, self.precision.unwrap_or(0)) {
            ('D' | 'd', width) | ('G' | 'g' | 'R' | 'r', width @ 0) => {
                push_sign(out, number);
                out.extend((0..number.point.max(width as i32).max(1)).rev().map(|place| number.digit(place)));
                Ok(())
            }
            _ => self.write(out, number),
        }
    }

    /// Writes any format but those that keep all of a number's digits.
    pub fn write(self, out: &mut Vec<u16>, number: &dyn Rounds) -> Result<(), Refusal> {
        let decimals = self.precision.unwrap_or(DEFAULT_DECIMALS);
        match self.letter.to_ascii_uppercase() {
            'F' => push_signed(out, &number.to_decimals(decimals), decimals, false),
            'N' => push_signed(out, &number.to_decimals(decimals), decimals, true),
            'C' => push_money(out, &number.to_decimals(decimals), decimals),
            'P' => {
                push_signed(out, &number.to_decimals(decimals + 2).shifted(2), decimals, true);
                push(out, " %");
            }
            'E' => {
                let decimals = self.precision.unwrap_or(DEFAULT_DECIMALS_OF_E);
                let mut mantissa = number.to_digits(decimals + 1);
                let exponent = mantissa.normalize(1);
                push_signed(out, &mantissa, decimals, false);
                push(out, &format!("{}{exponent:+04}", self.letter));
            }
            'G' | 'R' if let Some(digits @ 1..) = self.precision => {
                push_general(out, &number.to_digits(digits), digits, self.exponent_letter());
            }
            _ => return Err(Refusal::WrongForType),
        }
        Ok(())
    }
}

/// All the digits that `number` has, with an exponent only if it is large or small.
pub fn push_general(out: &mut Vec<u16>, number: &Decimal, most_whole_digits: usize, exponent_letter: char) {
    if (-MOST_LEADING_ZEROS..=most_whole_digits as i32).contains(&number.point) {
        return push_signed(out, number, number.decimals() as usize, false);
    }
    let mut mantissa = number.clone();
    let exponent = mantissa.normalize(1);
    push_signed(out, &mantissa, mantissa.decimals() as usize, false);
    push(out, &format!("{exponent_letter}{exponent:+03}"));
}

/// A debt stands in parentheses.
fn push_money(out: &mut Vec<u16>, number: &Decimal, decimals: usize) {
    let (open, close) = if number.is_negative { ("(", ")") } else { ("", "") };
    push(out, open);
    out.push(CURRENCY_SIGN);
    push_unsigned(out, number, decimals, true);
    push(out, close);
}

fn push_sign(out: &mut Vec<u16>, number: &Decimal) {
    if number.is_negative {
        push(out, "-");
    }
}

fn push_signed(out: &mut Vec<u16>, number: &Decimal, decimals: usize, is_grouped: bool) {
    push_sign(out, number);
    push_unsigned(out, number, decimals, is_grouped);
}

fn push_unsigned(out: &mut Vec<u16>, number: &Decimal, decimals: usize, is_grouped: bool) {
    for place in (-(decimals as i32)..number.point.max(1)).rev() {
        if place == -1 {
            push(out, ".");
        }
        push_place(out, number, place, is_grouped);
    }
}
