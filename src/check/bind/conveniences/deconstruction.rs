//! `(a, var b) = value`. First the places on the left are evaluated, then all the parts of the value, and only then
//! is anything assigned. That is why `(a, b) = (b, a)` swaps.

use crate::check::bind::Binder;
use crate::check::bind::operand::{Argument, Operand, Target, Untyped};
use crate::check::build;
use crate::check::model::{Expression, ExpressionKind as Kind, Mode, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ExpressionKind as Written};

/// Where one part of the value goes.
enum Destination<'a> {
    Existing(Target),
    /// A new variable or a discard, and its type unless that is `var`.
    New(syntax::Name<'a>, Option<Type>),
    Parts(Vec<Destination<'a>>, Span),
}

#[derive(Default)]
struct Steps {
    reads: Vec<Expression>,
    writes: Vec<Expression>,
}

impl<'a> Binder<'a, '_> {
    pub fn deconstructing_assignment(
        &mut self,
        left: &'a syntax::Expression<'a>,
        right: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        Expression { span, ..self.deconstruct(left, |binder| binder.operand(right)) }
    }

    pub fn deconstruct_into(&mut self, left: &'a syntax::Expression<'a>, value: Expression) -> Expression {
        self.deconstruct(left, |_| value.into())
    }

    /// The result is the tuple of what was assigned.
    fn deconstruct(
        &mut self,
        left: &'a syntax::Expression<'a>,
        right: impl FnOnce(&mut Self) -> Operand<'a>,
    ) -> Expression {
        let mut steps = Steps::default();
        let destination = self.destination(left, &mut steps.reads);
        let value = right(self);
        let assigned = self.send(value, destination, &mut steps);
        assigned.after([steps.reads, steps.writes].concat())
    }

    fn destination(
        &mut self,
        written: &'a syntax::Expression<'a>,
        effects: &mut Vec<Expression>,
    ) -> Destination<'a> {
        match written.kind {
            Written::Tuple(parts) => Destination::Parts(
                parts.iter().map(|part| self.destination(part.value, effects)).collect(),
                written.span,
            ),
            Written::Declaration { ty, name } => Destination::New(name, self.declared_type(ty)),
            Written::Name { name, .. } if self.is_discard(written) => Destination::New(name, None),
            _ => {
                let meaning = self.meaning(written);
                Destination::Existing(self.pinned_target(meaning, written.span, effects))
            }
        }
    }

    fn send(&mut self, value: Operand<'a>, destination: Destination<'a>, steps: &mut Steps) -> Expression {
        let (target, value) = match destination {
            Destination::Parts(destinations, span) => {
                let parts = self.take_apart(value, destinations.len(), &mut steps.reads, span);
                let names = vec![None; parts.len()].into();
                let sent = parts
                    .into_iter()
                    .zip(destinations)
                    .map(|(part, to)| self.send(part, to, steps))
                    .collect();
                return self.tuple_of(sent, names, span);
            }
            Destination::Existing(target) => {
                let value = self.convert(value, self.target_type(&target));
                (target, value)
            }
            Destination::New(name, ty) => {
                let value = match ty {
                    Some(ty) => self.convert(value, ty),
                    None => self.with_natural_type(value),
                };
                let variable = self.declare_or_discard(name, value.ty);
                (Target::Variable(self.local(variable, name.span)), value)
            }
        };
        let value = self.remember(value, &mut steps.reads);
        steps.writes.push(self.write(target, value.clone(), value.span));
        value
    }

    /// The elements of a tuple, or what a `Deconstruct` method gives. There are always `count` of them.
    pub fn take_apart(
        &mut self,
        value: Operand<'a>,
        count: usize,
        effects: &mut Vec<Expression>,
        span: Span,
    ) -> Vec<Operand<'a>> {
        let call = match self.tuple_length(&value) {
            Some(length) if length == count => return self.elements_of(value, effects),
            Some(length) => {
                self.error(span, format!("the tuple has {length} elements, but this takes {count}"))
            }
            None => {
                let discard = Untyped::OutVariable(syntax::Name { text: "_", span });
                let output = Argument { name: None, mode: Mode::Out, value: Operand::Untyped(discard, span) };
                let value = self.value_of(value);
                self.call_named(value.into(), "Deconstruct", vec![output; count], span)
            }
        };
        let outputs = match &call.kind {
            Kind::Call { arguments, .. } => {
                arguments.iter().filter_map(output_of).map(Operand::from).collect()
            }
            _ => vec![build::error(span).into(); count],
        };
        effects.push(call);
        outputs
    }
}

fn output_of(argument: &Expression) -> Option<Expression> {
    if let Kind::Reference { place, mode: Mode::Out } = &argument.kind {
        Some((**place).clone())
    } else {
        None
    }
}
