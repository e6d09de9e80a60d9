//! Calls of methods, extension methods, local functions and delegates.

use std::rc::Rc;

use super::Binder;
use super::names::Use;
use super::operand::{Argument, Candidate, Meaning, MethodGroup, Operand, Receiver, Untyped};
use super::overloads::{Failure, Fit, Style};
use super::places::Obstacle;
use super::relations::Implicit;
use crate::check::build;
use crate::check::declare::{Container, Found};
use crate::check::model::{
    Callee, Conversion, Expression, ExpressionKind, Helper, KnownType, Member, MethodId, MethodRef, Mode,
    Parameter, Type, TypeList,
};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ExpressionKind as Written};

impl<'a> Binder<'a, '_> {
    pub(super) fn invocation(
        &mut self,
        callee: &'a syntax::Expression<'a>,
        arguments: &'a [syntax::Argument<'a>],
        span: Span,
    ) -> Expression {
        if let (Written::Name { name, .. }, [argument]) = (callee.kind, arguments)
            && name.text == "nameof"
            && !self.is_declared(name)
        {
            return self.name_of(argument.value, span);
        }
        if let Some(call) = self.call_through_namesake(callee, arguments, span) {
            return call;
        }
        let (meaning, arguments) = (self.named(callee, true), self.arguments(arguments));
        self.invoke(meaning, arguments, span)
    }

    /// A call that the language itself makes, such as a collection initialiser's `Add`.
    pub(super) fn call_named(
        &mut self,
        target: Meaning<'a>,
        name: &'a str,
        arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Expression {
        let callee = self.member(target, Use { is_invoked: true, ..Use::plain(name, span) });
        self.invoke(callee, arguments, span)
    }

    pub(super) fn call_helper(
        &mut self,
        helper: Helper,
        arguments: Vec<Expression>,
        span: Span,
    ) -> Expression {
        self.call_generic_helper(helper, &[], arguments.into_iter().map(Argument::from).collect(), span)
    }

    pub(super) fn call_generic_helper(
        &mut self,
        helper: Helper,
        type_arguments: &[Type],
        arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Expression {
        let class = Meaning::Container(Container::Type(self.known_type(KnownType::Helper)));
        let used = Use {
            type_arguments: type_arguments.to_vec(),
            is_invoked: true,
            ..Use::plain(helper.name(), span)
        };
        let callee = self.member(class, used);
        self.invoke(callee, arguments, span)
    }

    pub(super) fn invoke(
        &mut self,
        callee: Meaning<'a>,
        arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Expression {
        let delegate = match callee {
            Meaning::Operand(Operand::Untyped(Untyped::Methods(group), _)) => {
                return self.call_group(*group, arguments, span);
            }
            Meaning::Container(Container::Type(ty)) if ty != Type::ERROR => self.error_with_hint(
                span,
                format!("{} is a type, so it cannot be called", self.quoted(ty)),
                "put `new` before it",
            ),
            callee => self.read(callee, span),
        };
        let Some(invoke) = self.symbols().delegate_signature(delegate.ty) else {
            if !delegate.is_error() {
                self.error(
                    delegate.span,
                    format!("a value of type {} cannot be called", self.quoted(delegate.ty)),
                );
            }
            return self.abandon(arguments, span);
        };
        match self.resolve_call(&[self.candidate(invoke)], arguments, span) {
            Some((invoke, arguments)) => self.call_method(Receiver::Value(delegate), invoke, arguments, span),
            None => build::error(span),
        }
    }

    fn call_group(
        &mut self,
        mut group: MethodGroup<'a>,
        mut arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Expression {
        let fit = match self.choose_in_group(&group, &mut arguments, Style::Call) {
            Ok(fit) if !arguments.iter().any(|argument| argument.value.is_error()) => fit,
            Ok(_) => return self.abandon(arguments, span),
            // The overload that fits may be one that did not parse.
            Err(_) if self.program.is_lost(group.name.text) => return self.abandon(arguments, span),
            Err(failure) => return self.report_failure(failure, arguments, span),
        };
        // A fault in a chain of calls over several lines is to name the line of its own call.
        let span = Span { start: group.name.span.start, ..span };
        let is_extension = self.is_extension_of(&group, &fit);
        if is_extension
            && let Receiver::Value(receiver) = std::mem::replace(&mut group.receiver, Receiver::Type)
        {
            arguments[0].value = receiver.into();
        }
        self.check_rounding(&fit.method, &arguments, span);
        let arguments = self.pass(&fit, arguments, span);
        if self.program.is_left_out(fit.method.id, span.file) {
            return build::stand_in(Type::VOID, span);
        }
        if let Some(method) = self.default_of_struct(&group.receiver, &fit.method) {
            let arguments = [self.this(span)].into_iter().chain(arguments).collect();
            return self.call_method(Receiver::Type, method, arguments, span);
        }
        let ty = self.symbols().result_type(&fit.method);
        let callee = self.group_callee(group, fit.method);
        let call = self.call(callee, arguments, ty, span);
        self.append_in_parts(call)
    }

    /// In a struct, `base.Equals` and `base.GetHashCode` go by its fields, as they do where it has no override.
    fn default_of_struct(&self, receiver: &Receiver, method: &MethodRef) -> Option<MethodRef> {
        let (symbols, ty) = (self.symbols(), self.own_type());
        symbols[method.id].slot.filter(|_| matches!(receiver, Receiver::Base(_)) && symbols.is_value(ty))?;
        let members = symbols.known_type(KnownType::StructMembers)?;
        let id = symbols.methods_named(members, &symbols[method.id].name).next()?;
        Some(MethodRef::new(id, symbols.named(members, &[ty])))
    }

    /// Extension methods are tried only when no other fits. Then the receiver is put first among `arguments`.
    pub(super) fn choose_in_group(
        &mut self,
        group: &MethodGroup<'a>,
        arguments: &mut Vec<Argument<'a>>,
        style: Style,
    ) -> Result<Fit, Failure> {
        let own = self.choose(&group.candidates, &group.type_arguments, arguments, style);
        let (Err(Failure::NoneFits(_)), Receiver::Value(receiver)) = (&own, &group.receiver) else {
            return own;
        };
        arguments.insert(0, Operand::from(build::stand_in(receiver.ty, receiver.span)).into());
        let mut first_failure = None;
        for candidates in self.extensions(&group.receiver, group.name) {
            match self.choose(&candidates, &group.type_arguments, arguments, Style::Extension) {
                Err(failure @ Failure::NoneFits(_)) => first_failure = first_failure.or(Some(failure)),
                outcome => return outcome,
            }
        }
        match first_failure {
            Some(failure) if group.candidates.is_empty() => Err(failure),
            _ => {
                arguments.remove(0);
                own
            }
        }
    }

    pub(super) fn is_extension_of(&self, group: &MethodGroup, fit: &Fit) -> bool {
        group.candidates.iter().all(|candidate| candidate.method.id != fit.method.id)
    }

    /// The extension methods that take this receiver, in groups from the nearest namespace outwards.
    pub(super) fn extensions(&mut self, receiver: &Receiver, name: syntax::Name) -> Vec<Vec<Candidate>> {
        let Receiver::Value(Expression { ty, .. }) = *receiver else { return Vec::new() };
        let groups = self.program.extension_methods(&self.scope, name.text).into_iter().map(|methods| {
            methods.into_iter().filter_map(|id| self.extension_for(id, ty, name.span)).collect::<Vec<_>>()
        });
        groups.filter(|candidates| !candidates.is_empty() && ty != Type::ERROR).collect()
    }

    fn extension_for(&mut self, id: MethodId, receiver: Type, span: Span) -> Option<Candidate> {
        let method = MethodRef::new(id, self.symbols().own_type(self.symbols()[id].owner));
        let declared = self.symbols()[id].parameters.first()?.ty;
        let known =
            self.infer(&method, &[declared], &[Operand::from(build::stand_in(receiver, span)).into()]);
        let type_arguments = known.into_iter().map(|ty| ty.unwrap_or(Type::VOID)).collect();
        let wanted = self.symbols().parameter_types(&MethodRef { type_arguments, ..method.clone() })[0];
        (![Implicit::Numeric, Implicit::Nullable].contains(&self.symbols().implicit(receiver, wanted)?))
            .then(|| self.candidate(method))
    }

    /// Leaves out the static methods if there is an object, and the others if there is none, unless that
    /// leaves nothing to name in an error.
    pub(super) fn method_candidates(&self, receiver: &Receiver, members: &[Found]) -> Vec<Candidate> {
        let suits = |found: &Found| match receiver {
            Receiver::Implicit if self.has_this => true,
            _ => self.is_static(found.member) == receiver.value().is_none(),
        };
        let any_suits = members.iter().any(suits);
        let seen_in = receiver.value().map_or(self.own_type(), |value| value.ty);
        let candidates = members.iter().filter(|found| !any_suits || suits(found)).filter_map(|found| {
            let Member::Method(id) = found.member else { return None };
            let method = MethodRef::new(id, found.owner);
            Some(Candidate {
                parameters: self.parameters_seen_in(seen_in, &method),
                ..self.candidate(method)
            })
        });
        candidates.collect()
    }

    /// A virtual method's parameters are those of its first declaration, but with the default values of the
    /// override that is nearest to `receiver`.
    pub(super) fn parameters_seen_in(&self, receiver: Type, method: &MethodRef) -> Rc<[Parameter]> {
        let (symbols, declared) = (self.symbols(), &self.symbols()[method.id].parameters);
        let nearest = symbols[method.id]
            .slot
            .filter(|_| !symbols.is_interface(method.owner))
            .and_then(|_| symbols.resolve_virtual(receiver, method));
        let Some(nearest) = nearest else { return declared.clone() };
        let pairs = declared.iter().zip(symbols[nearest.id].parameters.iter());
        let merge = |(first, last): (&Parameter, &Parameter)| {
            if first.is_params {
                first.clone()
            } else {
                Parameter { ty: first.ty, is_params: false, ..last.clone() }
            }
        };
        pairs.map(merge).collect()
    }

    /// What is called when `method` has been chosen from `group`. `None` after a mistake.
    pub(super) fn group_callee(&mut self, group: MethodGroup<'a>, method: MethodRef) -> Option<Callee> {
        if let Some(function) = group.local_function {
            let is_generic = method.type_arguments.len() > group.candidates[0].method.type_arguments.len();
            let type_arguments = if is_generic { method.type_arguments } else { TypeList::default() };
            return Some(Callee::Function { function, type_arguments });
        }
        let receiver =
            self.fit_receiver(group.receiver, method.owner, self.symbols()[method.id].is_static, group.name);
        self.callee(receiver, method, group.name.span)
    }

    /// The arguments have been converted, and the receiver suits the method.
    pub(super) fn call_method(
        &mut self,
        receiver: Receiver,
        method: MethodRef,
        arguments: Vec<Expression>,
        span: Span,
    ) -> Expression {
        let ty = self.symbols().result_type(&method);
        let callee = self.callee(receiver, method, span);
        self.call(callee, arguments, ty, span)
    }

    /// The method's first declaration gives a `ty`, but an override may promise a subtype of it.
    fn call(&self, callee: Option<Callee>, arguments: Vec<Expression>, ty: Type, span: Span) -> Expression {
        let Some(callee) = callee else { return build::error(span) };
        let symbols = self.symbols();
        let nearest = match &callee {
            Callee::Method { method, .. } if symbols.is_interface(method.owner) => None,
            Callee::Method { receiver: Some(receiver), method, is_virtual: true } => {
                symbols.resolve_virtual(receiver.ty, method)
            }
            Callee::Method { method, .. } => Some(method.clone()),
            _ => None,
        };
        let promised = nearest.map_or(ty, |method| symbols.result_type(&method));
        let call = build::node(ExpressionKind::Call { callee: Box::new(callee), arguments }, ty, span);
        if symbols.is_same(promised, ty) { call } else { call.converted(Conversion::Down, promised) }
    }

    fn callee(&mut self, receiver: Receiver, method: MethodRef, span: Span) -> Option<Callee> {
        let symbols = self.symbols();
        let receiver = match receiver {
            Receiver::Implicit | Receiver::Type => {
                return Some(Callee::Method { receiver: None, method, is_virtual: false });
            }
            Receiver::Value(value) | Receiver::Base(value) if value.is_error() => return None,
            Receiver::Value(delegate) if symbols.is_delegate(method.owner) => {
                return Some(Callee::Delegate(delegate));
            }
            Receiver::Value(value) => value,
            Receiver::Base(this) => {
                let inherited =
                    symbols[method.id].slot.and_then(|_| symbols.resolve_virtual(this.ty, &method));
                let method = inherited.unwrap_or(method);
                if symbols[method.id].is_abstract {
                    self.error(
                        span,
                        format!(
                            "`{}` is abstract, so `base` cannot call it",
                            symbols.display_signature(&method)
                        ),
                    );
                    return None;
                }
                return Some(Callee::Method { receiver: Some(this), method, is_virtual: false });
            }
        };
        let slot = symbols[method.id].slot.and_then(|id| {
            Some(MethodRef {
                id,
                owner: symbols.ancestor(method.owner, symbols[id].owner)?,
                ..method.clone()
            })
        });
        let receiver = match self.receiver_mode(&receiver, method.id) {
            Mode::Value => receiver,
            mode => build::reference(receiver, mode),
        };
        Some(Callee::Method {
            receiver: Some(receiver),
            is_virtual: slot.is_some(),
            method: slot.unwrap_or(method),
        })
    }

    /// A struct's method works on the variable itself. It gets a copy if it might change one that may not be changed.
    fn receiver_mode(&self, receiver: &Expression, method: MethodId) -> Mode {
        let (symbols, ty) = (self.symbols(), receiver.ty);
        if symbols.is_reference(ty) || symbols.scalar(ty).is_some() || !self.is_place(receiver) {
            return Mode::Value;
        }
        match self.obstacle(receiver) {
            _ if symbols[method].is_readonly => Mode::In,
            None => Mode::Ref,
            // The variable of a `foreach` or a `using` cannot be assigned, but its own methods may change it.
            Some(Obstacle::Iteration(_) | Obstacle::Resource(_)) if receiver.as_local().is_some() => {
                Mode::Ref
            }
            Some(_) => Mode::Value,
        }
    }
}
