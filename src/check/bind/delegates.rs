//! Delegates made from methods, and what lambdas and method groups have in common.

use super::Binder;
use super::operand::{Argument, MethodGroup, Operand, Receiver, Untyped};
use super::overloads::{Fit, Style};
use crate::check::build;
use crate::check::model::{
    Callee, Conversion, Expression, ExpressionKind, KnownType, MethodRef, Mode, Parameter, Type, TypeList,
};
use crate::syntax::Span;
use crate::syntax::tree::Passing;

impl<'a> Binder<'a, '_> {
    /// The overload that a call with such arguments would choose. A missing mode is `Value`.
    fn method_taking(&mut self, group: &MethodGroup<'a>, types: &[Type], modes: &[Mode]) -> Option<Fit> {
        let arguments = types.iter().enumerate().map(|(position, &ty)| Argument {
            name: None,
            mode: modes.get(position).copied().unwrap_or(Mode::Value),
            value: build::stand_in(ty, group.name.span).into(),
        });
        self.choose_in_group(group, &mut arguments.collect(), Style::Delegate).ok()
    }

    /// A delegate passes its arguments on untouched, so only a reference may differ in type.
    pub(super) fn method_for_delegate(&mut self, group: &MethodGroup<'a>, delegate: Type) -> Option<Fit> {
        let signature = self.symbols().delegate_signature(delegate)?;
        let (types, modes) = (self.symbols().parameter_types(&signature), self.modes_of(delegate));
        let fit = self.method_taking(group, &types, &modes)?;
        let (symbols, bound) = (self.symbols(), usize::from(self.is_extension_of(group, &fit)));
        let is_compatible = fit.parameters[bound..].iter().map(|parameter| parameter.mode).eq(modes)
            && !fit.is_expanded
            && types
                .iter()
                .zip(&fit.targets[bound..])
                .all(|(&from, &to)| symbols.is_same_reference(from, to))
            && symbols.is_same_reference(symbols.result_type(&fit.method), symbols.result_type(&signature));
        is_compatible.then_some(fit)
    }

    pub(super) fn modes_of(&self, delegate: Type) -> Vec<Mode> {
        let signature = self.symbols().delegate_signature(delegate);
        signature
            .iter()
            .flat_map(|invoke| self.symbols()[invoke.id].parameters.iter())
            .map(|parameter| parameter.mode)
            .collect()
    }

    pub(super) fn methods_to_delegate(
        &mut self,
        group: MethodGroup<'a>,
        delegate: Type,
        span: Span,
    ) -> Expression {
        let Some(fit) = self.method_for_delegate(&group, delegate) else {
            if self.symbols().is_broken(delegate) {
                return build::error(span);
            }
            let message = format!(
                "no overload of `{}` has the signature of {}",
                group.name.text,
                self.quoted(delegate)
            );
            return self.error_with_hint(span, message, "wrap the call in a lambda");
        };
        let callee = match (self.is_extension_of(&group, &fit), group) {
            (true, MethodGroup { receiver: Receiver::Value(receiver), .. }) => {
                if !self.symbols().is_reference(fit.targets[0]) {
                    return self.error_with_hint(
                        span,
                        "a delegate cannot hold an extension method of a value",
                        "wrap the call in a lambda",
                    );
                }
                let receiver = Some(self.convert(receiver.into(), fit.targets[0]));
                Some(Callee::Method { receiver, method: fit.method, is_virtual: false })
            }
            (_, group) => self.group_callee(group, fit.method).map(|callee| self.with_boxed_receiver(callee)),
        };
        let Some(callee) = callee else { return build::error(span) };
        // Before C# 11, only a lambda's delegate was kept for the next time.
        let may_reuse = !self.program.sources.is_csharp_9(span);
        build::node(ExpressionKind::NewDelegate { callee: Box::new(callee), may_reuse }, delegate, span)
    }

    /// A delegate outlives the struct that it was made from, so it holds a boxed copy.
    fn with_boxed_receiver(&self, callee: Callee) -> Callee {
        match callee {
            Callee::Method { receiver: Some(value), method, is_virtual }
                if !self.symbols().is_reference(value.ty) =>
            {
                let value =
                    if let ExpressionKind::Reference { place, .. } = value.kind { *place } else { value };
                Callee::Method {
                    receiver: Some(value.converted(Conversion::Up, Type::OBJECT)),
                    method,
                    is_virtual,
                }
            }
            callee => callee,
        }
    }

    /// What a lambda or a method group returns when it is given such parameters.
    pub(super) fn result_with(
        &mut self,
        operand: &Operand<'a>,
        parameters: &[Type],
        modes: &[Mode],
    ) -> Option<Type> {
        match operand {
            Operand::Untyped(Untyped::Lambda(lambda), span) => self.lambda_result(lambda, parameters, *span),
            Operand::Untyped(Untyped::Methods(group), _) => {
                let fit = self.method_taking(group, parameters, modes)?;
                Some(self.symbols().result_type(&fit.method))
            }
            _ => None,
        }
    }

    /// A value for a `var`, an `object` or an operator, where a lambda or a method chooses its own type.
    pub(super) fn with_natural_type(&mut self, operand: Operand<'a>) -> Expression {
        let Operand::Untyped(function, span) = &operand else { return self.value_of(operand) };
        if let Some(delegate) = self.natural_delegate(function, *span) {
            return self.convert(operand, delegate);
        }
        let has_signature = match function {
            Untyped::Lambda(lambda) => lambda.written_types.is_some(),
            Untyped::Methods(group) => self.only_method(group).is_some(),
            _ => false,
        };
        if has_signature {
            return self.refuse(
                *span,
                "a delegate type without a name",
                "declare a `delegate` for these parameters",
            );
        }
        self.value_of(operand)
    }

    /// The method of a group that has no overloads, if it has all its type arguments.
    fn only_method(&self, group: &MethodGroup) -> Option<MethodRef> {
        let [only] = &group.candidates[..] else { return None };
        let type_arguments: TypeList = [&only.method.type_arguments, &*group.type_arguments].concat().into();
        (type_arguments.len() == self.symbols()[only.method.id].type_parameters.len())
            .then(|| MethodRef { type_arguments, ..only.method.clone() })
    }

    /// The `Func` or `Action` that suits a method without overloads, or a lambda with typed parameters.
    pub(super) fn natural_delegate(&mut self, untyped: &Untyped<'a>, span: Span) -> Option<Type> {
        let (mut types, result) = match untyped {
            Untyped::Lambda(lambda) => {
                let is_plain =
                    lambda.syntax.parameters?.iter().all(|parameter| parameter.passing == Passing::Value);
                let types = lambda.written_types.clone().filter(|_| is_plain)?;
                let result = self.lambda_result(lambda, &types, span).unwrap_or(Type::VOID);
                (types, result)
            }
            Untyped::Methods(group) => {
                let is_plain = |parameter: &Parameter| {
                    parameter.mode == Mode::Value && !parameter.is_optional && !parameter.is_params
                };
                let method = self
                    .only_method(group)
                    .filter(|only| self.symbols()[only.id].parameters.iter().all(is_plain))?;
                (self.symbols().parameter_types(&method), self.symbols().result_type(&method))
            }
            _ => return None,
        };
        types.extend((result != Type::VOID).then_some(result));
        let known = if result == Type::VOID { KnownType::Action } else { KnownType::Func };
        let generic = self.program.known_type(known(types.len()))?;
        Some(self.symbols().named(self.symbols().definition_of(generic)?, &types))
    }
}

pub fn new_delegate(callee: Callee, delegate: Type, span: Span) -> Expression {
    build::node(ExpressionKind::NewDelegate { callee: Box::new(callee), may_reuse: true }, delegate, span)
}
