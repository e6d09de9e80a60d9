//! The least and the greatest value of an integer.
//!
//! C# computes with bytes as `int`s, four to a vector. Knowing that a sum of two bytes is below 511 lets eight
//! share one.

use crate::ir::{BinaryOp, Kind, Op, Scalar, Var};

/// Of the variable's bits, read as a signed number. It means nothing for a float.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub least: i128,
    pub greatest: i128,
}

impl Range {
    pub fn any(kind: Kind) -> Range {
        Range::of_scalar(if kind == Kind::I32 { Scalar::I32 } else { Scalar::I64 })
    }

    pub fn of_scalar(scalar: Scalar) -> Range {
        let values = 1 << (8 * scalar.size());
        let least = if scalar.is_signed() { -values / 2 } else { 0 };
        Range { least, greatest: least + values - 1 }
    }

    /// The range of what `op` gives, from those of its operands.
    pub fn of_result(op: &Op, kind: Kind, range: impl Fn(Var) -> Range) -> Range {
        let exact = match *op {
            _ if kind.is_float() => None,
            Op::Constant(constant) => constant.as_integer().map(|value| Range::around([value.into()])),
            Op::Load(access) => Some(Range::of_scalar(access.scalar)),
            Op::Compare(..) => Some(Range::around([0, 1])),
            Op::Select { if_true, if_false, .. } => {
                Some(Range::around([range(if_true), range(if_false)].into_iter().flat_map(Range::ends)))
            }
            Op::Convert { from, to, value } if !from.kind().is_float() => {
                let is_reread = !from.is_signed() && range(value).least < 0;
                let source = if is_reread { Range::unsigned(from.kind()) } else { range(value) };
                Some(if source.fits(to) || to.size() == 8 { source } else { Range::of_scalar(to) })
            }
            Op::Convert { to, .. } => Some(Range::of_scalar(to)),
            Op::Binary(op, left, right) => Range::of_binary(op, kind, range(left), range(right)),
            _ => None,
        };
        // What does not fit wraps round, and may then be anything.
        exact.filter(|exact| Range::any(kind).contains(*exact)).unwrap_or(Range::any(kind))
    }

    fn of_binary(op: BinaryOp, kind: Kind, left: Range, right: Range) -> Option<Range> {
        let corners = |compute: fn(i128, i128) -> i128| {
            Range::around(left.ends().into_iter().flat_map(|a| right.ends().map(|b| compute(a, b))))
        };
        let count = || right.constant().filter(|count| (0..bits(kind)).contains(count));
        let natural = [left, right].into_iter().filter(|range| range.least >= 0).map(|range| range.greatest);
        Some(match op {
            BinaryOp::Add => corners(|a, b| a + b),
            BinaryOp::Subtract => corners(|a, b| a - b),
            BinaryOp::Multiply => corners(|a, b| a * b),
            BinaryOp::And => Range::around([0, natural.min()?]),
            BinaryOp::Or | BinaryOp::Xor if left.least >= 0 && right.least >= 0 => {
                Range::around([0, (natural.max()? as u128 + 1).next_power_of_two() as i128 - 1])
            }
            BinaryOp::ShiftLeft if count().is_some() => corners(|a, b| a << b),
            BinaryOp::ShiftRightUnsigned if left.least < 0 => {
                Range::around([0, Range::unsigned(kind).greatest >> count()?])
            }
            BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned if count().is_some() => {
                corners(|a, b| a >> b)
            }
            _ => return None,
        })
    }

    pub fn constant(self) -> Option<i64> {
        (self.least == self.greatest).then_some(self.least as i64)
    }

    pub fn fits(self, scalar: Scalar) -> bool {
        Range::of_scalar(scalar).contains(self)
    }

    fn unsigned(kind: Kind) -> Range {
        Range::around([0, (1 << bits(kind)) - 1])
    }

    fn around(values: impl IntoIterator<Item = i128>) -> Range {
        let empty = Range { least: i128::MAX, greatest: i128::MIN };
        let include = |range: Range, value| Range {
            least: range.least.min(value),
            greatest: range.greatest.max(value),
        };
        values.into_iter().fold(empty, include)
    }

    fn ends(self) -> [i128; 2] {
        [self.least, self.greatest]
    }

    fn contains(self, other: Range) -> bool {
        self.least <= other.least && other.greatest <= self.greatest
    }
}

/// The width of an integer.
pub fn bits(kind: Kind) -> i64 {
    if kind == Kind::I32 { 32 } else { 64 }
}
