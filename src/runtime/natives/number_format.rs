//! Numbers as text, exactly as .NET writes them in its invariant culture.
//!
//! A game formats numbers on every frame, so the usual cases append to the caller's buffer and allocate nothing.

use std::iter::repeat_n;

/// Every precision is below this.
const PRECISION_LIMIT: usize = 10_000;
/// The decimals of `F` and `N` when the format names none.
const DEFAULT_DECIMALS: usize = 2;
/// The shortest form of a number with more zeros than this after the point has an exponent.
const MOST_LEADING_ZEROS: i32 = 3;

/// Why a format cannot be used. The values are what the library's `Formatting` class expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// `D` or `X` for a real number, which .NET refuses too.
    WrongForType = -1,
    NotInMini = -2,
}

/// A format such as `F2`.
enum Format {
    /// No format, `G` or `R`: the fewest digits that read back as the same number.
    Shortest {
        exponent_letter: char,
    },
    Fixed {
        decimals: usize,
        grouped: bool,
    },
    Decimal {
        width: usize,
    },
    Hexadecimal {
        width: usize,
        digits: &'static [u8; 16],
    },
}

impl Format {
    fn parse(format: &[u16]) -> Result<Format, Refusal> {
        let [letter, digits @ ..] = format else { return Ok(Format::Shortest { exponent_letter: 'E' }) };
        let precision = if digits.is_empty() { None } else { Some(precision(digits)?) };
        let (decimals, width) = (precision.unwrap_or(DEFAULT_DECIMALS), precision.unwrap_or(0));
        match u8::try_from(*letter).map_err(|_| Refusal::NotInMini)? {
            b'G' | b'R' if precision.is_none() => Ok(Format::Shortest { exponent_letter: 'E' }),
            b'g' | b'r' if precision.is_none() => Ok(Format::Shortest { exponent_letter: 'e' }),
            b'F' | b'f' => Ok(Format::Fixed { decimals, grouped: false }),
            b'N' | b'n' => Ok(Format::Fixed { decimals, grouped: true }),
            b'D' | b'd' => Ok(Format::Decimal { width }),
            b'X' => Ok(Format::Hexadecimal { width, digits: b"0123456789ABCDEF" }),
            b'x' => Ok(Format::Hexadecimal { width, digits: b"0123456789abcdef" }),
            _ => Err(Refusal::NotInMini),
        }
    }
}

fn precision(digits: &[u16]) -> Result<usize, Refusal> {
    let append = |number: usize, &unit: &u16| {
        let digit = char::from_u32(unit.into())?.to_digit(10)?;
        Some(number * 10 + digit as usize).filter(|&number| number < PRECISION_LIMIT)
    };
    digits.iter().try_fold(0, append).ok_or(Refusal::NotInMini)
}

/// An integer whose type is `bits` wide, which is how far `X` extends the sign of a negative one.
pub fn integer(out: &mut Vec<u16>, value: i128, bits: u32, format: &[u16]) -> Result<(), Refusal> {
    let (negative, magnitude) = (value < 0, value.unsigned_abs() as u64);
    match Format::parse(format)? {
        Format::Shortest { .. } => push_decimal(out, negative, magnitude, 0),
        Format::Decimal { width } => push_decimal(out, negative, magnitude, width),
        Format::Hexadecimal { width, digits } => {
            push_digits(out, (value & ((1 << bits) - 1)) as u64, width, digits);
        }
        Format::Fixed { decimals, grouped } => {
            push_decimal(out, negative, magnitude, 0);
            push_fraction(out, 0, decimals);
            group_if(grouped, out);
        }
    }
    Ok(())
}

fn push(out: &mut Vec<u16>, ascii: &str) {
    out.extend(ascii.bytes().map(u16::from));
}

/// At least `width` digits, and at least one.
fn push_digits<const RADIX: usize>(out: &mut Vec<u16>, mut number: u64, width: usize, digits: &[u8; RADIX]) {
    let (start, count) = (out.len(), number.checked_ilog(RADIX as u64).unwrap_or(0) as usize + 1);
    out.resize(start + count.max(width), 0);
    for place in out[start..].iter_mut().rev() {
        *place = digits[number as usize % RADIX].into();
        number /= RADIX as u64;
    }
}

fn push_decimal(out: &mut Vec<u16>, negative: bool, magnitude: u64, width: usize) {
    if negative {
        push(out, "-");
    }
    push_digits(out, magnitude, width, b"0123456789");
}

fn push_fraction(out: &mut Vec<u16>, fraction: u64, decimals: usize) {
    if decimals > 0 {
        push(out, ".");
        push_decimal(out, false, fraction, decimals);
    }
}

/// `float` or `double`.
pub trait Real: zmij::Float + Into<f64> + Copy {
    /// The shortest form of a number with more digits than this before the point has an exponent.
    const MOST_WHOLE_DIGITS: i32;
}

impl Real for f32 {
    const MOST_WHOLE_DIGITS: i32 = 9;
}

impl Real for f64 {
    const MOST_WHOLE_DIGITS: i32 = 17;
}

pub fn real<T: Real>(out: &mut Vec<u16>, value: T, format: &[u16]) -> Result<(), Refusal> {
    match value.into() {
        f64::INFINITY => push(out, "Infinity"),
        f64::NEG_INFINITY => push(out, "-Infinity"),
        exact if exact.is_nan() => push(out, "NaN"),
        exact => match Format::parse(format)? {
            Format::Shortest { exponent_letter } => push_shortest(out, value, exponent_letter),
            Format::Fixed { decimals, grouped } => {
                push_fixed(out, exact, decimals);
                group_if(grouped, out);
            }
            Format::Decimal { .. } | Format::Hexadecimal { .. } => return Err(Refusal::WrongForType),
        },
    }
    Ok(())
}

/// Like .NET, Rust rounds the exact binary value, and a tie goes to the even digit.
fn push_fixed(out: &mut Vec<u16>, value: f64, decimals: usize) {
    let scale = 10u64.checked_pow(decimals as u32);
    match scale.and_then(|scale| Some((scale, round_safely(value.abs() * scale as f64)?))) {
        Some((scale, scaled)) => {
            push_decimal(out, value.is_sign_negative(), scaled / scale, 0);
            push_fraction(out, scaled % scale, decimals);
        }
        None => push(out, &format!("{value:.decimals$}")),
    }
}

/// Rounds a product to a whole number, unless the error of the multiplication could have changed the answer.
///
/// Below 2^52 every half is a `double`, so that error can carry a product onto a half, but never across one.
fn round_safely(product: f64) -> Option<u64> {
    let whole = product as u64;
    let fraction = product - whole as f64;
    (whole < 1 << 52 && fraction != 0.5).then(|| whole + u64::from(fraction > 0.5))
}

/// Puts a comma between the thousands of a plain decimal number.
fn group_if(grouped: bool, number: &mut Vec<u16>) {
    if !grouped {
        return;
    }
    let first_digit = usize::from(number[0] == u16::from(b'-'));
    let mut group_end = number.iter().position(|&unit| unit == u16::from(b'.')).unwrap_or(number.len());
    while group_end > first_digit + 3 {
        group_end -= 3;
        number.insert(group_end, b','.into());
    }
}

fn push_shortest<T: Real>(out: &mut Vec<u16>, value: T, exponent_letter: char) {
    // Nobody gives an everyday number an exponent, so `zmij` and .NET differ only in a final ".0".
    if (1e-3..1e7).contains(&value.into().abs()) {
        push(out, zmij::Buffer::new().format_finite(value).trim_end_matches(".0"));
    } else {
        push(out, &shortest(value, exponent_letter));
    }
}

fn shortest<T: Real>(value: T, exponent_letter: char) -> String {
    let (mut digits, whole_digits) = significant_digits(value);
    let count = digits.len() as i32;
    if !(-MOST_LEADING_ZEROS..=T::MOST_WHOLE_DIGITS).contains(&whole_digits) {
        if count > 1 {
            digits.insert(1, '.');
        }
        digits += &format!("{exponent_letter}{:+03}", whole_digits - 1);
    } else if whole_digits <= 0 {
        digits.insert_str(0, &"0.000"[..(2 - whole_digits) as usize]);
    } else if whole_digits < count {
        digits.insert(whole_digits as usize, '.');
    } else {
        digits.extend(repeat_n('0', (whole_digits - count) as usize));
    }
    if value.into().is_sign_negative() {
        digits.insert(0, '-');
    }
    digits
}

/// The fewest digits that identify a finite number, and how many of them come before the point:
/// 12.5 gives `("125", 2)`, 0.02 gives `("2", -1)`, and zero gives `("", 1)`.
///
/// Rust's own formatting will not do: between two equally near candidates it takes the upper, and
/// .NET the even.
fn significant_digits<T: Real>(value: T) -> (String, i32) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(value).trim_start_matches('-');
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let padded = [whole, fraction].concat();
    let digits = padded.trim_start_matches('0');
    if digits.is_empty() {
        return (String::new(), 1);
    }
    let exponent: i32 = exponent.parse().expect("an exponent is an integer");
    (digits.trim_end_matches('0').into(), digits.len() as i32 - fraction.len() as i32 + exponent)
}

#[cfg(test)]
mod tests {
    //! Every text that is spelt out was recorded from .NET 10.

    use proptest::prelude::*;

    use super::{Real, Refusal};

    fn text_of(
        format: &str,
        write: impl Fn(&mut Vec<u16>, &[u16]) -> Result<(), Refusal>,
    ) -> Result<String, Refusal> {
        let mut out = Vec::new();
        write(&mut out, &Vec::from_iter(format.encode_utf16()))?;
        Ok(String::from_utf16(&out).unwrap())
    }

    fn real(value: impl Real, format: &str) -> Result<String, Refusal> {
        text_of(format, |out, format| super::real(out, value, format))
    }

    fn integer(value: i128, bits: u32, format: &str) -> Result<String, Refusal> {
        text_of(format, |out, format| super::integer(out, value, bits, format))
    }

    proptest! {
        #[test]
        fn the_quick_ways_agree_with_the_general_ones(digits: i32, point in 0..12, decimals in 0..22usize) {
            // Ending in 5, it is as near to a tie as a double can be.
            let value = (f64::from(digits) * 10.0 + 5.0) / 10f64.powi(point);
            for decimals in [decimals, (point as usize).saturating_sub(1)] {
                prop_assert_eq!(real(value, &format!("F{decimals}")).unwrap(), format!("{value:.decimals$}"));
            }
            prop_assert_eq!(real(value, "").unwrap(), super::shortest(value, 'E'));
            prop_assert_eq!(real(value as f32, "").unwrap(), super::shortest(value as f32, 'E'));
        }
    }

    #[test]
    fn a_double_takes_an_exponent_outside_a_fixed_range() {
        for (value, text) in [
            (0.0, "0"),
            (-0.0, "-0"),
            (100.0, "100"),
            (0.1 + 0.2, "0.30000000000000004"),
            (-1.5, "-1.5"),
            (1e16, "10000000000000000"),
            (1e17, "1E+17"),
            (123456789012345678.0, "1.2345678901234568E+17"),
            (0.0001, "0.0001"),
            (0.00001234, "1.234E-05"),
            (f64::MIN, "-1.7976931348623157E+308"),
            (5e-324, "5E-324"),
            (f64::NAN, "NaN"),
            (f64::NEG_INFINITY, "-Infinity"),
        ] {
            assert_eq!(real(value, "").unwrap(), text);
        }
        assert_eq!(real(1e20, "g").unwrap(), "1e+20");
    }

    #[test]
    fn a_float_has_its_own_digits_and_range() {
        for (value, text) in [(1f32 / 3.0, "0.33333334"), (123456789.0, "123456790"), (1e9, "1E+09")] {
            assert_eq!(real(value, "").unwrap(), text);
        }
        assert_eq!(real(0.1f32, "F10").unwrap(), "0.1000000015");
    }

    #[test]
    fn a_tie_between_two_shortest_forms_goes_to_the_even_one() {
        assert_eq!(real(1234.0 + 1f32 / 32.0, "").unwrap(), "1234.0312");
    }

    #[test]
    fn fixed_formats_round_the_exact_value() {
        for (value, format, text) in [
            (2.5, "F0", "2"),
            (0.125, "F", "0.12"),
            (1.005, "f2", "1.00"),
            (-0.4, "F0", "-0"),
            (999.999, "N1", "1,000.0"),
            (-1234567.891, "N", "-1,234,567.89"),
            (-123.0, "N0", "-123"),
            (0.1, "F20", "0.10000000000000000555"),
            (f64::INFINITY, "N1", "Infinity"),
        ] {
            assert_eq!(real(value, format).unwrap(), text);
        }
    }

    #[test]
    fn integers_take_all_four_formats() {
        for (value, bits, format, text) in [
            (-7, 32, "D5", "-00007"),
            (255, 32, "x8", "000000ff"),
            (-1, 8, "X", "FF"),
            (-1, 64, "X", "FFFFFFFFFFFFFFFF"),
            (-1234567, 32, "N2", "-1,234,567.00"),
            (5, 32, "F0", "5"),
            (u64::MAX.into(), 64, "N0", "18,446,744,073,709,551,615"),
        ] {
            assert_eq!(integer(value, bits, format).unwrap(), text);
        }
    }

    #[test]
    fn other_formats_are_refused() {
        assert_eq!(real(1.5, "D"), Err(Refusal::WrongForType));
        for format in ["0.00", "E2", "G5", "F+2", "F2x", "F10000", "F99999999999999999999999", "é"] {
            assert_eq!(real(1.5, format), Err(Refusal::NotInMini), "{format}");
            assert_eq!(integer(1, 32, format), Err(Refusal::NotInMini), "{format}");
        }
    }
}
