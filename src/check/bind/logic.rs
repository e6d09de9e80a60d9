//! Conditions, `&&` and `||`: on `bool`, or on a type that declares `operator true` and `operator false`.

use super::Binder;
use super::operand::Operand;
use crate::check::build;
use crate::check::model::{Expression, ExpressionKind, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, BinaryOperator, OperatorSymbol};

impl<'a> Binder<'a, '_> {
    /// The test of an `if`, a loop or a `?:`.
    pub(super) fn condition(&mut self, written: &'a syntax::Expression<'a>) -> Expression {
        let operand = self.operand(written);
        if self.converts(&operand, Type::BOOL) {
            return self.convert(operand, Type::BOOL);
        }
        self.declared_operator(OperatorSymbol::Truth(true), vec![operand], written.span)
            .unwrap_or_else(|mut operands| self.convert(operands.remove(0), Type::BOOL))
    }

    pub(super) fn logical(
        &mut self,
        is_and: bool,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Expression {
        match left {
            Operand::Typed(left)
                if !self.type_converts(left.ty, Type::BOOL) && left.ty.primitive().is_none() =>
            {
                self.declared_logical(is_and, left, right, span)
            }
            left => match self.convert(left, Type::BOOL) {
                left if left.is_error() => left,
                left => build::logical(is_and, left, self.convert(right, Type::BOOL), span),
            },
        }
    }

    /// `a && b` is `false(a) ? a : a & b`, and `a || b` is `true(a) ? a : a | b`.
    fn declared_logical(
        &mut self,
        is_and: bool,
        left: Expression,
        right: Operand<'a>,
        span: Span,
    ) -> Expression {
        let (keep, kept) = self.store(left);
        let settles = OperatorSymbol::Truth(!is_and);
        let Ok(is_settled) = self.declared_operator(settles, vec![keep.into()], span) else {
            return self.convert(kept.into(), Type::BOOL);
        };
        let operator = if is_and { BinaryOperator::BitAnd } else { BinaryOperator::BitOr };
        let both = self.binary_operator(operator, kept.clone().into(), right, span);
        if let ExpressionKind::Call { arguments, .. } = &both.kind
            && arguments.iter().any(|operand| operand.ty != both.ty)
        {
            let message =
                format!("to serve here, `operator {}` must take and return one type", operator.symbol());
            return self.error(span, message);
        }
        build::conditional(is_settled, self.convert(kept.into(), both.ty), both, span)
    }
}
