//! `=`, `+=`, `??=` and `++`, on variables and on properties.

use super::operand::{Meaning, Operand, PropertyAccess, Receiver};
use super::{Binder, build};
use crate::check::model::{Expression, FieldId, FieldRef, Member, MethodRef};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, BinaryOperator, OperatorSymbol, Step};

/// Something that may be assigned.
#[derive(Clone)]
pub enum Target {
    Variable(Expression),
    Property(PropertyAccess, MethodRef),
}

impl<'a> Binder<'a, '_> {
    pub(super) fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        target: &'a syntax::Expression<'a>,
        value: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        if let syntax::ExpressionKind::ConditionalAccess { .. } = target.kind {
            return self.refuse(span, "an assignment through `?.`", "test for `null` with `if` first");
        }
        let Some(operator) = operator else {
            if self.is_discard(target) {
                return self.value(value).into_value();
            }
            let meaning = self.meaning(target);
            return self.assign_to(meaning, value, span);
        };
        let mut effects = Vec::new();
        let (target, old) = self.read_for_update(target, &mut effects);
        let (ty, right) = (old.ty, self.operand(value));
        if operator == BinaryOperator::Coalesce {
            let (old, new) = (self.require_nullable(old), self.convert(right, ty));
            let (keep, kept) = self.store(old);
            return build::conditional(keep.null_test(), self.write(target, new, span), kept, span)
                .after(effects);
        }
        use BinaryOperator::{ShiftLeft, ShiftRight, UnsignedShiftRight};
        // `byte += 1` is computed as an `int`, and narrowed again without a cast.
        let may_narrow =
            matches!(operator, ShiftLeft | ShiftRight | UnsignedShiftRight) || self.converts(&right, ty);
        let result = self.binary_operator(operator, old.into(), right, span);
        let new = if may_narrow && result.ty.is_numeric() {
            self.cast(result.into(), ty, span)
        } else {
            self.convert(result.into(), ty)
        };
        self.write(target, new, span).after(effects)
    }

    pub(super) fn assign_to(
        &mut self,
        target: Meaning<'a>,
        value: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        let target = self.target(target, span);
        let ty = match &target {
            Target::Variable(place) => place.ty,
            Target::Property(access, _) => self.property_type(access),
        };
        let value = self.converted(value, ty);
        self.write(target, value, span)
    }

    pub(super) fn step(
        &mut self,
        step: Step,
        is_prefix: bool,
        target: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        let mut effects = Vec::new();
        let (target, old) = self.read_for_update(target, &mut effects);
        if is_prefix {
            let new = self.stepped(step, old, span);
            return self.write(target, new, span).after(effects);
        }
        let old = self.remember(old, &mut effects);
        let new = self.stepped(step, old.clone(), span);
        effects.push(self.write(target, new, span));
        old.after(effects)
    }

    fn stepped(&mut self, step: Step, old: Expression, span: Span) -> Expression {
        let ty = old.ty;
        if self.symbols().underlying(ty).is_numeric() || old.is_error() {
            let operator =
                if step == Step::Increment { BinaryOperator::Add } else { BinaryOperator::Subtract };
            let result = self.binary_operator(operator, old.into(), build::int(1, span).into(), span);
            return self.cast(result.into(), ty, span);
        }
        match self.declared_operator(OperatorSymbol::Step(step), vec![old.into()], span) {
            Ok(call) => self.convert(call.into(), ty),
            Err(_) => {
                self.error(span, format!("`{}` cannot be applied to {}", step.symbol(), self.quoted(ty)))
            }
        }
    }

    /// Gives a target whose parts have been evaluated among `effects`, and the expression that reads it.
    fn read_for_update(
        &mut self,
        written: &'a syntax::Expression<'a>,
        effects: &mut Vec<Expression>,
    ) -> (Target, Expression) {
        let meaning = self.meaning(written);
        match self.target(meaning, written.span) {
            Target::Variable(place) => {
                let place = self.pinned(place, effects);
                (Target::Variable(place.clone()), place)
            }
            Target::Property(access, setter) => {
                let access = self.pinned_property(access, effects);
                (Target::Property(access.clone(), setter), self.get_property(access))
            }
        }
    }

    pub(super) fn pinned_property(
        &mut self,
        access: PropertyAccess,
        effects: &mut Vec<Expression>,
    ) -> PropertyAccess {
        let receiver = match access.receiver {
            Receiver::Value(value) => Receiver::Value(self.pinned_receiver(value, effects)),
            receiver => receiver,
        };
        let arguments =
            access.arguments.into_iter().map(|argument| self.remember(argument, effects)).collect();
        PropertyAccess { receiver, arguments, ..access }
    }

    fn target(&mut self, meaning: Meaning<'a>, span: Span) -> Target {
        let access = match meaning {
            Meaning::Property(access) => access,
            Meaning::Operand(Operand::Untyped(untyped, span)) => {
                return Target::Variable(
                    self.error(span, format!("{} cannot be assigned", untyped.description())),
                );
            }
            meaning => {
                let place = self.read(meaning, span);
                return Target::Variable(self.writable(place));
            }
        };
        if let Some(id) = self.storage_to_construct(&access) {
            let this = self.this(span);
            let field = FieldRef { id, owner: this.ty };
            return Target::Variable(build::field(self.symbols(), Some(this), field, access.span));
        }
        let Some(setter) = self.accessor(&access, self.symbols()[access.property].setter, "set") else {
            return Target::Variable(build::error(span));
        };
        let is_harmless = self.symbols()[setter.id].is_readonly
            || self.symbols()[self.symbols()[setter.id].owner].is_readonly;
        match access
            .receiver
            .value()
            .filter(|_| !is_harmless)
            .map(|whole| (whole, self.obstacle_in_struct(whole)))
        {
            Some((whole, Some(obstacle))) => Target::Variable(self.report_obstacle(obstacle, whole)),
            _ => Target::Property(access, setter),
        }
    }

    /// A constructor sets its own type's `{ get; }` through the field behind it. The property may be an
    /// override, which a lookup passes over.
    fn storage_to_construct(&self, access: &PropertyAccess) -> Option<FieldId> {
        let (symbols, named) = (self.symbols(), &self.symbols()[access.property]);
        let is_own = matches!(&access.receiver, Receiver::Value(value) if self.is_this(value));
        let owner = self.scope.owner.filter(|_| is_own && self.is_constructing())?;
        let &[Member::Property(id)] = symbols.members_named(owner, &named.name) else { return None };
        symbols[id].storage.filter(|_| symbols[id].setter.is_none())
    }

    /// The result is the value that was written, whatever a setter makes of it.
    fn write(&mut self, target: Target, value: Expression, span: Span) -> Expression {
        match target {
            Target::Variable(place) => build::assign(place, value, span),
            Target::Property(PropertyAccess { receiver, mut arguments, .. }, setter) => {
                let (keep, kept) = self.store(value);
                arguments.push(keep);
                kept.after(vec![self.call_method(receiver, setter, arguments, span)])
            }
        }
    }
}
