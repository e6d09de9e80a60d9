//! Numbers from text, by .NET's rules. The library parses plain integers itself.

use std::borrow::Cow;
use std::str::FromStr;

/// The bits of `NumberStyles`, each of which allows something besides digits.
mod style {
    pub const LEADING_WHITE: u32 = 1;
    pub const TRAILING_WHITE: u32 = 2;
    pub const LEADING_SIGN: u32 = 4;
    pub const TRAILING_SIGN: u32 = 8;
    pub const PARENTHESES: u32 = 16;
    pub const POINT: u32 = 32;
    pub const THOUSANDS: u32 = 64;
    pub const EXPONENT: u32 = 128;
    pub const CURRENCY: u32 = 256;
}

/// Parses a `float` or a `double`, rounding once. It leaves "NaN" to the library.
pub fn real<T: FromStr + std::ops::Neg<Output = T>>(text: &str, styles: u32) -> Option<T> {
    let Some(number) = Number::scan(text, styles) else {
        let word = text.trim();
        let is_infinity = word.strip_prefix(['+', '-']).unwrap_or(word).eq_ignore_ascii_case("Infinity");
        return word.parse().ok().filter(|_| is_infinity);
    };
    let magnitude: T = number.without_commas().parse().ok()?;
    Some(if number.is_negative { -magnitude } else { magnitude })
}

/// Parses an integer. One that has a fraction, or is larger than any type, gives `i128::MAX`.
pub fn integer(text: &str, styles: u32) -> Option<i128> {
    let number = Number::scan(text, styles)?;
    let sign = if number.is_negative { -1 } else { 1 };
    Some(whole_value(&number.without_commas()).map_or(i128::MAX, |magnitude| sign * i128::from(magnitude)))
}

fn whole_value(plain: &str) -> Option<u64> {
    let (mantissa, exponent) = plain.split_once(['e', 'E']).unwrap_or((plain, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let padded = [whole, fraction].concat();
    let digits = padded.trim_end_matches('0');
    if digits.is_empty() {
        return Some(0);
    }
    let zeros = i64::from(exponent.parse::<i32>().ok()?) + whole.len() as i64 - digits.len() as i64;
    digits.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(zeros.try_into().ok()?)?)
}

struct Number<'t> {
    is_negative: bool,
    /// The digits, with their commas, point and exponent.
    body: &'t str,
}

impl<'t> Number<'t> {
    fn scan(text: &'t str, styles: u32) -> Option<Number<'t>> {
        let mut scanner = Scanner { rest: text.trim_end_matches('\0'), styles, sign: None };
        scanner.prefix();
        let body = scanner.body()?;
        scanner.suffix();
        let is_complete = scanner.rest.is_empty() && scanner.sign != Some('(');
        is_complete.then_some(Number { is_negative: matches!(scanner.sign, Some('-' | ')')), body })
    }

    /// This much is in Rust's grammar too.
    fn without_commas(&self) -> Cow<'t, str> {
        if self.body.contains(',') { self.body.replace(',', "").into() } else { self.body.into() }
    }
}

struct Scanner<'t> {
    rest: &'t str,
    /// What is still allowed.
    styles: u32,
    /// The last of `+`, `-`, `(` and `)` that was read.
    sign: Option<char>,
}

impl<'t> Scanner<'t> {
    fn prefix(&mut self) {
        let mut has_currency = false;
        loop {
            // A space may follow a sign only where there is a currency sign too.
            if self.sign.is_none() || has_currency {
                self.skip_white(style::LEADING_WHITE);
            }
            if self.accept_currency() {
                has_currency = true;
            } else if !self.accept_sign(style::LEADING_SIGN, "+-")
                && !self.accept_sign(style::PARENTHESES, "(")
            {
                return;
            }
        }
    }

    fn body(&mut self) -> Option<&'t str> {
        let start = self.rest;
        let mut has_digits = self.skip_digits();
        while has_digits && self.accept(style::THOUSANDS, ",").is_some() {
            self.skip_digits();
        }
        if self.accept(style::POINT, ".").is_some() {
            has_digits |= self.skip_digits();
        }
        if self.accept(style::EXPONENT, "eE").is_some() {
            self.accept(style::EXPONENT, "+-");
            has_digits &= self.skip_digits();
        }
        has_digits.then(|| &start[..start.len() - self.rest.len()])
    }

    fn suffix(&mut self) {
        loop {
            self.skip_white(style::TRAILING_WHITE);
            if self.sign == Some('(') && self.accept(style::PARENTHESES, ")").is_some() {
                self.sign = Some(')');
            } else if !self.accept_currency() && !self.accept_sign(style::TRAILING_SIGN, "+-") {
                return;
            }
        }
    }

    /// Reads one of `choices`, if `style` is allowed.
    fn accept(&mut self, style: u32, choices: &str) -> Option<char> {
        let next = self.rest.chars().next().filter(|_| self.styles & style != 0)?;
        self.rest = choices.chars().any(|choice| choice == next).then(|| &self.rest[next.len_utf8()..])?;
        Some(next)
    }

    fn accept_sign(&mut self, style: u32, signs: &str) -> bool {
        self.sign.is_none() && self.accept(style, signs).inspect(|&sign| self.sign = Some(sign)).is_some()
    }

    fn accept_currency(&mut self) -> bool {
        self.accept(style::CURRENCY, "¤").inspect(|_| self.styles &= !style::CURRENCY).is_some()
    }

    fn skip_white(&mut self, style: u32) {
        if self.styles & style != 0 {
            self.rest = self.rest.trim_start_matches(|c| matches!(c, '\t'..='\r' | ' '));
        }
    }

    fn skip_digits(&mut self) -> bool {
        let count = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        self.rest = &self.rest[count..];
        count > 0
    }
}

#[cfg(test)]
mod tests {
    //! Every outcome was recorded from .NET 10.

    use super::style::*;

    fn real(text: &str) -> Option<f64> {
        let float = LEADING_WHITE | TRAILING_WHITE | LEADING_SIGN | POINT | EXPONENT;
        super::real(text, float | THOUSANDS)
    }

    #[test]
    fn signs_commas_exponents_and_padding_are_accepted() {
        for (text, value) in [
            ("1,234.5", 1234.5),
            ("1,,2,", 12.0),
            ("1.", 1.0),
            ("-.5e+2", -50.0),
            (" 1 ", 1.0),
            ("1\0", 1.0),
            ("1e-400", 0.0),
            ("1e400", f64::INFINITY),
            ("-infinity", f64::NEG_INFINITY),
            ("\u{a0}Infinity", f64::INFINITY),
        ] {
            assert_eq!(real(text), Some(value), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in
            ["", ".", ",1", "1.2,3", "1e", "e5", "inf", "∞", "\u{a0}1", "- 1", "1-", "+-1", "0x1", "1f"]
        {
            assert_eq!(real(text), None, "{text}");
        }
    }
}
