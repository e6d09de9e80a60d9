//! Real numbers from text, by .NET's rules. Integers are parsed in the library itself.

use std::str::FromStr;

/// Parses a `float` or a `double`, rounding once. It leaves "NaN" to the library.
pub fn real<T: FromStr>(text: &str) -> Option<T> {
    let word = text.trim();
    if unsigned(word).eq_ignore_ascii_case("Infinity") {
        return word.parse().ok();
    }
    let number = text.trim_end_matches('\0').trim_matches(|c| matches!(c, '\t'..='\r' | ' '));
    if !unsigned(number).starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    if !number.contains(',') {
        return number.parse().ok();
    }
    // Commas may stand anywhere in the whole part. Without them, the grammar is Rust's.
    let (whole, rest) = number.split_at(number.find(['.', 'e', 'E']).unwrap_or(number.len()));
    (whole.replace(',', "") + rest).parse().ok()
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    //! Every outcome was recorded from .NET 10.

    use super::real;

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
            assert_eq!(real::<f64>(text), None, "{text}");
        }
    }
}
