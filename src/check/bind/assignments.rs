//! `=`, `+=`, `??=` and `++`, on variables and on properties.

use super::Binder;
use super::operand::{Meaning, Operand, PropertyAccess, Receiver, Target};
use crate::check::build;
use crate::check::model::{Expression, FieldId, FieldRef, Member, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, BinaryOperator, OperatorSymbol, Step};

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
            if let syntax::ExpressionKind::Tuple(_) = target.kind {
                return self.deconstructing_assignment(target, value, span);
            }
            let meaning = self.meaning(target);
            return self.assign_to(meaning, value, span);
        };
        let meaning = match self.meaning(target) {
            Meaning::Property(access) if self.is_subscription(&access, operator) => {
                return self.subscription(access, operator, value, span);
            }
            meaning => meaning,
        };
        let mut effects = Vec::new();
        let (target, old) = self.read_for_update(meaning, target.span, &mut effects);
        let (ty, right) = (old.ty, self.operand(value));
        if operator == BinaryOperator::Coalesce {
            return self.assign_if_null(target, old, right, span).after(effects);
        }
        use BinaryOperator::{ShiftLeft, ShiftRight, UnsignedShiftRight};
        // `byte += 1` is computed as an `int`, and narrowed again without a cast.
        let may_narrow =
            matches!(operator, ShiftLeft | ShiftRight | UnsignedShiftRight) || self.converts(&right, ty);
        let result = self.binary_operator(operator, old.into(), right, span);
        let new = if may_narrow && self.symbols().without_nullable(result.ty).is_numeric() {
            self.cast(result.into(), ty, span)
        } else {
            self.convert(result.into(), ty)
        };
        self.write(target, new, span).after(effects)
    }

    /// `target ??= right`. If `right` cannot be null, neither can the result.
    fn assign_if_null(
        &mut self,
        target: Target,
        old: Expression,
        right: Operand<'a>,
        span: Span,
    ) -> Expression {
        let ty = old.ty;
        let gives_plain =
            self.symbols().inside_nullable(ty).is_some_and(|inner| self.converts(&right, inner));
        let (old, new) = (self.require_nullable(old), self.convert(right, ty));
        let (keep, kept) = self.store(old);
        let result = build::conditional(keep.null_test(), self.write(target, new, span), kept, span);
        if gives_plain { self.held_value(result) } else { result }
    }

    pub(super) fn target_type(&self, target: &Target) -> Type {
        match target {
            Target::Variable(place) => place.ty,
            Target::Property(access, _) => self.property_type(access),
        }
    }

    pub(super) fn assign_to(
        &mut self,
        target: Meaning<'a>,
        value: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        let target = self.target(target, span);
        let value = self.converted(value, self.target_type(&target));
        match target {
            Target::Variable(place) if self.is_rectangular_element(&place) => {
                self.assign_rectangular_element(place, value, span)
            }
            target => self.write(target, value, span),
        }
    }

    pub(super) fn step(
        &mut self,
        step: Step,
        is_prefix: bool,
        target: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        let mut effects = Vec::new();
        let meaning = self.meaning(target);
        let (target, old) = self.read_for_update(meaning, target.span, &mut effects);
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
        if self.symbols().is_nullable(ty) {
            return self.lifted(old, |binder, value| binder.stepped(step, value, span));
        }
        if self.symbols().underlying(ty).is_numeric() || old.is_error() {
            let operator =
                if step == Step::Increment { BinaryOperator::Add } else { BinaryOperator::Subtract };
            let result = self.binary_operator(operator, old.into(), build::int(1, span).into(), span);
            return self.cast(result.into(), ty, span);
        }
        match self.declared_operator(OperatorSymbol::Step(step), vec![old.into()], span) {
            Ok(call) => self.convert(call.into(), ty),
            Err(_) if self.type_converts(ty, Type::DOUBLE) => {
                let feature = format!("`{}` through a conversion operator", step.symbol());
                self.refuse(span, &feature, &format!("declare `operator {}`", step.symbol()))
            }
            Err(_) => {
                self.error(span, format!("`{}` cannot be applied to {}", step.symbol(), self.quoted(ty)))
            }
        }
    }

    /// Gives a target whose parts have been evaluated among `effects`, and the expression that reads it.
    fn read_for_update(
        &mut self,
        meaning: Meaning<'a>,
        span: Span,
        effects: &mut Vec<Expression>,
    ) -> (Target, Expression) {
        let target = self.target(meaning, span);
        let target = self.pinned_target(target, effects);
        let old = match target.clone() {
            Target::Variable(place) => place,
            Target::Property(access, _) => self.get_property(access),
        };
        (target, old)
    }

    pub(super) fn pinned_target(&mut self, target: Target, effects: &mut Vec<Expression>) -> Target {
        match target {
            Target::Variable(place) => Target::Variable(self.pinned(place, effects)),
            Target::Property(access, setter) => {
                Target::Property(self.pinned_property(access, effects), setter)
            }
        }
    }

    fn pinned_property(&mut self, access: PropertyAccess, effects: &mut Vec<Expression>) -> PropertyAccess {
        let receiver = match access.receiver {
            Receiver::Value(value) => Receiver::Value(self.pinned_receiver(value, effects)),
            receiver => receiver,
        };
        // A `T` stays where it is in case it is a struct. But if it is a reference, the variable may change under us.
        let symbols = self.symbols();
        let undecided = receiver
            .value()
            .filter(|it| !symbols.is_reference(it.ty) && !symbols.is_value(it.ty) && !it.is_error());
        let pinned_reference = undecided.cloned().map(|value| Box::new(self.remember(value, effects)));
        let arguments =
            access.arguments.into_iter().map(|argument| self.remember(argument, effects)).collect();
        PropertyAccess { receiver, arguments, pinned_reference, ..access }
    }

    pub(super) fn target(&mut self, meaning: Meaning<'a>, span: Span) -> Target {
        let access = match meaning {
            Meaning::Property(access) if self.symbols()[access.property].event.is_none() => access,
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
            let field = FieldRef { id, owner: self.own_type() };
            return Target::Variable(build::field(
                self.symbols(),
                access.receiver.into_value(),
                field,
                access.span,
            ));
        }
        if self.symbols()[access.property].is_init_only
            && !access.is_initialized
            && !self.is_being_constructed(&access)
        {
            let message = format!(
                "`{}` can be set only while its object is being made",
                self.symbols()[access.property].name
            );
            let hint = "set it in an initialiser, a constructor or a `with` expression";
            return Target::Variable(self.error_with_hint(access.span, message, hint));
        }
        let Some(setter) = self.accessor(&access, self.symbols()[access.property].setter, "set") else {
            return Target::Variable(build::error(span));
        };
        let is_harmless = self.symbols()[setter.id].is_readonly;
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
        let owner = self.scope.owner.filter(|_| self.is_being_constructed(access))?;
        let &[Member::Property(id)] = symbols.members_named(owner, &named.name) else { return None };
        symbols[id].storage.filter(|_| symbols[id].setter.is_none())
    }

    fn is_being_constructed(&self, access: &PropertyAccess) -> bool {
        match &access.receiver {
            Receiver::Value(value) => self.is_this(value) && self.is_constructing(false),
            Receiver::Base(_) => self.is_constructing(false),
            Receiver::Implicit | Receiver::Type => {
                access.owner == self.own_type() && self.is_constructing(true)
            }
        }
    }

    /// The result is the value that was written, whatever a setter makes of it.
    pub(super) fn write(&mut self, target: Target, value: Expression, span: Span) -> Expression {
        match target {
            Target::Variable(place) => build::assign(place, value, span),
            Target::Property(mut access, setter) => {
                let (keep, kept) = self.store(value);
                access.arguments.push(keep);
                kept.after(vec![self.call_accessor(PropertyAccess { span, ..access }, setter)])
            }
        }
    }
}
