//! What each kind of expression reads and assigns.

use super::state::{Slot, State};
use super::walk::Flow;
use crate::check::model::{
    BinaryOperator, Callee, Constant, Expression, ExpressionKind as Kind, Mode, Type, UnaryOperator,
};
use crate::syntax::{Diagnostic, Span};

/// What is known after a condition depends on its value: `a && F(out x)` assigns `x` when it is true.
pub struct Branches {
    pub when_true: State,
    pub when_false: State,
}

impl Branches {
    fn swapped_if(self, is_negated: bool) -> Self {
        if is_negated { Self { when_true: self.when_false, when_false: self.when_true } } else { self }
    }
}

impl Flow<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) {
        if let Some(slot) = self.variables.slot_of(expression) {
            return self.read(slot, expression.span);
        }
        match &expression.kind {
            Kind::Assign { place, value } => {
                let slot = self.place(place);
                self.expression(value);
                self.assign(slot);
            }
            Kind::Call { callee, arguments } => self.call(Some(callee), arguments, expression.span),
            Kind::New { arguments, .. } => self.call(None, arguments, expression.span),
            Kind::NewDelegate { callee, .. } if let Callee::Function { function, .. } = **callee => {
                self.new_delegate(function, expression.span);
            }
            Kind::Statement(statement) => self.statement(statement),
            Kind::Logical { .. } | Kind::Conditional { .. } | Kind::Is { .. } => {
                let branches = self.condition(expression);
                self.state = branches.when_true.joined(branches.when_false);
            }
            // What a mistake stands for may have assigned or returned anything, so nothing after it is judged.
            Kind::Throw(_) | Kind::Error => {
                expression.for_each_operand(&mut |operand| self.expression(operand));
                self.state = State::unreachable();
            }
            _ => expression.for_each_operand(&mut |operand| self.expression(operand)),
        }
    }

    /// Walks an expression of any type, and takes the state with it.
    pub(super) fn condition(&mut self, expression: &Expression) -> Branches {
        match &expression.kind {
            &Kind::Constant(Constant::Bool(value)) => {
                Branches { when_true: self.state.leave(), when_false: State::unreachable() }
                    .swapped_if(!value)
            }
            Kind::Unary { operator: UnaryOperator::Not, operand } => self.condition(operand).swapped_if(true),
            Kind::Binary {
                operator: operator @ (BinaryOperator::Equal | BinaryOperator::NotEqual),
                left,
                right,
            } if let (Type::BOOL, Some(&Constant::Bool(value))) = (left.ty, right.constant()) => {
                self.condition(left).swapped_if(value != (*operator == BinaryOperator::Equal))
            }
            Kind::Logical { is_and, left, right } => self.logical(*is_and, left, right),
            Kind::Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise),
            Kind::Sequence { effects, value } => {
                effects.iter().for_each(|effect| self.expression(effect));
                self.condition(value)
            }
            Kind::Is { operand, binding, .. } => {
                self.expression(operand);
                let can_fail = binding.is_none() || !self.is_certain(expression, false);
                let when_false = if can_fail { self.state.clone() } else { State::unreachable() };
                self.assign(binding.and_then(|local| self.variables.slot_of_local(local)));
                Branches { when_true: self.state.leave(), when_false }
            }
            _ => {
                self.expression(expression);
                Branches { when_true: self.state.clone(), when_false: self.state.leave() }
            }
        }
    }

    /// Whether `test` is a test of type that nothing can fail, or nothing but a null that is handled elsewhere.
    pub(super) fn is_certain(&self, test: &Expression, is_null_handled: bool) -> bool {
        matches!(&test.kind, Kind::Is { operand, target, .. }
                if self.symbols.is_subtype(self.symbols.without_nullable(operand.ty), *target)
                    && (is_null_handled || self.symbols.is_never_null(operand.ty)))
    }

    /// `a || b` is walked as `!(!a && !b)`.
    fn logical(&mut self, is_and: bool, left: &Expression, right: &Expression) -> Branches {
        let left = self.condition(left).swapped_if(!is_and);
        self.state = left.when_true;
        let right = self.condition(right).swapped_if(!is_and);
        Branches { when_true: right.when_true, when_false: left.when_false.joined(right.when_false) }
            .swapped_if(!is_and)
    }

    fn conditional(&mut self, condition: &Expression, then: &Expression, otherwise: &Expression) -> Branches {
        let test = self.condition(condition);
        let [then, otherwise] =
            [(test.when_true, then), (test.when_false, otherwise)].map(|(state, branch)| {
                self.state = state;
                self.condition(branch)
            });
        Branches {
            when_true: then.when_true.joined(otherwise.when_true),
            when_false: then.when_false.joined(otherwise.when_false),
        }
    }

    /// An `out` argument is assigned by the call, so only after all the arguments have been read.
    fn call(&mut self, callee: Option<&Callee>, arguments: &[Expression], span: Span) {
        let mut outputs = Vec::new();
        for operand in callee.and_then(Callee::operand).into_iter().chain(arguments) {
            match &operand.kind {
                Kind::Reference { place, mode: Mode::Out } => outputs.push(self.place(place)),
                _ => self.expression(operand),
            }
        }
        if let Some(&Callee::Function { function, .. }) = callee {
            self.call_local_function(function, span);
        }
        outputs.into_iter().for_each(|slot| self.assign(slot));
    }

    /// Walks a place that is about to be assigned. `a[i] = 1` reads `a` and `i`, but `x = 1` reads nothing.
    fn place(&mut self, place: &Expression) -> Option<Slot> {
        let slot = self.variables.slot_of(place);
        if slot.is_none() {
            self.expression(place);
        }
        slot
    }

    fn assign(&mut self, slot: Option<Slot>) {
        if let Some(slot) = slot {
            self.variables.assign(slot, &mut self.state);
        }
    }

    pub(super) fn read(&mut self, slot: Slot, span: Span) {
        if self.variables.is_assigned(slot, &self.state) {
            return;
        }
        let local = self.variables.local(slot);
        if self.is_outer(slot) {
            self.outer_reads.insert(slot);
        } else if self.reported.insert(local) {
            let name = self.variables.name(slot);
            let hint = if self.variables.is_struct(slot) {
                "assign all of its fields first, or start it as `default`"
            } else {
                "give it a value on every path that leads here"
            };
            let error = Diagnostic::error(span, format!("`{name}` may be unassigned here")).with_hint(hint);
            self.diagnostics.push(error.with_note(self.body.locals[local].span, "it is declared here"));
        }
    }
}
