//! `?.` and `??`, spelt out as tests of temporaries.

use super::Binder;
use super::operand::Operand;
use crate::check::build;
use crate::check::model::{Expression, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ExpressionKind as Written};

impl<'a> Binder<'a, '_> {
    /// Gives the condition that no link of `a?.b?.c` is null, and the value at its end.
    fn chain(&mut self, written: &'a syntax::Expression<'a>) -> (Expression, Expression) {
        let Written::ConditionalAccess { target, access } = written.kind else {
            unreachable!("only a `?.` starts a chain")
        };
        let mut target = self.value(target);
        if self.symbols().is_never_null(target.ty) {
            let message = format!("{} is never `null`, so it takes no `?`", self.quoted(target.ty));
            target = self.error(target.span, message);
        }
        // A `T` may be a struct, which a method has to change where it is.
        let mut effects = Vec::new();
        let receiver = self.pinned_receiver(target, &mut effects);
        let is_present = receiver.clone().null_test().negated_if(true).after(effects);
        self.conditional_receiver = Some(self.held_value(receiver));
        if let Written::ConditionalAccess { .. } = access.kind {
            let (is_rest_present, value) = self.chain(access);
            return (build::logical(true, is_present, is_rest_present, written.span), value);
        }
        let operand = self.operand(access);
        (is_present, self.with_own_type(operand))
    }

    pub(super) fn conditional_effect(&mut self, written: &'a syntax::Expression<'a>) -> Expression {
        let (is_present, value) = self.chain(written);
        build::effect_if(is_present, value, written.span)
    }

    pub(super) fn conditional_access(&mut self, written: &'a syntax::Expression<'a>) -> Expression {
        let (is_present, value) = self.chain(written);
        self.or_null(is_present, value, written.span)
    }

    fn or_null(&mut self, is_present: Expression, value: Expression, span: Span) -> Expression {
        match value.ty {
            Type::ERROR => value,
            Type::VOID => build::effect_if(is_present, value, span),
            ty if self.symbols().is_reference(ty) || self.symbols().is_value(ty) => {
                let value = self.wrapped(value);
                let null = build::zero(self.symbols(), value.ty, span);
                build::conditional(is_present, value, null, span)
            }
            ty => {
                let message =
                    format!("this `?.` may give `null`, and {} may have no `null`", self.quoted(ty));
                self.error_with_hint(span, message, "constrain it with `class` or `struct`")
            }
        }
    }

    pub(super) fn coalesce(
        &mut self,
        mut left: &'a syntax::Expression<'a>,
        right: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        while let Written::Parenthesized(inner) = left.kind {
            left = inner;
        }
        let left = if let Written::ConditionalAccess { .. } = left.kind {
            let (is_present, value) = self.chain(left);
            if self.symbols().is_never_null(value.ty) {
                return self.or_else(is_present, value, right, span);
            }
            self.or_null(is_present, value, left.span)
        } else {
            match self.operand(left) {
                null if null.is_null() => return self.value(right).into_value(),
                operand => self.value_of(operand),
            }
        };
        let left = self.require_nullable(left);
        let (keep, kept) = self.store(left);
        self.or_else(keep.null_test().negated_if(true), self.held_value(kept), right, span)
    }

    pub(super) fn require_nullable(&mut self, value: Expression) -> Expression {
        if value.ty == Type::VOID || self.symbols().is_never_null(value.ty) {
            let message = format!("{} is never `null`, so `??` cannot follow it", self.quoted(value.ty));
            return self.error(value.span, message);
        }
        value
    }

    fn or_else(
        &mut self,
        is_present: Expression,
        value: Expression,
        right: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        let right = self.operand(right);
        let ty = match right.ty() {
            _ if self.converts(&right, value.ty) => value.ty,
            Some(ty) if self.type_converts(value.ty, ty) => ty,
            _ if right.is_null() => self.program.nullable_type(value.ty),
            Some(ty) if self.symbols().is_nullable(ty) => self.program.nullable_type(value.ty),
            _ => value.ty,
        };
        let [value, right] = [Operand::from(value), right].map(|side| self.convert(side, ty));
        build::conditional(is_present, value, right, span)
    }
}
