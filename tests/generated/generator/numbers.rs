//! Literals, arithmetic and conversions for every type of number.

use super::Generator;
use super::scope::Access;
use super::types::{BOOL, INT, Kind, NODE, STRING, Type};

#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    pub name: &'static str,
    /// The least and the greatest value, if it is an integer.
    range: Option<(i128, i128)>,
    /// What ends a literal. The types that are narrower than `int` have no literals.
    suffix: Option<&'static str>,
}

const fn integer(name: &'static str, least: i64, greatest: u64, suffix: Option<&'static str>) -> Number {
    Number { name, range: Some((least as i128, greatest as i128)), suffix }
}

/// These are the first types of every program, so a position here is also a [`Type`].
pub const NUMBERS: [Number; 11] = [
    integer("int", i32::MIN as i64, i32::MAX as u64, Some("")),
    integer("uint", 0, u32::MAX as u64, Some("u")),
    integer("long", i64::MIN, i64::MAX as u64, Some("L")),
    integer("ulong", 0, u64::MAX, Some("ul")),
    integer("sbyte", -128, 127, None),
    integer("byte", 0, 255, None),
    integer("short", -32_768, 32_767, None),
    integer("ushort", 0, 65_535, None),
    integer("char", 0, 65_535, None),
    Number { name: "float", range: None, suffix: Some("f") },
    Number { name: "double", range: None, suffix: Some("d") },
];

impl Number {
    pub fn is_real(self) -> bool {
        self.range.is_none()
    }

    /// C# has no operator for `ulong` with a signed type.
    fn mixes_with(self, other: Number) -> bool {
        let clash = |a: Number, b: Number| a.name == "ulong" && b.range.is_some_and(|(least, _)| least < 0);
        !clash(self, other) && !clash(other, self)
    }

    pub fn literal(self, value: impl ToString) -> String {
        let (value, suffix) = (value.to_string(), self.suffix.unwrap_or(""));
        let text = if value.starts_with('-') { format!("({value}{suffix})") } else { value + suffix };
        if self.suffix.is_some() { text } else { format!("(({}){text})", self.name) }
    }
}

impl Generator {
    /// Mistakes hide at the edges of a range, so those come up often.
    pub fn number_literal(&mut self, number: Number) -> String {
        let Some((least, greatest)) = number.range else {
            return match self.dice.u32(..24) {
                0 => format!(
                    "{}.{}",
                    number.name,
                    self.pick(&["NaN", "NegativeInfinity", "MaxValue", "Epsilon"])
                ),
                1..8 => {
                    number.literal(self.pick(&["0", "-0", "1", "0.1", "-2.5", "3e9", "1e19", "16777217"]))
                }
                _ => number.literal(f64::from(self.dice.i32(-9999..9999)) / 100.0),
            };
        };
        let value = match self.dice.u32(..8) {
            0 => self.pick(&[least, least + 1, greatest - 1, greatest]),
            1 => (1 << self.dice.u32(..=greatest.ilog2())) - self.dice.i128(0..=1),
            2 | 3 => self.dice.i128(least..=greatest),
            _ => self.dice.i128(least.max(-3)..=9),
        };
        number.literal(value)
    }

    pub fn arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let Number { name, suffix, .. } = NUMBERS[ty];
        if self.drops_guard() {
            return self.checked_arithmetic(ty, depth);
        }
        let value = match self.dice.u32(..13) {
            0..6 => {
                let (left, (operator, right)) = (self.expression(ty, depth), self.operation(ty, depth));
                if suffix.is_some() {
                    return format!("({left} {operator} {right})");
                }
                format!("{left} {operator} {right}")
            }
            6 => {
                let other = self.partner(ty);
                let other = if NUMBERS[other].is_real() && !NUMBERS[ty].is_real() { ty } else { other };
                let (left, right) = (self.expression(other, depth), self.expression(ty, depth));
                format!("{left} {} {right}", self.pick(&["+", "-", "*"]))
            }
            7 if NUMBERS[ty].is_real() => {
                let function = self.pick(&["-", "Math.Abs", "Math.Sqrt", "Math.Floor", "Math.Round"]);
                format!("{function}({})", self.expression(ty, depth))
            }
            7 => format!(
                "{}{}",
                if name == "ulong" { "~" } else { self.pick(&["-", "~"]) },
                self.expression(ty, depth)
            ),
            8 => {
                let (left, right) = (self.expression(ty, depth), self.expression(ty, depth));
                format!("Math.{}({left}, {right})", self.pick(&["Min", "Max"]))
            }
            9 => self.measure(depth),
            10 => self.amount(depth),
            _ => self.convertible(depth),
        };
        format!("(({name})({value}))")
    }

    /// It starts from a variable, because constants that overflow here would be a compile error.
    fn checked_arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let name = self.name(ty);
        let place = self.place(ty, Access::Assign);
        let (operator, right) = self.operation(ty, depth);
        let other = self.dice.usize(..BOOL);
        match self.dice.u32(..6) {
            0 | 1 => format!("checked(({name})({place} {operator} unchecked({right})))"),
            2 => format!("checked({place} {operator}= unchecked({right}))"),
            3 => format!("checked({place}{})", self.pick(&["++", "--"])),
            4 if name != "ulong" => format!("checked(({name})(-{place}))"),
            _ => format!("checked(({name}){})", self.place(other, Access::Read)),
        }
    }

    /// An `Amount`, which converts from and to every number through one of its operators.
    fn amount(&mut self, depth: u32) -> String {
        let from = self.dice.usize(..BOOL);
        let amount = format!("(Amount){}", self.expression(from, depth));
        if self.one_in(2) { amount } else { format!("{amount} + {}", self.expression(INT, 0)) }
    }

    /// An operator and its right operand, for a binary expression or a compound assignment.
    pub fn operation(&mut self, ty: Type, depth: u32) -> (&'static str, String) {
        let number = NUMBERS[ty];
        match self.dice.u32(..10) {
            _ if number.is_real() => {
                (self.pick(&["+", "-", "*", "/", "+", "*", "%"]), self.expression(ty, depth))
            }
            0..7 => (self.pick(&["+", "-", "*", "+", "&", "|", "^"]), self.expression(ty, depth)),
            7 | 8 => (self.pick(&["<<", ">>", ">>>"]), self.expression(INT, depth)),
            _ => (self.pick(&["/", "%"]), self.divisor(ty, depth)),
        }
    }

    fn divisor(&mut self, ty: Type, depth: u32) -> String {
        let number = NUMBERS[ty];
        if self.drops_guard() {
            self.place(ty, Access::Read)
        } else if self.one_in(2) {
            format!("(({})(({} & 62) + 1))", number.name, self.expression(ty, depth))
        } else {
            let is_negative = number.range.is_some_and(|(least, _)| least < 0) && self.one_in(4);
            number.literal(self.pick(&[2, 3, 4, 7, 10, 64]) * if is_negative { -1 } else { 1 })
        }
    }

    /// A value that can be cast to any number.
    fn convertible(&mut self, depth: u32) -> String {
        let from = self.dice.usize(..BOOL);
        let value = self.expression(from, depth);
        if !NUMBERS[from].is_real() {
            return value;
        }
        // C# leaves the cast of a constant that does not fit unspecified, so a variable takes part.
        format!("{} * {value}", self.place(from, Access::Read))
    }

    /// An `int` that depends on a value of another type.
    fn measure(&mut self, depth: u32) -> String {
        let ty = self.favourite();
        match self.kind(ty) {
            Kind::Array(_) | Kind::Grid(_) => format!("{}.Length", self.expression(ty, depth)),
            Kind::List(_) => format!("{}.Count", self.expression(ty, depth)),
            Kind::Enum => format!("(int){}", self.expression(ty, depth)),
            Kind::Class { .. } => {
                format!("{}.Link?.Id ?? {}", self.expression(NODE, depth), self.expression(INT, 0))
            }
            _ => format!("{}.Length", self.expression(STRING, 0)),
        }
    }

    pub fn comparison(&mut self, depth: u32) -> String {
        let ty = self.favourite_number();
        let other = if self.one_in(4) { self.partner(ty) } else { ty };
        let (left, right) = (self.expression(ty, depth), self.expression(other, depth));
        format!("({left} {} {right})", self.pick(&["<", "<=", ">", ">=", "==", "!="]))
    }

    pub fn favourite_number(&mut self) -> Type {
        Some(self.favourite()).filter(|&ty| ty < BOOL).unwrap_or(INT)
    }

    fn partner(&mut self, ty: Type) -> Type {
        self.pick(&self.types_where(|kind| matches!(kind, Kind::Number(it) if it.mixes_with(NUMBERS[ty]))))
    }
}
