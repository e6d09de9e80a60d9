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

/// In the order in which they run.
#[derive(Default)]
struct Steps {
    /// The places, and then the value or the elements of a tuple that is written out.
    reads: Vec<Expression>,
    deconstructions: Vec<Expression>,
    /// Of what the deconstructions gave.
    conversions: Vec<Expression>,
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
        let assigned = self.send(value, true, destination, &mut steps);
        assigned.after([steps.reads, steps.deconstructions, steps.conversions, steps.writes].concat())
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
            _ => Destination::Existing(self.existing_target(written, effects)),
        }
    }

    fn existing_target(
        &mut self,
        written: &'a syntax::Expression<'a>,
        effects: &mut Vec<Expression>,
    ) -> Target {
        let meaning = self.meaning(written);
        let target = match self.target(meaning, written.span) {
            Target::Variable(place) if self.is_rectangular_element(&place) => {
                Target::Variable(self.pinned_rectangular_element(place, effects))
            }
            target => self.pinned_target(target, effects),
        };
        effects.extend(self.addressed_part(&target).filter(|part| self.is_checked_place(part)).cloned());
        target
    }

    /// What the C# compiler takes the address of before it evaluates the value, so that it faults that early:
    /// a struct that holds the target, or an element of an array that cannot be of a subtype.
    fn addressed_part<'t>(&self, target: &'t Target) -> Option<&'t Expression> {
        let symbols = self.symbols();
        let whole = match target {
            Target::Property(access, _) => access.receiver.value(),
            Target::Variable(place) => match &place.kind {
                Kind::Field { receiver, .. } => receiver.as_deref(),
                _ => {
                    let is_sealed = symbols.definition_of(place.ty).is_some_and(|id| symbols[id].is_sealed);
                    return (is_sealed || symbols.is_value(place.ty) || place.ty == Type::STRING)
                        .then_some(place);
                }
            },
        };
        whole.filter(|whole| symbols.is_value(whole.ty))
    }

    /// A value `is_written` unless it has come out of a deconstruction.
    fn send(
        &mut self,
        value: Operand<'a>,
        is_written: bool,
        destination: Destination<'a>,
        steps: &mut Steps,
    ) -> Expression {
        let (target, value) = match destination {
            Destination::Parts(destinations, span) => {
                return self.send_parts(value, is_written, destinations, steps, span);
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
        let value = self.remember(value, if is_written { &mut steps.reads } else { &mut steps.conversions });
        steps.writes.push(self.write(target, value.clone(), value.span));
        value
    }

    fn send_parts(
        &mut self,
        value: Operand<'a>,
        is_written: bool,
        destinations: Vec<Destination<'a>>,
        steps: &mut Steps,
        span: Span,
    ) -> Expression {
        let has_written_parts = self.is_written_tuple(&value);
        let value = match value {
            Operand::Typed(value) if is_written && !has_written_parts => {
                self.remember(value, &mut steps.reads).into()
            }
            value => value,
        };
        let parts = self.take_apart(value, destinations.len(), &mut steps.deconstructions, span);
        let names = vec![None; parts.len()].into();
        let pairs = parts.into_iter().zip(destinations);
        let sent = pairs.map(|(part, to)| self.send(part, has_written_parts, to, steps)).collect();
        self.tuple_of(sent, names, span)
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
