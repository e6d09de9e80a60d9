//! Casts and tests of type: `(T)x`, `x as T` and `x is T`.

use super::locals::LocalName;
use super::operand::Operand;
use super::relations::Implicit;
use super::{Binder, build};
use crate::check::declare::Container;
use crate::check::model::{Conversion, Expression, Member, Type};
use crate::syntax::tree::{self as syntax, Pattern, TypeKind};
use crate::syntax::{Diagnostic, Span};

impl<'a> Binder<'a, '_> {
    pub(super) fn cast(&mut self, operand: Operand<'a>, to: Type, span: Span) -> Expression {
        let value = match operand {
            Operand::Typed(value) if self.symbols().implicit(value.ty, to).is_none() => {
                Expression { span, ..value }
            }
            operand => return Expression { span, ..self.convert(operand, to) },
        };
        match self.symbols().explicit(value.ty, to) {
            Some(Conversion::Numeric) => self.change_number(value, to),
            Some(conversion) => self.as_reference(value).converted(conversion, to),
            None if self.symbols().are_related(value.ty, to) => self.refuse_variance(value.ty, to, span),
            None if self.may_have_lost_operator([value.ty, to]) => build::error(span),
            None => {
                let message = format!("cannot cast {} to {}", self.quoted(value.ty), self.quoted(to));
                let hint = self.way_to_convert(&value, to);
                self.report(Diagnostic { hint, ..Diagnostic::error(span, message) })
            }
        }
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
        if to != Type::ERROR && !self.symbols().is_reference(to) {
            let message =
                format!("`as` gives `null` when it fails, and {} cannot be `null`", self.quoted(to));
            return self.error_with_hint(span, message, "write `x is T value` instead");
        }
        if (operand.ty().is_some() || operand.is_null()) && self.converts(&operand, to) {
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
        is_generic(ty) || is_generic(target) || symbols.are_related(ty, target)
    }

    pub(super) fn never_is(&mut self, ty: Type, target: Type, span: Span) -> Expression {
        self.error(span, format!("a value of type {} is never {}", self.quoted(ty), self.quoted(target)))
    }

    pub(super) fn matches(
        &mut self,
        operand: &'a syntax::Expression<'a>,
        pattern: &'a Pattern<'a>,
    ) -> Expression {
        let value = match self.operand(operand) {
            null if null.is_null() => self.convert(null, Type::OBJECT),
            operand => self.value_of(operand),
        };
        match pattern {
            Pattern::Null if self.symbols().is_value(value.ty) => {
                self.error(value.span, format!("{} cannot be `null`", self.quoted(value.ty)))
            }
            Pattern::Null => value.null_test(),
            Pattern::Type { ty, name } => {
                let target = self.pattern_type(ty);
                self.type_pattern(value, target, *name)
            }
        }
    }

    pub(super) fn type_pattern(
        &mut self,
        value: Expression,
        target: Type,
        name: Option<syntax::Name>,
    ) -> Expression {
        let binding = name.map(|name| self.declare_or_discard(name, target));
        if value.is_error() || target == Type::ERROR {
            return build::error(value.span);
        }
        if self.symbols().implicit(value.ty, target) == Some(Implicit::Variance) {
            return self.refuse_variance(value.ty, target, value.span);
        }
        if binding.is_some() && !self.may_be(value.ty, target) {
            return self.never_is(value.ty, target, value.span);
        }
        value.type_test(target, binding)
    }

    /// Other patterns are spelt like a type, and only the meaning of the name tells them apart.
    pub(super) fn pattern_type(&mut self, written: &syntax::Type<'a>) -> Type {
        if self.names_constant(written) {
            return self.refuse(written.span, "a constant pattern", "compare with `==`").ty;
        }
        self.declared_type(written)
            .unwrap_or_else(|| self.refuse(written.span, "a `var` pattern", "declare a local").ty)
    }

    fn names_constant(&mut self, written: &syntax::Type<'a>) -> bool {
        let TypeKind::Named { qualifier, name, arguments: [] } = written.kind else { return false };
        let owner = match qualifier {
            None if self.program.find_container(&self.scope, name, &[]).is_some() => return false,
            None if matches!(self.names.find(name.text), Some(LocalName::Constant(_))) => return true,
            None => self.own_type(),
            Some(outer) => match self.program.resolve_container(&self.scope, outer) {
                Container::Type(owner) => owner,
                Container::Namespace(_) => return false,
            },
        };
        let members = self.program.find_members(&self.scope, owner, name.text);
        members.iter().any(|found| matches!(found.member, Member::Field(id) if self.symbols()[id].is_const))
    }
}
