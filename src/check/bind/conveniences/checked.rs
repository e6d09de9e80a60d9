//! `checked`: arithmetic and casts become calls of helpers that throw on overflow.

use crate::check::bind::Binder;
use crate::check::build;
use crate::check::model::{BinaryOperator, Constant, Conversion, Expression, Helper, Type};
use crate::syntax::Span;

impl Binder<'_, '_> {
    /// Binds code that is inside `checked`, or inside `unchecked`.
    pub fn checking<T>(&mut self, is_checked: bool, bind: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_checked.replace(is_checked);
        let bound = bind(self);
        self.is_checked = outer;
        bound
    }

    pub fn checks_overflow(&self, ty: Type) -> bool {
        self.is_checked == Some(true) && ty.is_integral()
    }

    /// A built-in operator, on operands of one type that are not both constants.
    pub fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: Expression,
        right: Expression,
        span: Span,
    ) -> Expression {
        let helper = match operator {
            BinaryOperator::Add => Some(Helper::CheckedAdd),
            BinaryOperator::Subtract => Some(Helper::CheckedSubtract),
            BinaryOperator::Multiply => Some(Helper::CheckedMultiply),
            _ => None,
        };
        match helper.filter(|_| self.checks_overflow(left.ty)) {
            Some(helper) => self.call_helper(helper, vec![left, right], span),
            None => build::binary(operator, left, right, span),
        }
    }

    /// A number that is about to be converted to `to`, and that must fit if overflow is checked.
    pub fn range_checked(&mut self, value: Expression, to: Type) -> Expression {
        let from = self.symbols().underlying(value.ty);
        let Some((least, most)) = to.range().filter(|_| self.checks_overflow(to)) else { return value };
        let widest = match from.range() {
            Some((low, high)) if least <= low && high <= most => return value,
            Some((0, _)) => Type::ULONG,
            Some(_) => Type::LONG,
            None => Type::DOUBLE,
        };
        let span = value.span;
        let least = build::constant(Constant::Integer(least), Type::LONG, span);
        let most = build::constant(Constant::Integer(most), Type::ULONG, span);
        self.call_helper(
            Helper::CheckRange,
            vec![value.converted(Conversion::Numeric, widest), least, most],
            span,
        )
    }
}
