//! Says why a name was not found: a missing `using`, a part of .NET that Mini lacks, or a slip of the pen.

use super::{Container, Declarations, Scope, absent};
use crate::check::model::{DefinitionId, Member, Type};
use crate::syntax::{Diagnostic, Span, tree};

/// The candidate that `name` is most likely a misspelling of.
pub(super) fn closest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let (lower, length) = (name.to_lowercase(), name.chars().count());
    let tolerance = (length / 3).min(3);
    let near = candidates
        .into_iter()
        .filter(|&other| other != name && other.chars().count().abs_diff(length) <= tolerance);
    let distances = near.map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
    distances.filter(|&(distance, _)| distance <= tolerance).min().map(|(_, other)| other)
}

impl<'a> Declarations<'a> {
    /// For a simple name in an expression.
    pub fn report_unknown_name(&mut self, scope: &Scope, name: tree::Name<'a>, locals: &[&str]) {
        let around: Vec<_> = self.types_around(scope.owner).map(|id| self.symbols.own_type(id)).collect();
        if self.explain_simple_name(scope, name) || around.iter().any(|&ty| self.is_incomplete(ty)) {
            return;
        }
        let types = around.into_iter().chain(self.static_imports(scope));
        let members = types.flat_map(|ty| self.member_names(scope, ty));
        let candidates = locals.iter().copied().chain(members).chain(self.type_names(scope));
        let error = misspelt(name, format!("the name `{}` is not declared here", name.text), candidates);
        self.report(error);
    }

    /// For a name where only a type or a namespace can stand.
    pub(super) fn report_unknown_type(
        &mut self,
        scope: &Scope,
        outer: Option<&Container>,
        name: tree::Name<'a>,
    ) {
        if let Some(outer) = outer {
            return self.report_unknown_member(scope, outer, name);
        }
        if name.text == "var" {
            self.error(
                name.span,
                "`var` is only for a local variable with an initial value",
                "write the type",
            );
        } else if !self.explain_simple_name(scope, name) {
            let message = format!("there is no type or namespace called `{}`", name.text);
            self.report(misspelt(name, message, self.type_names(scope)));
        }
    }

    /// Reports a name that does mean something, though not here. Says whether it did.
    fn explain_simple_name(&mut self, scope: &Scope, name: tree::Name) -> bool {
        let mut homes: Vec<_> = (self.namespaces.keys())
            .filter_map(|namespace| {
                Some((
                    !self.is_imported(scope, namespace),
                    namespace,
                    *self.types_in(scope, namespace, name.text).first()?,
                ))
            })
            .collect();
        homes.sort();
        let nested = self.types_around(scope.owner).find_map(|id| self.nested_named(id, name.text));
        match (nested, homes.first()) {
            (Some(id), _) | (_, Some(&(false, _, id))) => self.report_arity(name, id),
            (_, Some(&(true, namespace, _))) => {
                self.report_missing_using(name.span, name.text, &namespace.clone())
            }
            _ => match absent::name(name.text) {
                Some(way_round) => self.refuse(name.span, &format!("`{}`", name.text), way_round),
                None => return false,
            },
        }
        true
    }

    pub fn report_unknown_member(&mut self, scope: &Scope, outer: &Container, name: tree::Name<'a>) {
        match *outer {
            Container::Namespace(ref namespace) => self.report_not_in_namespace(scope, namespace, name),
            Container::Type(ty) if self.is_incomplete(ty) => {}
            Container::Type(ty) => {
                let message = format!("{} has no member called `{}`", self.quote(ty), name.text);
                self.report(misspelt(name, message, self.member_names(scope, ty)));
            }
        }
    }

    fn report_not_in_namespace(&mut self, scope: &Scope, namespace: &str, name: tree::Name) {
        if let Some(&id) = self.types_in(scope, namespace, name.text).first() {
            self.report_arity(name, id);
        } else if let Some(way_round) = absent::name(name.text) {
            self.refuse(name.span, &format!("`{namespace}.{}`", name.text), way_round);
        } else {
            let message = format!("the namespace `{namespace}` has nothing called `{}`", name.text);
            self.report(misspelt(name, message, self.names_in(scope, namespace)));
        }
    }

    pub(super) fn report_missing_using(&mut self, span: Span, name: &str, namespace: &str) {
        let message = format!("`{name}` is in the namespace `{namespace}`, which this file does not use");
        self.error(span, message, format!("add `using {namespace};` at the top"));
    }

    fn report_arity(&mut self, name: tree::Name, id: DefinitionId) {
        let count = match self.arity(id) {
            0 => "no type arguments".to_owned(),
            1 => "one type argument".to_owned(),
            count => format!("{count} type arguments"),
        };
        let hint = format!("it is declared as {}", self.quote(self.symbols.own_type(id)));
        self.error(name.span, format!("`{}` takes {count}", name.text), hint);
    }

    fn nested_named(&self, outer: DefinitionId, name: &str) -> Option<DefinitionId> {
        let mut members = self.symbols.members_named(outer, name).iter();
        members.find_map(|member| if let Member::Type(id) = *member { Some(id) } else { None })
    }

    fn member_names(&self, scope: &Scope, ty: Type) -> Vec<&str> {
        let definitions = self.member_sources(ty).into_iter().filter_map(|ty| self.symbols.definition_of(ty));
        (definitions.flat_map(|id| &self.symbols[id].members))
            .filter(|(name, _)| !name.starts_with('.'))
            .filter(|(_, members)| members.iter().any(|&member| !self.is_library_secret(scope, member)))
            .map(|(name, _)| &**name)
            .collect()
    }

    /// The types and namespaces that go by a simple name in `scope`.
    fn type_names(&self, scope: &Scope) -> Vec<&str> {
        let namespaces =
            self.levels_around(scope).flat_map(|level| level.usings.iter().chain([&level.namespace]));
        let nested = self.symbols.definitions.values().filter(|definition| {
            definition.outer.is_some_and(|outer| self.types_around(scope.owner).any(|id| id == outer))
        });
        let keywords =
            "bool char sbyte byte short ushort int uint long ulong float double string object void";
        (namespaces.flat_map(|namespace| self.names_in(scope, namespace)))
            .chain(nested.map(|definition| &*definition.name))
            .chain(keywords.split(' '))
            .collect()
    }

    fn names_in(&self, scope: &Scope, namespace: &str) -> Vec<&str> {
        let all = &self.namespaces[namespace];
        let types = all.types.keys().filter(|name| !self.types_in(scope, namespace, name).is_empty());
        let children = all.children.keys().filter(|name| self.namespace_in(scope, namespace, name).is_some());
        types.chain(children).copied().collect()
    }
}

fn misspelt<'c>(
    name: tree::Name,
    message: String,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Diagnostic {
    let hint = closest(name.text, candidates).map(|other| format!("did you mean `{other}`?"));
    Diagnostic { hint, ..Diagnostic::error(name.span, message) }
}
