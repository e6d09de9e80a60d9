//! Says why a name was not found: a missing `using`, a part of .NET that Mini lacks, or a slip of the pen.

use super::suggest::{VALUE_KEYWORDS, did_you_mean};
use super::{Code, Container, Declarations, Scope, absent};
use crate::check::model::{DefinitionId, Member, Type};
use crate::syntax::{Diagnostic, Span, not_in_mini, tree};

/// An explanation searches every name in the program, so a flood of errors goes without.
const MOST_EXPLAINED: usize = 100;

impl<'a> Declarations<'a> {
    /// For a simple name in an expression. A *qualifier* stands before a `.`, so it may have been meant as a type.
    pub fn report_unknown_name<'l>(
        &mut self,
        scope: &Scope,
        name: tree::Name<'a>,
        is_qualifier: bool,
        locals: impl Iterator<Item = &'l str>,
    ) {
        if self.is_lost(name.text) || self.report_tersely(name) {
            return;
        }
        let around: Vec<_> = self.types_around(scope.owner).map(|id| self.symbols.own_type(id)).collect();
        let types = around.iter().copied().chain(self.static_imports(scope));
        let mut nearby: Vec<_> = types.flat_map(|ty| self.member_names(scope, ty)).collect();
        nearby.extend(locals.chain(VALUE_KEYWORDS).collect::<Vec<_>>().iter());
        // With a `time` in scope, a lone `Time` is a slip. But `Time.deltaTime` means Unity's class.
        let means_absent_type = is_qualifier && absent::name(name.text).is_some();
        let is_slip = !means_absent_type && nearby.iter().any(|other| other.eq_ignore_ascii_case(name.text));
        nearby.extend(self.type_names(scope));
        let hint = (did_you_mean(name.text, &nearby).filter(|_| is_slip))
            .or_else(|| self.top_level_hint(scope, name.text))
            .or_else(|| self.did_you_mean_qualified(scope, name.text, false))
            .or_else(|| did_you_mean(name.text, &nearby))
            .or_else(|| {
                absent::synonyms(name.text).find_map(|ours| self.did_you_mean_qualified(scope, ours, false))
            })
            .or_else(|| unlisted_type_hint(name.text).filter(|_| is_qualifier));
        if (is_slip || !self.explain_simple_name(scope, name))
            && !around.iter().any(|&ty| self.may_have_any_member(ty))
        {
            self.report_unknown(name, format!("the name `{}` is not declared here", name.text), hint);
        }
    }

    /// What the top-level statements declare looks global, but is local to them.
    fn top_level_hint(&self, scope: &Scope, name: &str) -> Option<String> {
        let Some((home, Code::TopLevel(statements))) = &self.code[self.entry?] else { return None };
        let is_declared = statements.iter().any(|statement| match statement.kind {
            tree::StatementKind::Locals(locals) => {
                locals.declarators.iter().any(|local| local.name.text == name)
            }
            tree::StatementKind::LocalFunction(function) => function.name.text == name,
            _ => false,
        });
        (is_declared && home.owner != scope.owner).then(|| {
            "it is local to the top-level statements; pass it in, or make it a static member of a class"
                .into()
        })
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
        } else if !self.is_lost(name.text)
            && !self.report_tersely(name)
            && !self.explain_simple_name(scope, name)
        {
            let hint = (self.did_you_mean_qualified(scope, name.text, true))
                .or_else(|| did_you_mean(name.text, &self.type_names(scope)))
                .or_else(|| unlisted_type_hint(name.text));
            let message = format!("there is no type or namespace called `{}`", name.text);
            self.report_once(Diagnostic { hint, ..Diagnostic::error(name.span, message) });
        }
    }

    /// Reports a name that does mean something, though not here. Says whether it did.
    fn explain_simple_name(&mut self, scope: &Scope, name: tree::Name) -> bool {
        let everywhere =
            self.namespaces.keys().flat_map(|namespace| self.types_in(scope, namespace, name.text));
        let is_imported = |id: DefinitionId| self.is_imported(scope, &self.symbols[id].namespace);
        // `IEnumerator` is in two namespaces. If the one in scope did not fit, the other is the one meant,
        // unless it has the same number of type parameters, as Unity's `Random` has.
        let everywhere: Vec<_> = everywhere.collect();
        let is_no_better = |id| {
            !is_imported(id)
                && everywhere.iter().any(|&other| is_imported(other) && self.arity(other) == self.arity(id))
        };
        let outermost = (everywhere.iter().copied().filter(|&id| !is_no_better(id)))
            .min_by_key(|&id| (self.symbols[id].is_library, is_imported(id), self.symbols[id].span));
        let nested = self.types_around(scope.owner).find_map(|id| self.nested_named(id, name.text));
        if let Some(id) = nested.or(outermost.filter(|&id| is_imported(id))) {
            self.report_arity(name, id);
        } else if let Some(id) = outermost {
            self.report_missing_using(name.span, name.text, &self.symbols[id].namespace.clone());
        } else if let Some(way_round) = absent::name(name.text) {
            self.report_once(not_in_mini(name.span, &format!("`{}`", name.text), way_round));
        } else {
            return false;
        }
        true
    }

    /// For the `name` of `outer.name`, where `outer` may also be the type of a value.
    pub fn report_unknown_member(&mut self, scope: &Scope, outer: &Container, name: tree::Name<'a>) {
        if self.is_lost(name.text) || self.report_tersely(name) {
            return;
        }
        let ty = match *outer {
            Container::Namespace(ref namespace) => {
                return self.report_not_in_namespace(scope, namespace, name);
            }
            Container::Type(ty) if self.may_have_any_member(ty) => return,
            Container::Type(ty) => ty,
        };
        let supertypes = self.member_sources(ty).into_iter().chain(self.symbols.interfaces_of(ty));
        let definitions: Vec<_> = supertypes.filter_map(|ty| self.symbols.definition_of(ty)).collect();
        let mut of_library = definitions.iter().map(|&id| &self.symbols[id]).filter(|class| class.is_library);
        let extended_in = (self.namespaces.keys().filter(|namespace| !self.is_imported(scope, namespace)))
            .filter(|namespace| self.extensions_in(scope, namespace, name.text).next().is_some())
            .min();
        if let Some(id) = definitions
            .first()
            .and_then(|&id| self.nested_named(id, name.text))
            .filter(|&id| !self.symbols[id].is_library)
        {
            self.report_arity(name, id);
        } else if let Some(namespace) = extended_in {
            self.report_missing_using(name.span, name.text, &namespace.clone());
        } else if let Some(way_round) = of_library.find_map(|class| absent::member(&class.name, name.text)) {
            self.report_once(not_in_mini(
                name.span,
                &format!("`{}.{}`", self.symbols.display(ty), name.text),
                way_round,
            ));
        } else {
            let hint = did_you_mean(name.text, &self.member_names(scope, ty))
                .or_else(|| did_you_mean(name.text, &self.extension_names(scope, ty)))
                .or_else(|| self.explicit_hint(ty, name.text));
            let is_of_library = definitions.first().is_some_and(|&id| self.symbols[id].is_library);
            if hint.is_none() && is_of_library && self.symbols.tuple_elements(ty).is_none() {
                return self.report_unlisted(&self.symbols.display(ty), name);
            }
            self.report_unknown(
                name,
                format!("{} has no member called `{}`", self.quote(ty), name.text),
                hint,
            );
        }
    }

    /// A member that is implemented explicitly is reached only through its interface.
    fn explicit_hint(&self, ty: Type, name: &str) -> Option<String> {
        let mut interfaces = self.symbols.interfaces_of(ty).into_iter();
        let interface = interfaces.find(|&interface| {
            self.symbols.definition_of(interface).is_some_and(|id| {
                !self.symbols.members_named(id, name).is_empty()
                    && self.symbols[id].namespace.as_ref() != "Mini"
            })
        })?;
        Some(format!("it is implemented explicitly, so cast to {} first", self.quote(interface)))
    }

    fn report_not_in_namespace(&mut self, scope: &Scope, namespace: &str, name: tree::Name) {
        if let Some(&id) = self.types_in(scope, namespace, name.text).first() {
            self.report_arity(name, id);
        } else if let Some(way_round) = absent::name_in(namespace, name.text) {
            self.report_once(not_in_mini(name.span, &format!("`{namespace}.{}`", name.text), way_round));
        } else {
            let hint = did_you_mean(name.text, &self.names_in(scope, namespace));
            if hint.is_none() && !namespace.is_empty() && self.namespaces[namespace].is_for_library {
                return self.report_unlisted(namespace, name);
            }
            self.report_unknown(
                name,
                format!("the namespace `{namespace}` has nothing called `{}`", name.text),
                hint,
            );
        }
    }

    /// For a name in the library that is like none of ours, and so is more likely .NET's than a slip.
    fn report_unlisted(&mut self, outer: &str, name: tree::Name) {
        self.report(not_in_mini(name.span, &format!("`{outer}.{}`", name.text), absent::SEE_THE_LIST));
    }

    pub(super) fn report_missing_using(&mut self, span: Span, name: &str, namespace: &str) {
        let message = format!("`{name}` is in the namespace `{namespace}`, which this file does not use");
        self.report_once(
            Diagnostic::error(span, message).with_hint(format!("add `using {namespace};` at the top")),
        );
    }

    /// The name is that of a type, with another number of type arguments.
    fn report_arity(&mut self, name: tree::Name, id: DefinitionId) {
        let count = match self.arity(id) {
            0 => "no type arguments".to_owned(),
            1 => "one type argument".to_owned(),
            count => format!("{count} type arguments"),
        };
        let declared = self.quote(self.symbols.own_type(id));
        match absent::other_arity(name.text).filter(|_| self.symbols[id].is_library) {
            Some((feature, way_round)) => self.report_once(not_in_mini(name.span, feature, way_round)),
            None => self.error(
                name.span,
                format!("`{}` takes {count}", name.text),
                format!("it is declared as {declared}"),
            ),
        }
    }

    /// Says whether there are so many errors that this one got no explanation.
    fn report_tersely(&mut self, name: tree::Name) -> bool {
        let is_flooded = self.diagnostics.len() > MOST_EXPLAINED;
        if is_flooded {
            self.report_once(Diagnostic::error(name.span, format!("`{}` is not known here", name.text)));
        } else {
            // The explanation may lie anywhere in the library.
            self.open_library();
        }
        is_flooded
    }

    fn report_unknown(&mut self, name: tree::Name, message: String, hint: Option<String>) {
        self.report(Diagnostic { hint, ..Diagnostic::error(name.span, message) });
    }

    fn nested_named(&self, outer: DefinitionId, name: &str) -> Option<DefinitionId> {
        let mut members = self.symbols.members_named(outer, name).iter();
        members.find_map(|member| if let Member::Type(id) = *member { Some(id) } else { None })
    }
}

/// For a name that is like no other, and is spelt as .NET spells its types.
fn unlisted_type_hint(name: &str) -> Option<String> {
    let hint = "declare it; if it is a type of .NET, Mini lacks it, and docs/library.md lists what there is";
    name.starts_with(|first: char| first.is_ascii_uppercase()).then(|| hint.to_owned())
}
