//! Numbers as text, exactly as .NET writes them in its invariant culture.
//!
//! A game formats numbers on every frame, so the usual cases are written here, straight into the caller's buffer.
//! The others first spell the number out as a [`Decimal`], which a [`standard`] or a [`custom`] format then lays out.

mod custom;
mod decimal;
mod standard;
#[cfg(test)]
mod tests;

use decimal::{Decimal, Rounds, push};
pub use standard::Refusal;
use standard::{DEFAULT_DECIMALS, Standard};

/// An integer whose type is `bits` wide, which is how far `X` and `B` extend the sign of a negative one.
pub fn integer(out: &mut Vec<u16>, value: i128, bits: u32, format: &[u16]) -> Result<(), Refusal> {
    let (negative, magnitude) = (value < 0, value.unsigned_abs() as u64);
    let Some(standard) = Standard::parse(format)? else {
        return big_integer(out, &value.to_string(), format);
    };
    let unsigned = (value & ((1 << bits) - 1)) as u64;
    let width = standard.precision.unwrap_or(0);
    match (standard.letter, standard.precision) {
        ('D' | 'd', _) | ('G' | 'g', None) => push_decimal(out, negative, magnitude, width),
        ('X', _) => push_digits(out, unsigned, width, b"0123456789ABCDEF"),
        ('x', _) => push_digits(out, unsigned, width, b"0123456789abcdef"),
        ('B' | 'b', _) => push_digits(out, unsigned, width, b"01"),
        ('F' | 'f' | 'N' | 'n', decimals) => {
            push_decimal(out, negative, magnitude, 0);
            push_fraction(out, 0, decimals.unwrap_or(DEFAULT_DECIMALS));
            group_if(standard, out);
        }
        _ => return big_integer(out, &value.to_string(), format),
    }
    Ok(())
}

/// An integer of any size, given in plain decimal. It has no format for another base.
pub fn big_integer(out: &mut Vec<u16>, digits: &str, format: &[u16]) -> Result<(), Refusal> {
    let number = Decimal::parse(digits);
    match Standard::parse(format)? {
        Some(standard) => standard.write_integer(out, &number)?,
        None => custom::write(out, &number, false, format),
    }
    Ok(())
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

/// For `N`, puts a comma between the thousands of a plain decimal number.
fn group_if(format: Standard, number: &mut Vec<u16>) {
    if !matches!(format.letter, 'N' | 'n') {
        return;
    }
    let first_digit = usize::from(number[0] == u16::from(b'-'));
    let mut group_end = number.iter().position(|&unit| unit == u16::from(b'.')).unwrap_or(number.len());
    while group_end > first_digit + 3 {
        group_end -= 3;
        number.insert(group_end, b','.into());
    }
}

/// `float` or `double`.
pub trait Real: zmij::Float + Into<f64> + Copy {
    /// The shortest form of a number with more digits than this before the point has an exponent.
    const MOST_WHOLE_DIGITS: usize;
    /// A custom format sees only this many digits, so that 0.1 does not show its binary error.
    const CUSTOM_DIGITS: usize;
}

impl Real for f32 {
    const MOST_WHOLE_DIGITS: usize = 9;
    const CUSTOM_DIGITS: usize = 7;
}

impl Real for f64 {
    const MOST_WHOLE_DIGITS: usize = 17;
    const CUSTOM_DIGITS: usize = 15;
}

pub fn real<T: Real>(out: &mut Vec<u16>, value: T, format: &[u16]) -> Result<(), Refusal> {
    match value.into() {
        f64::INFINITY => push(out, "Infinity"),
        f64::NEG_INFINITY => push(out, "-Infinity"),
        exact if exact.is_nan() => push(out, "NaN"),
        exact => match Standard::parse(format)? {
            Some(standard) if standard.is_shortest() => push_shortest(out, value, standard),
            Some(standard) if push_fixed_quickly(out, exact, standard).is_some() => {}
            Some(standard) => standard.write(out, &exact)?,
            None => custom::write(out, &exact.to_digits(T::CUSTOM_DIGITS), true, format),
        },
    }
    Ok(())
}

/// Writes `F` or `N`, if integer arithmetic can do it.
fn push_fixed_quickly(out: &mut Vec<u16>, value: f64, format: Standard) -> Option<()> {
    let is_fixed = matches!(format.letter, 'F' | 'f' | 'N' | 'n');
    let decimals = is_fixed.then(|| format.precision.unwrap_or(DEFAULT_DECIMALS))?;
    let scale = 10u64.checked_pow(decimals as u32)?;
    let scaled = round_safely(value.abs() * scale as f64)?;
    push_decimal(out, value.is_sign_negative(), scaled / scale, 0);
    push_fraction(out, scaled % scale, decimals);
    group_if(format, out);
    Some(())
}

/// Rounds a product to a whole number, unless the error of the multiplication could have changed the answer.
///
/// Below 2^52 every half is a `double`, so that error can carry a product onto a half, but never across one.
fn round_safely(product: f64) -> Option<u64> {
    let whole = product as u64;
    let fraction = product - whole as f64;
    (whole < 1 << 52 && fraction != 0.5).then(|| whole + u64::from(fraction > 0.5))
}

fn push_shortest<T: Real>(out: &mut Vec<u16>, value: T, format: Standard) {
    // Nobody gives an everyday number an exponent, so `zmij` and .NET differ only in a final ".0".
    let size = value.into().abs();
    if size == 0.0 || (1e-3..1e7).contains(&size) {
        push(out, zmij::Buffer::new().format_finite(value).trim_end_matches(".0"));
    } else {
        standard::push_general(out, &shortest(value), T::MOST_WHOLE_DIGITS, format.exponent_letter());
    }
}

/// The fewest digits that read back as the same number.
///
/// Rust's own formatting will not do: between two equally near candidates it takes the upper, and
/// .NET the even.
fn shortest<T: Real>(value: T) -> Decimal {
    Decimal::parse(zmij::Buffer::new().format_finite(value))
}
