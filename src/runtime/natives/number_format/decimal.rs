//! A number as its decimal digits, and the ways of rounding to them.

/// 12.5 has the digits "125" and its point at 2, and 0.02 has "2" and -1. Zero has no digits, and its point at 0.
#[derive(Clone)]
pub struct Decimal {
    pub is_negative: bool,
    /// ASCII, with no zero at either end.
    digits: Vec<u8>,
    /// How many digits come before the point.
    pub point: i32,
}

impl Decimal {
    /// Reads a finite number as Rust prints one, such as `-1.50e-7`.
    pub fn parse(text: &str) -> Decimal {
        let unsigned = text.trim_start_matches('-');
        let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = Vec::from_iter(whole.bytes().chain(fraction.bytes()).skip_while(|&digit| digit == b'0'));
        let exponent: i32 = exponent.parse().expect("an exponent is an integer");
        let point = digits.len() as i32 - fraction.len() as i32 + exponent;
        Decimal { is_negative: text.starts_with('-'), digits, point }.trimmed()
    }

    fn trimmed(mut self) -> Decimal {
        while self.digits.pop_if(|last| *last == b'0').is_some() {}
        if self.is_zero() {
            self.point = 0;
        }
        self
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// How many digits come after the point.
    pub fn decimals(&self) -> i32 {
        (self.digits.len() as i32 - self.point).max(0)
    }

    /// The digit that counts in units of ten to the power of `place`.
    pub fn digit(&self, place: i32) -> u16 {
        let index = usize::try_from(self.point - 1 - place).ok();
        index.and_then(|index| self.digits.get(index)).map_or(b'0', |&digit| digit).into()
    }

    /// Multiplies by ten to the power of `places`.
    pub fn shifted(self, places: i32) -> Decimal {
        Decimal { point: self.point + places, ..self }.trimmed()
    }

    /// Moves the point to after `whole` digits, and gives the exponent that makes up for that.
    pub fn normalize(&mut self, whole: i32) -> i32 {
        let exponent = if self.is_zero() { 0 } else { self.point - whole };
        self.point = whole;
        exponent
    }

    /// Keeps the first `count` digits. A half goes away from zero.
    pub fn rounded(mut self, count: i32) -> Decimal {
        let first_dropped = usize::try_from(count).ok().and_then(|count| self.digits.get(count));
        let goes_up = first_dropped.is_some_and(|&digit| digit >= b'5');
        self.digits.truncate(count.max(0) as usize);
        if goes_up {
            while self.digits.pop_if(|last| *last == b'9').is_some() {}
            if let Some(last) = self.digits.last_mut() {
                *last += 1;
            } else {
                self.digits.push(b'1');
                self.point += 1;
            }
        }
        self.trimmed()
    }
}

/// A number that can be rounded to a [`Decimal`].
pub trait Rounds {
    /// To `count` significant digits, which is at least one.
    fn to_digits(&self, count: usize) -> Decimal;
    fn to_decimals(&self, count: usize) -> Decimal;
}

impl Rounds for Decimal {
    fn to_digits(&self, count: usize) -> Decimal {
        self.clone().rounded(count as i32)
    }

    fn to_decimals(&self, count: usize) -> Decimal {
        self.clone().rounded(self.point + count as i32)
    }
}

/// Like .NET, Rust rounds the exact binary value, and a tie goes to the even digit.
impl Rounds for f64 {
    fn to_digits(&self, count: usize) -> Decimal {
        Decimal::parse(&format!("{self:.*e}", count - 1))
    }

    fn to_decimals(&self, count: usize) -> Decimal {
        Decimal::parse(&format!("{self:.count$}"))
    }
}

pub fn push(out: &mut Vec<u16>, ascii: &str) {
    out.extend(ascii.bytes().map(u16::from));
}

/// Writes the digit of one place, and the comma that follows it if it ends a group of thousands.
pub fn push_place(out: &mut Vec<u16>, number: &Decimal, place: i32, is_grouped: bool) {
    out.push(number.digit(place));
    if is_grouped && place > 0 && place % 3 == 0 {
        push(out, ",");
    }
}
