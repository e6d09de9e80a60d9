//! Lambdas. A lambda's body cannot be bound until its parameters have types, and those may depend on which
//! overload it is passed to. So the body is first bound *on trial*, for each list of types that comes up, and
//! then thrown away. Only the delegate type that wins gets real code.

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap};

use super::Binder;
use super::delegates::new_delegate;
use super::frame::Frame;
use super::operand::{Lambda, Operand, Trial, Untyped};
use crate::check::build;
use crate::check::model::{Callee, Expression, Mode, Type, TypeList};
use crate::check::{declare, flow};
use crate::syntax::{Span, tree as syntax};

/// Lambdas nested in overloaded calls multiply each other's trials. This many are allowed inside one.
const MOST_INNER_TRIALS: u32 = 20_000;

impl<'a> Binder<'a, '_> {
    pub(super) fn lambda(&mut self, syntax: &'a syntax::Lambda<'a>) -> Untyped<'a> {
        let written_types = syntax.parameters.and_then(|parameters| {
            parameters.iter().map(|parameter| Some(self.resolve(parameter.ty?))).collect()
        });
        Untyped::Lambda(Rc::new(Lambda {
            syntax,
            written_types,
            depth: self.names.depth(),
            trials: RefCell::default(),
        }))
    }

    /// Whether a lambda's parameters are those of a delegate.
    fn has_parameters(&self, lambda: &Lambda, types: &[Type], modes: &[Mode]) -> bool {
        let Some(parameters) = lambda.syntax.parameters else { return !modes.contains(&Mode::Out) };
        let agree = |(&written, &wanted)| {
            written == wanted || self.symbols().is_broken(written) || self.symbols().is_broken(wanted)
        };
        parameters.iter().map(|parameter| declare::mode(parameter.passing)).eq(modes.iter().copied())
            && lambda.written_types.iter().flatten().zip(types).all(agree)
    }

    fn signature_of(&self, delegate: Type) -> Option<(Vec<Type>, Vec<Mode>, Type)> {
        let invoke = self.symbols().delegate_signature(delegate)?;
        Some((
            self.symbols().parameter_types(&invoke),
            self.modes_of(delegate),
            self.symbols().result_type(&invoke),
        ))
    }

    pub(super) fn lambda_fits(&mut self, lambda: &Lambda<'a>, delegate: Type, span: Span) -> bool {
        let Some((types, modes, result)) = self.signature_of(delegate) else { return false };
        if !self.has_parameters(lambda, &types, &modes) {
            return false;
        }
        let open = (result == Type::VOID).then_some(result);
        let Some(trial) = self.trial(lambda, &types, open, span) else { return true };
        // A lambda that is returned can be judged only from inside, where its variables are in scope.
        if !trial.has_errors && trial.returns.iter().any(Operand::is_lambda) {
            return self.trial(lambda, &types, Some(result), span).is_none_or(|trial| !trial.has_errors);
        }
        // A body that never gets to its end suits any result without returning one.
        let gives_result = result == Type::VOID || !trial.returns.is_empty() || !trial.can_end;
        !trial.has_errors && gives_result && trial.returns.iter().all(|value| self.converts(value, result))
    }

    /// The common type of what a lambda returns; [`Type::ERROR`] if its body is wrong.
    pub(super) fn lambda_result(
        &mut self,
        lambda: &Lambda<'a>,
        parameters: &[Type],
        span: Span,
    ) -> Option<Type> {
        if lambda.syntax.parameters.is_some_and(|written| written.len() != parameters.len()) {
            return None;
        }
        let trial = self.trial(lambda, parameters, None, span)?;
        if !trial.has_errors {
            return self.common_type(&trial.returns);
        }
        // `return;` is wrong in a lambda with a result, but nothing is wrong with a lambda without one.
        self.trial(lambda, parameters, Some(Type::VOID), span)?.has_errors.then_some(Type::ERROR)
    }

    /// `None` if the lambda can no longer be tried, because it was returned from another's trial.
    fn trial(
        &mut self,
        lambda: &Lambda<'a>,
        parameters: &[Type],
        result: Option<Type>,
        span: Span,
    ) -> Option<Rc<Trial<'a>>> {
        let is_same = |trial: &&Rc<Trial>| trial.parameters == parameters && trial.result == result;
        if let Some(earlier) = lambda.trials.borrow().iter().find(is_same) {
            return Some(earlier.clone());
        }
        if lambda.depth > self.names.depth() {
            return None;
        }
        let is_outermost = self.trials_left.is_none();
        self.trials_left = Some(self.trials_left.unwrap_or(MOST_INNER_TRIALS).checked_sub(1)?);
        let marks = (self.program.diagnostics.len(), self.body.locals.len(), self.body.functions.len());
        let frame = self.lambda_function(lambda, parameters, &[], result, span);
        let has_errors = self.program.diagnostics.len() > marks.0;
        let can_end = flow::can_end(self.symbols(), &self.body, frame.id);
        self.program.diagnostics.truncate(marks.0);
        truncate(&mut self.body.locals, marks.1);
        truncate(&mut self.body.functions, marks.2);
        if is_outermost && self.trials_left.take() == Some(0) {
            let message = "these lambdas are nested too deeply in overloaded calls";
            self.error_with_hint(span, message, "move the inner ones into methods");
            self.is_too_complex = true;
        }
        let trial = Rc::new(Trial {
            parameters: parameters.to_vec(),
            result,
            has_errors,
            can_end,
            returns: frame.returns.unwrap_or_default(),
        });
        lambda.trials.borrow_mut().push(trial.clone());
        Some(trial)
    }

    pub(super) fn lambda_to_delegate(
        &mut self,
        lambda: &Lambda<'a>,
        delegate: Type,
        span: Span,
    ) -> Expression {
        let fitting =
            self.signature_of(delegate).filter(|(types, modes, _)| self.has_parameters(lambda, types, modes));
        let Some((types, modes, result)) = fitting else {
            return self
                .error(span, format!("this lambda's parameters are not those of {}", self.quoted(delegate)));
        };
        // Code that is made during a trial would only be thrown away.
        if self.trials_left.is_some() || self.is_too_complex {
            return build::stand_in(delegate, span);
        }
        let function = self.lambda_function(lambda, &types, &modes, Some(result), span).id;
        new_delegate(Callee::Function { function, type_arguments: TypeList::default() }, delegate, span)
    }

    /// Without a `result`, what the body returns is collected in the frame.
    fn lambda_function(
        &mut self,
        lambda: &Lambda<'a>,
        types: &[Type],
        modes: &[Mode],
        result: Option<Type>,
        span: Span,
    ) -> Frame<'a> {
        let id = self.new_function(None, result.unwrap_or(Type::ERROR), span);
        let frame =
            Frame { returns: result.is_none().then(Vec::new), ..Frame::new(id, lambda.syntax.is_static) };
        let written = lambda.syntax.parameters.unwrap_or_default();
        let has_discards = written.iter().filter(|parameter| parameter.name.text == "_").count() > 1;
        self.fill_function(frame, |binder| {
            for (position, &ty) in types.iter().enumerate() {
                let (name, mode) = match written.get(position) {
                    Some(parameter) if parameter.name.text != "_" || !has_discards => {
                        (parameter.name, declare::mode(parameter.passing))
                    }
                    _ => {
                        (syntax::Name { text: "", span }, modes.get(position).copied().unwrap_or(Mode::Value))
                    }
                };
                binder.declare_parameter(name, ty, mode);
            }
            binder.function_body(lambda.syntax.body)
        })
    }
}

fn truncate<K: EntityRef, V>(map: &mut PrimaryMap<K, V>, length: usize) {
    let mut values: Vec<V> = take(map).into();
    values.truncate(length);
    *map = values.into();
}
