//! The constants and operators that instructions compute with, and what each means in the corner cases.

use super::{Kind, StringId};

/// Floats are kept as their bits, so that constants can be compared and hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    I32(i32),
    I64(i64),
    F32(u32),
    F64(u64),
    Null,
    String(StringId),
}

impl Constant {
    pub fn kind(self) -> Kind {
        match self {
            Constant::I32(_) => Kind::I32,
            Constant::I64(_) => Kind::I64,
            Constant::F32(_) => Kind::F32,
            Constant::F64(_) => Kind::F64,
            Constant::Null | Constant::String(_) => Kind::Ref,
        }
    }

    /// An integer's value, sign-extended.
    pub fn as_integer(self) -> Option<i64> {
        match self {
            Constant::I32(value) => Some(value.into()),
            Constant::I64(value) => Some(value),
            _ => None,
        }
    }

    /// The value that a zeroed variable of this kind holds.
    pub fn zero(kind: Kind) -> Constant {
        match kind {
            Kind::I32 => Constant::I32(0),
            Kind::I64 => Constant::I64(0),
            Kind::F32 => Constant::F32(0),
            Kind::F64 => Constant::F64(0),
            Kind::Ref => Constant::Null,
            Kind::Vector(_) => unreachable!("a vector is always assigned before it is read"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    /// Flips every bit of an integer.
    Complement,
    // The rest are for floats only.
    Abs,
    Sqrt,
    Floor,
    Ceiling,
    /// To the nearest integer, ties to even.
    Round,
    Truncate,
}

/// Integer arithmetic wraps, and shift counts are masked. An integer division or remainder faults on zero,
/// and a signed one on `MinValue` by -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// Signed or floating.
    Divide,
    DivideUnsigned,
    /// Signed or floating.
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

impl BinaryOp {
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned)
    }
}

/// With a NaN, every comparison but `NotEqual` is false. Swap the operands for "greater".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    LessUnsigned,
    LessOrEqualUnsigned,
}

impl Comparison {
    pub fn is_symmetric(self) -> bool {
        matches!(self, Comparison::Equal | Comparison::NotEqual)
    }
}
