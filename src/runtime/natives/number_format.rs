//! Numbers as text, exactly as .NET writes them in its invariant culture.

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
        upper: bool,
    },
}

impl Format {
    fn parse(format: &str) -> Result<Format, Refusal> {
        let mut rest = format.chars();
        let letter = rest.next().unwrap_or('G');
        let precision = Self::precision(rest.as_str())?;
        let (decimals, width) = (precision.unwrap_or(DEFAULT_DECIMALS), precision.unwrap_or(0));
        match letter {
            'G' | 'R' if precision.is_none() => Ok(Format::Shortest { exponent_letter: 'E' }),
            'g' | 'r' if precision.is_none() => Ok(Format::Shortest { exponent_letter: 'e' }),
            'F' | 'f' => Ok(Format::Fixed { decimals, grouped: false }),
            'N' | 'n' => Ok(Format::Fixed { decimals, grouped: true }),
            'D' | 'd' => Ok(Format::Decimal { width }),
            'X' | 'x' => Ok(Format::Hexadecimal { width, upper: letter == 'X' }),
            _ => Err(Refusal::NotInMini),
        }
    }

    fn precision(digits: &str) -> Result<Option<usize>, Refusal> {
        match digits.parse() {
            _ if digits.is_empty() => Ok(None),
            Ok(precision) if precision < PRECISION_LIMIT && !digits.starts_with('+') => Ok(Some(precision)),
            _ => Err(Refusal::NotInMini),
        }
    }
}

/// An integer whose type is `bits` wide, which is how far `X` extends the sign of a negative one.
pub fn integer(value: i128, bits: u32, format: &str) -> Result<String, Refusal> {
    let sign = if value < 0 { "-" } else { "" };
    let (magnitude, pattern) = (value.unsigned_abs() as u64, (value & ((1 << bits) - 1)) as u64);
    Ok(match Format::parse(format)? {
        Format::Shortest { .. } => value.to_string(),
        Format::Decimal { width } => format!("{sign}{magnitude:0width$}"),
        Format::Hexadecimal { width, upper: true } => format!("{pattern:0width$X}"),
        Format::Hexadecimal { width, upper: false } => format!("{pattern:0width$x}"),
        Format::Fixed { decimals, grouped } => {
            let point = if decimals > 0 { "." } else { "" };
            group_if(grouped, format!("{value}{point}{:0<decimals$}", ""))
        }
    })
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

pub fn real<T: Real>(value: T, format: &str) -> Result<String, Refusal> {
    let exact: f64 = value.into();
    match exact {
        f64::INFINITY => return Ok("Infinity".into()),
        f64::NEG_INFINITY => return Ok("-Infinity".into()),
        _ if exact.is_nan() => return Ok("NaN".into()),
        _ => {}
    }
    match Format::parse(format)? {
        Format::Shortest { exponent_letter } => Ok(shortest(value, exponent_letter)),
        // Like .NET, Rust rounds the exact binary value, and a tie goes to the even digit.
        Format::Fixed { decimals, grouped } => Ok(group_if(grouped, format!("{exact:.decimals$}"))),
        Format::Decimal { .. } | Format::Hexadecimal { .. } => Err(Refusal::WrongForType),
    }
}

/// Puts a comma between the thousands of a plain decimal number.
fn group_if(grouped: bool, mut number: String) -> String {
    let first_digit = usize::from(number.starts_with('-'));
    let mut group_end = number.find('.').unwrap_or(number.len());
    while grouped && group_end > first_digit + 3 {
        group_end -= 3;
        number.insert(group_end, ',');
    }
    number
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
    //! Every expected text was recorded from .NET 10.

    use super::*;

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
