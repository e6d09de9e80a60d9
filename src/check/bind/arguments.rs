//! Arguments: binding them, passing them to the overload that was chosen, and explaining why none was.

use super::Binder;
use super::operand::{Argument, Candidate, Operand, Receiver, Untyped};
use super::overloads::{Failure, Fit, Misfit, Style};
use crate::check::build;
use crate::check::declare;
use crate::check::model::{
    Constant, Expression, ExpressionKind, KnownMethod, MethodId, MethodKind, MethodRef, Mode, Parameter, Type,
};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ExpressionKind as Written};

/// How many overloads an error lists.
const MOST_LISTED: usize = 6;

impl<'a> Binder<'a, '_> {
    pub(super) fn arguments(&mut self, written: &'a [syntax::Argument<'a>]) -> Vec<Argument<'a>> {
        written
            .iter()
            .map(|argument| Argument {
                name: argument.name,
                ..self.argument(argument.value, declare::mode(argument.passing))
            })
            .collect()
    }

    fn argument(&mut self, written: &'a syntax::Expression<'a>, mode: Mode) -> Argument<'a> {
        let variable = |name| Operand::Untyped(Untyped::OutVariable(name), written.span);
        let value = match written.kind {
            _ if mode == Mode::Value => self.operand(written),
            Written::Name { name, .. } if mode == Mode::Out && self.is_discard(written) => variable(name),
            Written::Declaration { ty, name } => match self.declared_type(ty) {
                Some(ty) => self.convert(variable(name), ty).into(),
                None => variable(name),
            },
            _ => match self.value(written) {
                place if mode == Mode::In && self.is_place(&place) => place.into(),
                place => self.writable(place).into(),
            },
        };
        Argument { name: None, mode, value }
    }

    /// Chooses an overload and passes the arguments to it, or reports why that cannot be done.
    pub(super) fn resolve_call(
        &mut self,
        candidates: &[Candidate],
        arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Option<(MethodRef, Vec<Expression>)> {
        match self.choose(candidates, &[], &arguments, Style::Call) {
            Ok(fit) => Some((fit.method.clone(), self.pass(&fit, arguments, span))),
            Err(failure) => {
                self.report_failure(failure, arguments, span);
                None
            }
        }
    }

    /// Gives one expression for each parameter.
    pub(super) fn pass(&mut self, fit: &Fit, arguments: Vec<Argument<'a>>, span: Span) -> Vec<Expression> {
        let written = Vec::from_iter(arguments.iter().map(|argument| argument.value.span()));
        let mut passed = Vec::new();
        for (position, (argument, &ty)) in arguments.into_iter().zip(&fit.targets).enumerate() {
            let (value, mode) = (self.convert(argument.value, ty), fit.parameter_at(position).mode);
            passed.push(match mode {
                Mode::Value => value,
                Mode::In if !self.is_place(&value) => value,
                Mode::In => build::reference(value, mode),
                Mode::Ref | Mode::Out => build::reference(self.writable(value), mode),
            });
        }
        if fit.positions.is_sorted() {
            return self.in_parameter_order(fit, passed, &written, span);
        }
        self.in_written_order(passed, |binder, pinned| binder.in_parameter_order(fit, pinned, &written, span))
    }

    /// Adds the default values and the `params` array. `written` is where each argument stands.
    fn in_parameter_order(
        &mut self,
        fit: &Fit,
        passed: Vec<Expression>,
        written: &[Span],
        span: Span,
    ) -> Vec<Expression> {
        let mut given: Vec<Vec<Expression>> = vec![Vec::new(); fit.parameters.len()];
        for (argument, &position) in passed.into_iter().zip(&fit.positions) {
            given[position].push(argument);
        }
        let with = self.symbols().substitution_for(&fit.method);
        let arguments = fit.parameters.iter().zip(given).map(|(parameter, mut given)| {
            let ty = self.symbols().substitute(parameter.ty, &with);
            if parameter.is_params && fit.is_expanded {
                return self.array_of_items(ty, given, span);
            }
            let given = given.pop().or_else(|| self.quoted_argument(fit, parameter, written, span));
            given.unwrap_or_else(|| self.omitted(fit.method.id, parameter, ty, span))
        });
        arguments.collect()
    }

    /// For a `[CallerArgumentExpression]`: the text of the argument that it names.
    fn quoted_argument(
        &self,
        fit: &Fit,
        parameter: &Parameter,
        written: &[Span],
        span: Span,
    ) -> Option<Expression> {
        let quoted = self.program.quoted_by(parameter).filter(|_| parameter.ty == Type::STRING)?;
        let index = fit.positions.iter().position(|&position| *fit.parameters[position].name == *quoted)?;
        Some(build::constant(Constant::text(self.program.sources.text(written[index])), Type::STRING, span))
    }

    fn omitted(&mut self, method: MethodId, parameter: &Parameter, ty: Type, span: Span) -> Expression {
        let default = match self.symbols()[method].kind {
            // A call is no constant anyway, and `F(int x = F())` would ask for its own default for ever.
            _ if self.is_in_default => None,
            MethodKind::Local => self.local_default(parameter),
            _ => self.constants.default_of(self.program, parameter),
        };
        let plain = self.symbols().without_nullable(ty);
        match default.as_ref().and_then(|value| self.unwrapped(value).constant()) {
            Some(constant) if *constant != Constant::Null => {
                let value = build::constant(constant.clone(), plain, span);
                self.convert(value.into(), ty)
            }
            _ => build::zero(self.symbols(), ty, span),
        }
    }

    /// As in C#, `params` or `[]` with nothing to gather shares `Array.Empty<T>()` and allocates nothing.
    pub(super) fn array_of_items(&mut self, ty: Type, items: Vec<Expression>, span: Span) -> Expression {
        match self.symbols().element_of(ty) {
            Some(element) if items.is_empty() => {
                let empty = self.program.known_method(KnownMethod::ArrayEmpty);
                let method = MethodRef { type_arguments: [element].into(), ..empty };
                self.call_method(Receiver::Type, method, Vec::new(), span)
            }
            _ => build::node(ExpressionKind::ArrayOf(items), ty, span),
        }
    }

    /// Gives up on a call. Its `out var`s are still declared, so that their uses are no further errors.
    pub(super) fn abandon(&mut self, arguments: Vec<Argument<'a>>, span: Span) -> Expression {
        for argument in arguments {
            self.convert(argument.value, Type::ERROR);
        }
        build::error(span)
    }

    pub(super) fn report_failure(
        &mut self,
        failure: Failure,
        mut arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Expression {
        if !arguments.iter().any(|argument| self.is_spoilt(&argument.value)) {
            match failure {
                Failure::Ambiguous(fits) => {
                    let [a, b] = fits.map(|fit| self.symbols().display_signature(&fit.method));
                    let message = format!("this call is ambiguous between `{a}` and `{b}`");
                    self.error_with_hint(span, message, "cast an argument to choose one");
                }
                Failure::NoneFits(misfits) => self.report_misfits(&misfits, &mut arguments, span),
            }
        }
        self.abandon(arguments, span)
    }

    /// Whether an operand rests on a mistake that has been reported already.
    fn is_spoilt(&self, operand: &Operand) -> bool {
        match operand {
            Operand::Typed(value) => {
                self.symbols().is_broken(value.ty) || self.may_have_lost_operator([value.ty])
            }
            Operand::Untyped(Untyped::Lambda(lambda), _) => {
                let trials = lambda.trials.borrow();
                trials
                    .iter()
                    .any(|trial| !trial.has_errors && trial.returns.iter().any(|value| self.is_spoilt(value)))
            }
            Operand::Untyped(..) => false,
        }
    }

    /// Explains the overload that came closest, if one stands out, and otherwise lists them.
    fn report_misfits(
        &mut self,
        misfits: &[(Candidate, Misfit)],
        arguments: &mut Vec<Argument<'a>>,
        span: Span,
    ) {
        let mut close: Vec<_> =
            misfits.iter().filter(|(_, misfit)| !matches!(misfit, Misfit::ArgumentCount)).collect();
        // Of `Run(Action)` and `Run<T>(Func<T>)`, a lambda that returns a value is meant for the second.
        let forbids_return = |misfit: &Misfit| match *misfit {
            Misfit::Type { position, wanted } => {
                returns_value(&arguments[position].value) && self.is_void_delegate(wanted)
            }
            _ => false,
        };
        if close.iter().any(|(_, misfit)| forbids_return(misfit))
            && !close.iter().all(|(_, misfit)| forbids_return(misfit))
        {
            close.retain(|(_, misfit)| !forbids_return(misfit));
            close.truncate(1);
        }
        let blames_lambda = |misfit: &Misfit| match *misfit {
            Misfit::Type { position, .. } => arguments[position].value.is_lambda(),
            _ => false,
        };
        if let Some(&closest) = close.iter().find(|(_, misfit)| blames_lambda(misfit)) {
            close = vec![closest];
        }
        // No overload would take a `void`, or a method that was meant to be called.
        let is_no_value = |misfit: &Misfit| match *misfit {
            Misfit::Type { position, wanted } => match &arguments[position].value {
                Operand::Untyped(Untyped::Methods(_), _) => !self.symbols().is_delegate(wanted),
                value => value.ty() == Some(Type::VOID),
            },
            _ => false,
        };
        if close.iter().all(|(_, misfit)| is_no_value(misfit)) {
            close.truncate(1);
        }
        let errors = self.program.diagnostics.len();
        let given: Vec<String> = arguments.iter().map(|argument| self.describe(&argument.value)).collect();
        if let [(candidate, misfit)] = close[..] {
            self.report_misfit(candidate, misfit, arguments, span);
        }
        if let (Some((first, _)), true) = (misfits.first(), self.program.diagnostics.len() == errors) {
            let name = self.callable_name(&first.method);
            let message = match given.len() {
                count if close.is_empty() => {
                    format!("`{name}` does not take {count} argument{}", if count == 1 { "" } else { "s" })
                }
                _ => format!("no overload of `{name}` takes {}", given.join(", ")),
            };
            let signatures = misfits
                .iter()
                .take(MOST_LISTED)
                .map(|(candidate, _)| self.symbols().display_signature(&candidate.method));
            let more = if misfits.len() > MOST_LISTED { ", and more" } else { "" };
            let is_library = self.symbols()[self.symbols()[first.method.id].owner].is_library;
            let lead = if is_library { "Mini has" } else { "there is" };
            let hint = format!("{lead} `{}`{more}", signatures.collect::<Vec<_>>().join("`, `"));
            self.error_with_hint(span, message, &hint);
        }
    }

    fn is_void_delegate(&self, ty: Type) -> bool {
        self.symbols()
            .delegate_signature(ty)
            .is_some_and(|invoke| self.symbols().result_type(&invoke) == Type::VOID)
    }

    fn report_misfit(
        &mut self,
        candidate: &Candidate,
        misfit: &Misfit,
        arguments: &mut Vec<Argument<'a>>,
        span: Span,
    ) {
        let name = self.callable_name(&candidate.method);
        match *misfit {
            Misfit::ArgumentCount => return,
            Misfit::Name(position) => {
                let Some(syntax::Name { text, span }) = arguments[position].name else { return };
                let is_taken = candidate.parameters.iter().any(|parameter| *parameter.name == *text);
                let problem =
                    if is_taken { "already has an argument for" } else { "has no parameter called" };
                self.error(span, format!("`{name}` {problem} `{text}`"))
            }
            Misfit::TypeArgumentCount => {
                self.error(span, format!("`{name}` does not take that many type arguments"))
            }
            Misfit::Inference => {
                let message = format!("the type arguments of `{name}` cannot be inferred from this call");
                self.error_with_hint(span, message, "write them after its name, between `<` and `>`")
            }
            Misfit::Constraint(ref message) => self.error(span, message),
            Misfit::Mode { position, wanted } => {
                let Argument { mode, value, .. } = &arguments[position];
                let (word, mode) = if wanted == Mode::Value { ("without", *mode) } else { ("with", wanted) };
                self.error(
                    value.span(),
                    format!("`{name}` takes this argument {word} `{}`", mode.prefix().trim_end()),
                )
            }
            Misfit::Type { position, wanted } => match arguments.remove(position) {
                Argument { mode: Mode::Value, value, .. } => self.convert(value, wanted),
                Argument { value, .. } => {
                    let message = format!(
                        "`{name}` needs a variable of type {}, but this is {}",
                        self.quoted(wanted),
                        self.describe(&value)
                    );
                    self.error(value.span(), message)
                }
            },
        };
    }

    /// `List<int>.Add`, `new Node` or `Grid.this[]`: a signature up to its parameters.
    fn callable_name(&self, method: &MethodRef) -> String {
        let signature = self.symbols().display_signature(method);
        let prefix = if &*self.symbols()[method.id].name == ".ctor" { "new " } else { "" };
        format!("{prefix}{}", signature.split('(').next().unwrap_or_default())
    }
}

/// Whether an operand is a lambda in which a trial has met a `return` with a value.
fn returns_value(operand: &Operand) -> bool {
    let Operand::Untyped(Untyped::Lambda(lambda), _) = operand else { return false };
    matches!(lambda.syntax.body, syntax::Body::Block(_))
        && lambda.trials.borrow().iter().any(|trial| !trial.returns.is_empty())
}
