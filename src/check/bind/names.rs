//! What a simple name means: a local, a member of a type around it, a type, a namespace or an import.

use super::Binder;
use super::locals::LocalName;
use super::operand::{Meaning, MethodGroup, Operand, Receiver, Untyped};
use crate::check::build;
use crate::check::declare::Found;
use crate::check::model::{Constant, Expression, FunctionId, Member, MethodId, MethodKind, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ExpressionKind as Written};

/// A name where it is used.
#[derive(Clone)]
pub struct Use<'a> {
    pub name: syntax::Name<'a>,
    pub type_arguments: Vec<Type>,
    /// Followed by `(`, so that members which cannot be called are passed over.
    pub is_invoked: bool,
    /// Of the whole expression.
    pub span: Span,
}

impl<'a> Use<'a> {
    pub fn plain(text: &'a str, span: Span) -> Self {
        Self { name: syntax::Name { text, span }, type_arguments: Vec::new(), is_invoked: false, span }
    }
}

impl<'a> Binder<'a, '_> {
    /// `x` or `a.x`, with any type arguments. Anything else has its usual meaning.
    pub(super) fn named(&mut self, written: &'a syntax::Expression<'a>, is_invoked: bool) -> Meaning<'a> {
        let (target, name, arguments) = match written.kind {
            Written::Name { name, type_arguments } => (None, name, type_arguments),
            Written::Member { target, name, type_arguments } => (Some(target), name, type_arguments),
            _ => return self.meaning(written),
        };
        let type_arguments = arguments.iter().map(|argument| self.resolve(argument)).collect();
        let used = Use { name, type_arguments, is_invoked, span: written.span };
        let Some(target) = target else { return self.simple_name(used, false) };
        if let Written::Base = target.kind {
            let base = self.receiver(target);
            return self.member_of_value(base, used);
        }
        let target = self.before_dot(target, name.text);
        self.member(target, used)
    }

    /// A *qualifier* stands before a `.`.
    pub(super) fn simple_name(&mut self, used: Use<'a>, is_qualifier: bool) -> Meaning<'a> {
        let name = used.name;
        if self.is_field_keyword(name) {
            let way_round = "declare the property's field yourself; \
                             if one is called `field`, write `this.field` or `@field`";
            return self.refuse(name.span, "the keyword `field`", way_round).into();
        }
        if let Some(local) = self.names.find(name.text).cloned()
            && (used.type_arguments.is_empty() || matches!(local, LocalName::Function(..)))
        {
            return self.local_name(local, used);
        }
        let mut parameters =
            self.scope.type_parameters.iter().filter(|_| !used.is_invoked && used.type_arguments.is_empty());
        let is_type_parameter = parameters.any(|&ty| self.symbols().display(ty) == name.text);
        let (receiver, members) = self.members_around(&used);
        let is_own_member = matches!(receiver, Receiver::Implicit) && !members.is_empty();
        if !is_own_member
            && used.type_arguments.is_empty()
            && let Some(parameter) = self.primary_parameter(name)
        {
            return parameter.into();
        }
        let names_type = members.first().is_none_or(|found| matches!(found.member, Member::Type(_)));
        if !is_type_parameter && !names_type {
            return self.found_member(receiver, &members, used);
        }
        let imports = self.program.static_imports(&self.scope);
        let mut imported: Vec<Found> =
            imports.iter().flat_map(|&ty| self.usable_members(ty, None, &used)).collect();
        imported.retain(|found| self.is_static(found.member) && imports.contains(&found.owner));
        // No type can be called, so there it gives way to an imported method.
        if (imported.is_empty() || !used.is_invoked)
            && let Some(container) = self.program.find_container(&self.scope, name, &used.type_arguments)
        {
            return Meaning::Container(container);
        }
        if !imported.is_empty() {
            return self.found_member(Receiver::Type, &imported, used);
        }
        if !self.explain_unusable(self.own_type(), &used) {
            self.program.report_unknown_name(&self.scope, name, is_qualifier, self.names.all());
        }
        build::error(name.span).into()
    }

    /// In a property's accessors, C# takes a bare `field` for hidden storage, even if a member has that name.
    fn is_field_keyword(&self, name: syntax::Name) -> bool {
        let is_of_property = |method: MethodId| match self.symbols()[method].kind {
            MethodKind::Accessor(id) => self.symbols()[id].parameters.is_empty(),
            _ => false,
        };
        let is_escaped = (name.span.end - name.span.start) as usize > name.text.len();
        name.text == "field"
            && !is_escaped
            && self.body.functions[FunctionId::ROOT].symbol.is_some_and(is_of_property)
    }

    fn local_name(&mut self, local: LocalName, used: Use<'a>) -> Meaning<'a> {
        let Use { name, type_arguments, span, .. } = used;
        match local {
            LocalName::Pending => {
                self.error(span, format!("`{}` is used before it is declared", name.text)).into()
            }
            LocalName::Label { .. } => unreachable!("no name in an expression ends with a colon"),
            LocalName::Variable(id) => self.use_local(id, span).into(),
            LocalName::Constant(value) => Expression { span, ..value }.into(),
            LocalName::Function(function, method) => {
                let (receiver, candidates) = (Receiver::Implicit, vec![self.candidate(method)]);
                let group = MethodGroup {
                    name,
                    receiver,
                    candidates,
                    type_arguments,
                    local_function: Some(function),
                };
                Meaning::Operand(Operand::Untyped(Untyped::Methods(Box::new(group)), span))
            }
        }
    }

    /// The members of that name in the nearest enclosing type that has any. Only the innermost has a `this`.
    pub(super) fn members_around(&mut self, used: &Use) -> (Receiver, Vec<Found>) {
        let (mut receiver, mut owner) = (Receiver::Implicit, self.scope.owner);
        while let Some(definition) = owner {
            let ty = self.symbols().own_type(definition);
            let members = self.usable_members(ty, matches!(receiver, Receiver::Implicit).then_some(ty), used);
            if !members.is_empty() {
                return (receiver, members);
            }
            (receiver, owner) = (Receiver::Type, self.symbols()[definition].outer);
        }
        (receiver, Vec::new())
    }

    /// Whether a local or a member has a name that otherwise means something built in: `_` or `nameof`.
    pub(super) fn is_declared(&mut self, name: syntax::Name) -> bool {
        self.names.find(name.text).is_some()
            || !self.members_around(&Use::plain(name.text, name.span)).1.is_empty()
    }

    /// Whether a simple name is that of a constant.
    pub(super) fn names_constant(&mut self, written: &syntax::Expression<'a>) -> bool {
        let Written::Name { name, type_arguments: [] } = written.kind else { return false };
        let (_, members) = self.members_around(&Use::plain(name.text, name.span));
        matches!(self.names.find(name.text), Some(LocalName::Constant(_)))
            || members
                .iter()
                .any(|found| matches!(found.member, Member::Field(id) if self.symbols()[id].is_const))
    }

    pub(super) fn is_discard(&mut self, written: &syntax::Expression) -> bool {
        matches!(written.kind, Written::Name { name, .. } if name.text == "_" && !self.is_declared(name))
    }

    pub(super) fn name_of(&mut self, written: &'a syntax::Expression<'a>, span: Span) -> Expression {
        let (Written::Name { name, .. } | Written::Member { name, .. }) = written.kind else {
            return self.error(written.span, "`nameof` needs a name");
        };
        let was_in_nameof = std::mem::replace(&mut self.is_in_nameof, true);
        self.meaning(written);
        self.is_in_nameof = was_in_nameof;
        build::constant(Constant::text(name.text), Type::STRING, span)
    }
}
