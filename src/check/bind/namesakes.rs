//! A variable that has the name of its own type. Beside a property `Color Color`, `Color.Red` means the type
//! and `Color.Alpha` the property: whichever suits the member.

use super::Binder;
use super::locals::LocalName;
use super::names::Use;
use super::operand::Meaning;
use super::overloads::Style;
use crate::check::declare::Container;
use crate::check::model::{Expression, Member, MethodRef, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ExpressionKind as Written};

impl<'a> Binder<'a, '_> {
    /// The meaning of what stands before `.member`.
    pub(super) fn before_dot(&mut self, target: &'a syntax::Expression<'a>, member: &str) -> Meaning<'a> {
        let is_for_type = |binder: &mut Self, ty| {
            let members = binder.program.find_members(&binder.scope, ty, member);
            !members.is_empty() && members.iter().all(|found| binder.is_static(found.member))
        };
        match self.namesake_type(target) {
            Some(ty) if is_for_type(self, ty) => Meaning::Container(Container::Type(ty)),
            _ => match target.kind {
                Written::Name { name, type_arguments: [] } => {
                    self.simple_name(Use::plain(name.text, name.span), true)
                }
                _ => self.meaning(target),
            },
        }
    }

    /// Where a method has both static and instance overloads, the arguments decide.
    pub(super) fn call_through_namesake(
        &mut self,
        callee: &'a syntax::Expression<'a>,
        arguments: &'a [syntax::Argument<'a>],
        span: Span,
    ) -> Option<Expression> {
        let Written::Member { target, name, type_arguments } = callee.kind else { return None };
        let ty = self.namesake_type(target)?;
        let type_arguments = type_arguments.iter().map(|argument| self.resolve(argument)).collect();
        let used = Use { name, type_arguments, is_invoked: true, span: callee.span };
        let candidates = self.usable_members(ty, None, &used).into_iter().map(|found| match found.member {
            Member::Method(id) => Some(self.candidate(MethodRef::new(id, found.owner))),
            _ => None,
        });
        let (candidates, arguments) = (candidates.collect::<Option<Vec<_>>>()?, self.arguments(arguments));
        let target = match self.choose(&candidates, &used.type_arguments, &arguments, Style::Call) {
            Ok(fit) if self.symbols()[fit.method.id].is_static => Meaning::Container(Container::Type(ty)),
            _ => self.before_dot(target, name.text),
        };
        let method = self.member(target, used);
        Some(self.invoke(method, arguments, span))
    }

    /// The type that `target` names, if it also names a variable of that type.
    fn namesake_type(&mut self, target: &syntax::Expression<'a>) -> Option<Type> {
        let Written::Name { name, type_arguments: [] } = target.kind else { return None };
        let ty = match self.names.find(name.text) {
            Some(LocalName::Variable(local)) => self.body.locals[*local].ty,
            Some(LocalName::Constant(value)) => value.ty,
            Some(_) => return None,
            None => {
                let (_, members) = self.members_around(&Use::plain(name.text, name.span));
                self.member_type(members.first()?)?
            }
        };
        if *self.symbols()[self.symbols().definition_of(ty)?].name != *name.text {
            return None;
        }
        let container = self.program.find_container(&self.scope, name, &[])?;
        matches!(container, Container::Type(named) if named == ty).then_some(ty)
    }
}
