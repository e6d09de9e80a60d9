//! Casts and questions about types: `(T)x`, `x as T`, `typeof(T)` and `sizeof(T)`.

use super::Binder;
use super::operand::{Operand, Untyped};
use crate::check::build;
use crate::check::model::{Conversion, Expression, Helper, Primitive, Type};
use crate::syntax::{Diagnostic, Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    pub(super) fn cast(&mut self, operand: Operand<'a>, to: Type, span: Span) -> Expression {
        let cast_part = |binder: &mut Self, part: Operand<'a>, ty| binder.cast(part, ty, span);
        let value = match operand {
            Operand::Typed(value) if self.symbols().implicit(value.ty, to).is_none() => {
                Expression { span, ..value }
            }
            Operand::Untyped(Untyped::Tuple(elements), _) if self.symbols().tuple_elements(to).is_some() => {
                return self.elements_to(elements, to, span, cast_part);
            }
            operand => return Expression { span, ..self.convert(operand, to) },
        };
        let symbols = self.symbols();
        let is_standard = symbols.has_standard_cast(value.ty, to);
        match symbols.explicit(value.ty, to) {
            Some(Conversion::Numeric) => self.change_number(value, to),
            Some(conversion) => self.as_reference(value).converted(conversion, to),
            None if symbols.paired_elements(value.ty, to).is_some() => {
                self.change_tuple(value, to, cast_part)
            }
            None if is_standard => self.change_nullable(value, to, cast_part),
            None => self.declared_cast(value, to, span),
        }
    }

    fn declared_cast(&mut self, value: Expression, to: Type, span: Span) -> Expression {
        let operand = Operand::from(value);
        if let Some(operator) = self.declared_conversion(&operand, to, true) {
            return self.apply_conversion(operator, operand, to, span);
        }
        let value = self.with_own_type(operand);
        if self.may_have_lost_operator([value.ty, to]) {
            return build::error(span);
        }
        let message = format!("cannot cast {} to {}", self.quoted(value.ty), self.quoted(to));
        let hint = self.way_to_convert(&value, to);
        self.report(Diagnostic { hint, ..Diagnostic::error(span, message) })
    }

    /// A run-time test needs an object, so a value is boxed for it.
    fn as_reference(&self, value: Expression) -> Expression {
        if self.symbols().is_reference(value.ty) {
            value
        } else {
            value.converted(Conversion::Up, Type::OBJECT)
        }
    }

    pub(super) fn try_cast(
        &mut self,
        operand: &'a syntax::Expression<'a>,
        ty: &syntax::Type<'a>,
        span: Span,
    ) -> Expression {
        let (operand, to) = (self.operand(operand), self.resolve(ty));
        if to != Type::ERROR && !self.symbols().takes_null(to) {
            let message =
                format!("`as` gives `null` when it fails, and {} cannot be `null`", self.quoted(to));
            return self.error_with_hint(span, message, "write `x is T value` instead");
        }
        if (operand.ty().is_some() || operand.is_null()) && self.converts_by_standard(&operand, to) {
            return self.convert(operand, to).into_value();
        }
        let value = self.value_of(operand);
        if !self.may_be(value.ty, to) {
            return self.never_is(value.ty, to, span);
        }
        self.as_reference(value).converted(Conversion::As, to)
    }

    pub(super) fn may_be(&self, ty: Type, target: Type) -> bool {
        let symbols = self.symbols();
        let is_generic = |ty| symbols.mentions(ty, &|part| symbols.is_parameter(part));
        is_generic(ty)
            || is_generic(target)
            || symbols.are_related(symbols.without_nullable(ty), symbols.without_nullable(target))
    }

    pub(super) fn never_is(&mut self, ty: Type, target: Type, span: Span) -> Expression {
        let message = format!("a value of type {} is never {}", self.quoted(ty), self.quoted(target));
        if ty.primitive().is_none() && self.type_converts(ty, target) {
            return self.error_with_hint(
                span,
                message,
                "no conversion operator is used here; cast the value first",
            );
        }
        self.error(span, message)
    }

    pub(super) fn type_of(&mut self, written: &syntax::Type<'a>, span: Span) -> Expression {
        match self.program.resolve_any_type(&self.scope, written) {
            Type::ERROR => build::error(span),
            Type::VOID => self.refuse(span, "`typeof(void)`", "there is no reflection to use it for"),
            ty => self.call_generic_helper(Helper::TypeOf, &[ty], Vec::new(), span),
        }
    }

    pub(super) fn size_of(&mut self, written: &syntax::Type<'a>, span: Span) -> Expression {
        use Primitive::*;
        let ty = self.resolve(written);
        let bytes = match self.symbols().scalar(ty) {
            Some(Bool | SByte | Byte) => 1,
            Some(Char | Short | UShort) => 2,
            Some(Int | UInt | Float) => 4,
            Some(Long | ULong | Double) => 8,
            None if ty == Type::ERROR => return build::error(span),
            None => {
                return self.refuse(
                    span,
                    "`sizeof` of a type that is not built in",
                    "`mini dump layout` shows sizes",
                );
            }
        };
        build::int(bytes, span)
    }
}
