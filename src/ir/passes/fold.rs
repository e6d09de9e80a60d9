//! Arithmetic at compile time.

use std::ops::{Add, Div, Mul, Sub};

use crate::ir::{BinaryOp, Comparison, Constant, Kind, Scalar, UnaryOp};

impl Constant {
    fn as_unsigned(self) -> Option<u64> {
        match self {
            Constant::I32(value) => Some((value as u32).into()),
            _ => self.as_integer().map(|value| value as u64),
        }
    }
}

fn wrap(kind: Kind, value: i64) -> Constant {
    if kind == Kind::I32 { Constant::I32(value as i32) } else { Constant::I64(value) }
}

pub fn unary(op: UnaryOp, operand: Constant) -> Option<Constant> {
    let value = operand.as_integer()?;
    match op {
        UnaryOp::Negate => Some(wrap(operand.kind(), value.wrapping_neg())),
        UnaryOp::Complement => Some(wrap(operand.kind(), !value)),
        _ => None,
    }
}

/// Gives nothing for a division that could fault, which must happen when the program gets there.
pub fn binary(op: BinaryOp, left: Constant, right: Constant) -> Option<Constant> {
    match (left, right) {
        (Constant::F32(a), Constant::F32(b)) => {
            float_binary(op, f32::from_bits(a), f32::from_bits(b)).map(|it| Constant::F32(it.to_bits()))
        }
        (Constant::F64(a), Constant::F64(b)) => {
            float_binary(op, f64::from_bits(a), f64::from_bits(b)).map(|it| Constant::F64(it.to_bits()))
        }
        _ => integer_binary(op, left, right),
    }
}

fn float_binary<T>(op: BinaryOp, a: T, b: T) -> Option<T>
where
    T: Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
{
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Subtract => Some(a - b),
        BinaryOp::Multiply => Some(a * b),
        BinaryOp::Divide => Some(a / b),
        _ => None,
    }
}

fn integer_binary(op: BinaryOp, left: Constant, right: Constant) -> Option<Constant> {
    let a = left.as_integer()?;
    let b = right.as_integer()?;
    let unsigned_a = left.as_unsigned()?;
    let unsigned_b = right.as_unsigned()?;
    let shift = b & if left.kind() == Kind::I32 { 31 } else { 63 };
    let value = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide | BinaryOp::Remainder if b == 0 || b == -1 => return None,
        BinaryOp::Divide => a / b,
        BinaryOp::Remainder => a % b,
        BinaryOp::DivideUnsigned => unsigned_a.checked_div(unsigned_b)? as i64,
        BinaryOp::RemainderUnsigned => unsigned_a.checked_rem(unsigned_b)? as i64,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft => a << shift,
        BinaryOp::ShiftRight => a >> shift,
        BinaryOp::ShiftRightUnsigned => (unsigned_a >> shift) as i64,
    };
    Some(wrap(left.kind(), value))
}

pub fn compare(comparison: Comparison, left: Constant, right: Constant) -> Option<bool> {
    if left.kind().is_float() {
        return None;
    }
    Some(match comparison {
        Comparison::Equal => left == right,
        Comparison::NotEqual => left != right,
        Comparison::Less => left.as_integer()? < right.as_integer()?,
        Comparison::LessOrEqual => left.as_integer()? <= right.as_integer()?,
        Comparison::LessUnsigned => left.as_unsigned()? < right.as_unsigned()?,
        Comparison::LessOrEqualUnsigned => left.as_unsigned()? <= right.as_unsigned()?,
    })
}

pub fn convert(from: Scalar, to: Scalar, operand: Constant) -> Option<Constant> {
    let value = if from.is_signed() { operand.as_integer()? } else { operand.as_unsigned()? as i64 };
    let narrowed = match to {
        Scalar::I8 => (value as i8).into(),
        Scalar::U8 => (value as u8).into(),
        Scalar::I16 => (value as i16).into(),
        Scalar::U16 => (value as u16).into(),
        Scalar::I32 | Scalar::U32 | Scalar::I64 | Scalar::U64 => value,
        Scalar::F32 if from != Scalar::U64 => return Some(Constant::F32((value as f32).to_bits())),
        Scalar::F64 if from != Scalar::U64 => return Some(Constant::F64((value as f64).to_bits())),
        Scalar::F32 | Scalar::F64 | Scalar::Ref => return None,
    };
    Some(wrap(to.kind(), narrowed))
}
