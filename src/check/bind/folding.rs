//! Arithmetic at compile time. C# asks for it: `case A + 1:` needs a value, and `int.MaxValue + 1` is an error.
//!
//! Integers are computed exactly in 128 bits, and then fitted to their type.

use std::cmp::Ordering;

use super::Binder;
use crate::check::build;
use crate::check::model::{
    BinaryOperator as Operator, Constant, Conversion, Expression, ExpressionKind, Type, UnaryOperator,
};
use crate::syntax::Span;

impl Binder<'_, '_> {
    /// Converts between numbers and enums. A constant that does not fit is an error, unless `unchecked`.
    pub(super) fn change_number(&mut self, value: Expression, to: Type) -> Expression {
        let (number, span) = (self.symbols().underlying(to), value.span);
        match (value.constant(), number.range()) {
            (Some(&Constant::Integer(integer)), Some(_)) => self.integer(integer, to, span),
            (Some(&Constant::Integer(integer)), None) if to == Type::FLOAT => {
                real((integer as f32).into(), to, span)
            }
            (Some(&Constant::Integer(integer)), None) => real(integer as f64, to, span),
            (Some(&Constant::Real(value)), None) => real(value, to, span),
            (Some(&Constant::Real(value)), Some((low, high))) => match value as i128 {
                whole if (low..=high).contains(&whole) && !value.is_nan() => self.integer(whole, to, span),
                _ if self.is_checked == Some(false) => self.integer(0, to, span),
                _ => self.overflow(to, span),
            },
            _ => self.range_checked(value, number).converted(Conversion::Numeric, to),
        }
    }

    fn integer(&mut self, value: i128, ty: Type, span: Span) -> Expression {
        let fitted = wrap(value, self.symbols().underlying(ty));
        if fitted != value && self.is_checked != Some(false) {
            return self.overflow(ty, span);
        }
        build::constant(Constant::Integer(fitted), ty, span)
    }

    fn overflow(&mut self, ty: Type, span: Span) -> Expression {
        let message = format!("this constant overflows {}", self.quoted(ty));
        self.error_with_hint(span, message, "use a wider type, or let it wrap with `unchecked(..)`")
    }

    /// The operand has the type of the result.
    pub(super) fn fold_unary(
        &mut self,
        operator: UnaryOperator,
        operand: Expression,
        span: Span,
    ) -> Expression {
        let ty = operand.ty;
        match (operator, operand.constant()) {
            (UnaryOperator::Negate, Some(&Constant::Integer(value))) => self.integer(-value, ty, span),
            (UnaryOperator::Negate, Some(&Constant::Real(value))) => real(-value, ty, span),
            (UnaryOperator::Complement, Some(&Constant::Integer(value))) => {
                self.integer(wrap(!value, ty), ty, span)
            }
            (UnaryOperator::Not, Some(&Constant::Bool(truth))) => build::boolean(!truth, span),
            (UnaryOperator::Negate, _) if self.checks_overflow(ty) => {
                self.fold_binary(Operator::Subtract, build::zero(self.symbols(), ty, span), operand, span)
            }
            _ => build::node(ExpressionKind::Unary { operator, operand: Box::new(operand) }, ty, span),
        }
    }

    /// The operands have one type, except that a shift's count is an `int`.
    pub(super) fn fold_binary(
        &mut self,
        operator: Operator,
        left: Expression,
        right: Expression,
        span: Span,
    ) -> Expression {
        let ty = left.ty;
        let divides = matches!(operator, Operator::Divide | Operator::Remainder);
        let (Some(a), Some(b)) = (left.constant(), right.constant()) else {
            return self.arithmetic(operator, left, right, span);
        };
        if build::is_comparison(operator) {
            return build::boolean(holds(operator, order(a, b)), span);
        }
        match (a, b) {
            (_, Constant::Integer(0)) if divides => self.error(span, "this divides by the constant zero"),
            (&Constant::Integer(a), &Constant::Integer(b)) => {
                self.integer(on_integers(operator, a, b, ty), ty, span)
            }
            (&Constant::Real(a), &Constant::Real(b)) => real(on_reals(operator, a, b), ty, span),
            (&Constant::Bool(a), &Constant::Bool(b)) => {
                build::boolean(on_integers(operator, a.into(), b.into(), Type::INT) != 0, span)
            }
            _ => build::error(span),
        }
    }
}

fn wrap(value: i128, ty: Type) -> i128 {
    ty.range().map_or(value, |(low, high)| value.wrapping_sub(low).rem_euclid(high - low + 1) + low)
}

/// A `double` has over twice the digits of a `float`, so rounding its result gives what `float` arithmetic would.
fn real(value: f64, ty: Type, span: Span) -> Expression {
    let value = if ty == Type::FLOAT { f64::from(value as f32) } else { value };
    build::constant(Constant::Real(value), ty, span)
}

fn on_integers(operator: Operator, a: i128, b: i128, ty: Type) -> i128 {
    let (unsigned, count) =
        if matches!(ty, Type::INT | Type::UINT) { (Type::UINT, b & 31) } else { (Type::ULONG, b & 63) };
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Divide => a / b,
        Operator::Remainder => a % b,
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        // Shifts never overflow.
        Operator::ShiftLeft => wrap(a << count, ty),
        Operator::ShiftRight => a >> count,
        Operator::ShiftRightUnsigned => wrap(wrap(a, unsigned) >> count, ty),
        _ => unreachable!("a comparison gives no integer"),
    }
}

fn on_reals(operator: Operator, a: f64, b: f64) -> f64 {
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Remainder => a % b,
        _ => unreachable!("no other operator gives a real"),
    }
}

/// `None` for a NaN, and for different values that have no order.
fn order(a: &Constant, b: &Constant) -> Option<Ordering> {
    match (a, b) {
        (Constant::Integer(a), Constant::Integer(b)) => a.partial_cmp(b),
        (Constant::Real(a), Constant::Real(b)) => a.partial_cmp(b),
        _ => (a == b).then_some(Ordering::Equal),
    }
}

fn holds(comparison: Operator, order: Option<Ordering>) -> bool {
    match comparison {
        Operator::Equal => order.is_some_and(Ordering::is_eq),
        Operator::Less => order.is_some_and(Ordering::is_lt),
        Operator::LessOrEqual => order.is_some_and(Ordering::is_le),
        Operator::Greater => order.is_some_and(Ordering::is_gt),
        Operator::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        _ => !order.is_some_and(Ordering::is_eq),
    }
}
