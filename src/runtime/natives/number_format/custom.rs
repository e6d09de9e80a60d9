//! The custom formats, which are pictures of the result: `#,##0.00`, `0.0%`, `00:00`, `+0;-0;nil`.

use super::decimal::{Decimal, push, push_place};

const MOST_EXPONENT_DIGITS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Symbol<'f> {
    /// `0`, or `#`, which shows no leading or trailing zero.
    Digit {
        shows_zero: bool,
    },
    Point,
    Comma,
    /// `%` or `‰`, and the power of ten by which it multiplies.
    Scale(u16, i32),
    /// Such as `E+00`.
    Exponent(&'f [u16]),
    Text(&'f [u16]),
    /// `;` parts the sections for positive numbers, negative numbers and zero.
    EndOfSection,
}

/// A real number keeps its minus when it is rounded to zero, and an integer does not.
pub fn write(out: &mut Vec<u16>, number: &Decimal, is_real: bool, format: &[u16]) {
    const POSITIVE: usize = 0;
    const NEGATIVE: usize = 1;
    const ZERO: usize = 2;
    let symbols = symbols(format);
    let sections = Vec::from_iter(symbols.split(|&symbol| symbol == Symbol::EndOfSection));
    let or_first = |wanted: usize| match sections.get(wanted) {
        Some([_, ..]) => wanted,
        _ => POSITIVE,
    };

    let mut section = or_first(if number.is_negative { NEGATIVE } else { POSITIVE });
    let rounded = Layout::of(sections[section]).round(number.clone());
    if rounded.is_zero() {
        section = or_first(ZERO);
    }
    let start = out.len();
    // Only the first section does not say how the sign looks.
    let has_minus = number.is_negative && section == POSITIVE && (is_real || !rounded.is_zero());
    // .NET writes it before an empty picture too, unless the first digit is the tenths.
    let is_signed_anyway = rounded.point != 0;
    Layout::of(sections[section]).write(out, rounded);
    if has_minus && (is_signed_anyway || out.len() > start) {
        out.insert(start, b'-'.into());
    }
}

fn symbols(mut format: &[u16]) -> Vec<Symbol<'_>> {
    let mut symbols = Vec::new();
    while let [first, rest @ ..] = format {
        let (symbol, length) = match char::from_u32((*first).into()).unwrap_or_default() {
            '0' => (Symbol::Digit { shows_zero: true }, 1),
            '#' => (Symbol::Digit { shows_zero: false }, 1),
            '.' => (Symbol::Point, 1),
            ',' => (Symbol::Comma, 1),
            ';' => (Symbol::EndOfSection, 1),
            '%' => (Symbol::Scale(*first, 2), 1),
            '‰' => (Symbol::Scale(*first, 3), 1),
            '\0' => break,
            '\\' => (Symbol::Text(&rest[..rest.len().min(1)]), 2),
            '\'' | '"' => {
                let quoted = rest.iter().take_while(|&unit| unit != first).count();
                (Symbol::Text(&rest[..quoted]), quoted + 2)
            }
            'E' | 'e' if let Some(length) = exponent_length(rest) => {
                (Symbol::Exponent(&format[..=length]), length + 1)
            }
            _ => (Symbol::Text(&format[..1]), 1),
        };
        symbols.push(symbol);
        format = format.get(length..).unwrap_or_default();
    }
    symbols
}

/// The length of the sign and the zeros that make an exponent of the `E` before them.
fn exponent_length(after_letter: &[u16]) -> Option<usize> {
    let signs = usize::from([b'+', b'-'].iter().any(|&sign| after_letter.first() == Some(&sign.into())));
    let zeros = after_letter[signs..].iter().take_while(|&&unit| unit == u16::from(b'0')).count();
    (zeros > 0).then_some(signs + zeros)
}

/// What the symbols of one section ask for.
#[derive(Default)]
struct Layout<'f> {
    symbols: &'f [Symbol<'f>],
    /// The places before the point, and how many of them show even a zero.
    whole: i32,
    least_whole: i32,
    /// The same, after the point.
    decimals: i32,
    least_decimals: i32,
    /// The power of ten by which the number is multiplied.
    scale: i32,
    is_grouped: bool,
    has_exponent: bool,
}

impl<'f> Layout<'f> {
    fn of(symbols: &'f [Symbol<'f>]) -> Layout<'f> {
        let mut layout = Layout { symbols, ..Layout::default() };
        let mut is_past_point = false;
        // Commas between digits group them. Each one after the last whole digit divides by a thousand.
        let mut commas = 0;
        for &symbol in symbols {
            match symbol {
                Symbol::Digit { shows_zero } if is_past_point => {
                    layout.decimals += 1;
                    if shows_zero {
                        layout.least_decimals = layout.decimals;
                    }
                }
                Symbol::Digit { shows_zero } => {
                    layout.whole += 1;
                    layout.least_whole += i32::from(shows_zero || layout.least_whole > 0);
                    layout.is_grouped |= std::mem::take(&mut commas) > 0;
                }
                Symbol::Point => is_past_point = true,
                Symbol::Comma if layout.whole > 0 && !is_past_point => commas += 1,
                Symbol::Scale(_, power) => layout.scale += power,
                Symbol::Exponent(_) => layout.has_exponent = true,
                Symbol::Comma | Symbol::Text(_) | Symbol::EndOfSection => {}
            }
        }
        layout.scale -= 3 * commas;
        layout
    }

    fn round(&self, number: Decimal) -> Decimal {
        let number = number.shifted(self.scale);
        let whole = if self.has_exponent { self.whole } else { number.point };
        number.rounded(whole + self.decimals)
    }

    fn write(&self, out: &mut Vec<u16>, mut number: Decimal) {
        let mut exponent = self.has_exponent.then(|| number.normalize(self.whole));
        let shown = -number.decimals().max(self.least_decimals)..number.point.max(self.least_whole).max(0);
        // The digits for which the picture has no place go before its first.
        let mut surplus = self.whole..number.point;
        let mut place = self.whole;
        let mut needs_point = shown.start < 0 && self.decimals > 0;
        for &symbol in self.symbols {
            if matches!(symbol, Symbol::Digit { .. } | Symbol::Point) {
                surplus.by_ref().rev().for_each(|place| push_place(out, &number, place, self.is_grouped));
            }
            match symbol {
                Symbol::Digit { .. } => {
                    place -= 1;
                    if shown.contains(&place) {
                        push_place(out, &number, place, self.is_grouped);
                    }
                }
                Symbol::Point if std::mem::take(&mut needs_point) => push(out, "."),
                Symbol::Scale(sign, _) => out.push(sign),
                Symbol::Exponent(picture) if let Some(value) = exponent.take() => {
                    push_exponent(out, value, picture)
                }
                Symbol::Exponent(text) | Symbol::Text(text) => out.extend(text),
                Symbol::Point | Symbol::Comma | Symbol::EndOfSection => {}
            }
        }
    }
}

fn push_exponent(out: &mut Vec<u16>, exponent: i32, picture: &[u16]) {
    let zeros = picture.iter().filter(|&&unit| unit == u16::from(b'0')).count().min(MOST_EXPONENT_DIGITS);
    let plus = if picture[1] == u16::from(b'+') { "+" } else { "" };
    out.push(picture[0]);
    push(out, if exponent < 0 { "-" } else { plus });
    push(out, &format!("{:0zeros$}", exponent.abs()));
}
