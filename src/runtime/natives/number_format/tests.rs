//! Every text that is spelt out was recorded from .NET 10.

use proptest::prelude::*;

use super::standard::push_general;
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

fn shortest<T: Real>(value: T) -> String {
    let mut out = Vec::new();
    push_general(&mut out, &super::shortest(value), T::MOST_WHOLE_DIGITS, 'E');
    String::from_utf16(&out).unwrap()
}

proptest! {
    #[test]
    fn the_quick_ways_agree_with_the_general_ones(digits: i32, point in 0..12, decimals in 0..22usize) {
        // Ending in 5, it is as near to a tie as a double can be.
        let value = (f64::from(digits) * 10.0 + 5.0) / 10f64.powi(point);
        for decimals in [decimals, (point as usize).saturating_sub(1)] {
            prop_assert_eq!(real(value, &format!("F{decimals}")).unwrap(), format!("{value:.decimals$}"));
        }
        prop_assert_eq!(real(value, "").unwrap(), shortest(value));
        prop_assert_eq!(real(value as f32, "").unwrap(), shortest(value as f32));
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
fn integers_are_padded_grouped_and_cut_to_their_width() {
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
fn a_letter_that_the_type_lacks_and_a_huge_precision_are_refused() {
    assert_eq!(real(1.5, "D"), Err(Refusal::WrongForType));
    assert_eq!(integer(1, 32, "Q2"), Err(Refusal::WrongForType));
    assert_eq!(real(1.5, "F99999999999999999999999"), Err(Refusal::WrongForType));
    assert_eq!(real(1.5, "F10000"), Err(Refusal::TooLong));
}
