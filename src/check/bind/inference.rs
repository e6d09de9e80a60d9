//! Infers a generic method's type arguments from the arguments of a call.
//!
//! Typed arguments put bounds on the unknowns. A lambda waits until the types of its parameters are known;
//! then its body is tried, and what it returns adds a bound. So `xs.Select(x => x.Name)` finds `x` from `xs`,
//! and then the result from `x.Name`.

use super::Binder;
use super::operand::{Argument, Item, Operand, Untyped};
use crate::check::model::{MethodRef, Mode, Substitution, Symbols, Type, TypeKind, Variance};

#[derive(Default)]
struct Unknown {
    /// Each bound with its direction: it converts to the answer (`Out`), the answer to it (`In`), or it is the answer.
    bounds: Vec<(Type, Variance)>,
    answer: Option<Type>,
}

struct Inference {
    /// The type parameters that stand for the unknowns.
    parameters: Vec<Type>,
    unknowns: Vec<Unknown>,
}

/// A lambda or a method group, and the signature of the delegate that it is passed as.
struct Waiting<'o, 'a> {
    operand: &'o Operand<'a>,
    inputs: Vec<Type>,
    modes: Vec<Mode>,
    output: Type,
}

impl Inference {
    /// Learns from an `actual` type being used where the method declares `declared`.
    fn bound(&mut self, symbols: &Symbols, actual: Type, declared: Type, direction: Variance) {
        if let Some(position) = self.parameters.iter().position(|&parameter| parameter == declared) {
            return self.unknowns[position].bounds.push((actual, direction));
        }
        // A tuple converts element by element, so it varies even over values.
        let is_tuple = symbols.tuple_elements(declared).is_some();
        let inner = |actual, variance| match variance {
            _ if is_tuple => direction,
            _ if symbols.is_reference(actual) => direction.through(variance),
            _ => Variance::None,
        };
        match symbols.kind(declared) {
            TypeKind::Array(element) if let Some(own) = symbols.element_of(actual) => {
                self.bound(symbols, own, element, inner(own, Variance::Out));
            }
            TypeKind::Named(definition, arguments) if !arguments.is_empty() => {
                let [instance] = symbols.instances(actual, definition).collect::<Vec<_>>()[..] else {
                    return;
                };
                for (position, (&own, &argument)) in
                    symbols.arguments_of(instance).iter().zip(&*arguments).enumerate()
                {
                    self.bound(symbols, own, argument, inner(own, symbols.variance(definition, position)));
                }
            }
            _ => {}
        }
    }

    /// The unknowns that `types` mention and that have no answer yet.
    fn open_in(&self, symbols: &Symbols, types: &[Type]) -> Vec<usize> {
        let is_mentioned =
            |parameter| types.iter().any(|&ty| symbols.mentions(ty, &|part| part == parameter));
        let positions = 0..self.unknowns.len();
        positions
            .filter(|&at| self.unknowns[at].answer.is_none() && is_mentioned(self.parameters[at]))
            .collect()
    }
}

impl<'a> Binder<'a, '_> {
    /// `declared` has each argument's parameter type, as the method declares it. Gives an answer, or none,
    /// for each of the method's own type parameters.
    pub(super) fn infer(
        &mut self,
        method: &MethodRef,
        declared: &[Type],
        arguments: &[Argument<'a>],
    ) -> Vec<Option<Type>> {
        let parameters = self.symbols()[method.id].type_parameters[method.type_arguments.len()..].to_vec();
        let mut inference =
            Inference { unknowns: parameters.iter().map(|_| Unknown::default()).collect(), parameters };
        let mut waiting: Vec<Waiting> = Vec::new();
        for (argument, &declared) in arguments.iter().zip(declared) {
            let direction = if argument.mode == Mode::Value { Variance::Out } else { Variance::None };
            waiting.extend(self.first_bounds(&mut inference, &argument.value, declared, direction));
        }
        while !waiting.is_empty() {
            let is_ready = |waiter: &Waiting| inference.open_in(self.symbols(), &waiter.inputs).is_empty();
            if let Some(position) = waiting.iter().position(is_ready) {
                self.bound_by_result(&mut inference, method, waiting.remove(position));
            } else if !self.answer_an_input(&mut inference, &waiting) {
                break;
            }
        }
        inference.unknowns.iter().map(|unknown| unknown.answer.or_else(|| self.answer(unknown))).collect()
    }

    fn first_bounds<'o>(
        &mut self,
        inference: &mut Inference,
        operand: &'o Operand<'a>,
        declared: Type,
        direction: Variance,
    ) -> Option<Waiting<'o, 'a>> {
        if let Operand::Untyped(function, span) = operand
            && inference.parameters.contains(&declared)
        {
            let delegate = self.natural_delegate(function, *span)?;
            inference.bound(self.symbols(), delegate, declared, Variance::Out);
            return None;
        }
        let symbols = self.symbols();
        let written = match operand {
            Operand::Typed(value) if value.ty != Type::VOID => {
                inference.bound(symbols, value.ty, declared, direction);
                return None;
            }
            Operand::Untyped(Untyped::Lambda(lambda), _) => {
                lambda.written_types.as_deref().unwrap_or_default()
            }
            Operand::Untyped(Untyped::Methods(_), _) => &[],
            Operand::Untyped(Untyped::Tuple(elements), _) => {
                for (element, declared) in elements.iter().zip(symbols.tuple_elements(declared)?) {
                    self.first_bounds(inference, element, declared, direction);
                }
                return None;
            }
            Operand::Untyped(Untyped::Collection(items), _) => {
                let element = self.element_of_collection(declared)?;
                for item in items {
                    match item {
                        Item::One(value) => _ = self.first_bounds(inference, value, element, direction),
                        Item::Spread(_, ty) => inference.bound(self.symbols(), *ty, element, direction),
                    }
                }
                return None;
            }
            _ => return None,
        };
        let signature = symbols.delegate_signature(declared)?;
        let inputs = symbols.parameter_types(&signature);
        for (&actual, &input) in written.iter().zip(&inputs) {
            inference.bound(symbols, actual, input, Variance::None);
        }
        let modes = symbols[signature.id].parameters.iter().map(|parameter| parameter.mode).collect();
        Some(Waiting { operand, inputs, modes, output: symbols.result_type(&signature) })
    }

    fn bound_by_result(&mut self, inference: &mut Inference, method: &MethodRef, waiter: Waiting<'_, 'a>) {
        if inference.open_in(self.symbols(), &[waiter.output]).is_empty() {
            return;
        }
        let answers = inference.unknowns.iter().map(|unknown| unknown.answer.unwrap_or(Type::ERROR));
        let of_method = method.type_arguments.iter().copied().chain(answers).collect();
        let with = Substitution { of_type: self.symbols().arguments_of(method.owner), of_method };
        let inputs = self.symbols().substitute_all(&waiter.inputs, &with);
        match self.result_with(waiter.operand, &inputs, &waiter.modes) {
            // The call goes on with unknown types, to the point where the lambda's own errors are reported.
            Some(Type::ERROR) => {
                for position in inference.open_in(self.symbols(), &[waiter.output]) {
                    inference.unknowns[position].answer = Some(Type::ERROR);
                }
            }
            Some(result) if result != Type::VOID => {
                inference.bound(self.symbols(), result, waiter.output, Variance::Out)
            }
            _ => {}
        }
    }

    /// Settles an unknown that a lambda waits for; if possible, one that no lambda can still add to.
    fn answer_an_input(&mut self, inference: &mut Inference, waiting: &[Waiting]) -> bool {
        let inputs: Vec<Type> = waiting.iter().flat_map(|waiter| waiter.inputs.iter().copied()).collect();
        let outputs: Vec<Type> = waiting.iter().map(|waiter| waiter.output).collect();
        let growing = inference.open_in(self.symbols(), &outputs);
        let answerable = inference.open_in(self.symbols(), &inputs).into_iter();
        let answerable =
            answerable.filter_map(|position| Some((position, self.answer(&inference.unknowns[position])?)));
        let Some((position, answer)) = answerable.min_by_key(|(position, _)| growing.contains(position))
        else {
            return false;
        };
        inference.unknowns[position].answer = Some(answer);
        true
    }

    /// The widest of the bounds that satisfy all the others.
    fn answer(&mut self, unknown: &Unknown) -> Option<Type> {
        let mut satisfies = |&ty: &Type| {
            unknown.bounds.iter().all(|&(bound, direction)| match direction {
                Variance::None => self.symbols().is_same(bound, ty),
                Variance::Out => self.type_converts(bound, ty),
                Variance::In => self.type_converts(ty, bound),
            })
        };
        let candidates: Vec<Type> =
            unknown.bounds.iter().map(|&(bound, _)| bound).filter(|ty| satisfies(ty)).collect();
        self.widest(&candidates)
    }
}
