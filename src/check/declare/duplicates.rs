//! Enters members under their names, and refuses two that could not be told apart.

use rustc_hash::FxHashMap;

use super::Declarations;
use crate::check::model::{
    DefinitionId, DefinitionKind, Member, MethodId, MethodKind, MethodRef, Mode, Name, Parameter,
    Substitution, Type,
};
use crate::syntax::{Diagnostic, Span, tree};

impl Declarations<'_> {
    /// A duplicate is left out, so that its uses do not turn into ambiguities.
    pub(super) fn add_member(&mut self, owner: DefinitionId, name: Name, member: Member) {
        if self.is_new(owner, &name, member) {
            self.symbols[owner].members.entry(name).or_default().push(member);
        }
    }

    fn is_new(&mut self, owner: DefinitionId, name: &str, member: Member) -> bool {
        let span = self.span_of(member);
        if *self.symbols[owner].name == *name && self.symbols[owner].kind != DefinitionKind::Enum {
            let is_method = matches!(member, Member::Method(_));
            let hint =
                if is_method { "a constructor has no return type, not even `void`" } else { "rename it" };
            if self.symbols[owner].kind != DefinitionKind::Interface {
                self.error(span, format!("a member of `{name}` cannot be called `{name}` too"), hint);
                self.written[owner].is_incomplete = true;
            }
        } else if self.type_parameter_named(self.own_type_parameters(owner), name).is_some() {
            self.error(
                span,
                format!("`{name}` is already the name of a type parameter"),
                "rename one of them",
            );
        }
        let others = self.symbols.members_named(owner, name);
        let Some(&earlier) = others.iter().find(|&&other| self.clash(member, other)) else { return true };
        let what = match (member, earlier) {
            (Member::Method(id), Member::Method(_)) => self.describe(&self.own_method(id)),
            _ => format!("`{name}`"),
        };
        self.report_duplicate(&what, span, self.span_of(earlier));
        false
    }

    /// Whether two members of one name cannot live in one type.
    fn clash(&self, a: Member, b: Member) -> bool {
        // `ref`, `out` and `in` are all the same to the machine.
        let alike = |a: &[Parameter], b: &[Parameter], with: &Substitution| {
            let by_value = |parameter: &Parameter| parameter.mode == Mode::Value;
            a.len() == b.len()
                && (a.iter().zip(b)).all(|(a, b)| {
                    self.symbols.is_same(a.ty, self.symbols.substitute(b.ty, with))
                        && by_value(a) == by_value(b)
                })
                && !has_errors(a)
        };
        match (a, b) {
            (Member::Method(a), Member::Method(b)) => {
                let (a, b) = (&self.symbols[a], &self.symbols[b]);
                let with = Substitution { of_method: a.type_parameters.clone(), ..Substitution::default() };
                // Two conversions from one type differ in their results.
                (a.kind != MethodKind::Operator || a.parameters.len() != 1 || a.result == b.result)
                    && a.type_parameters.len() == b.type_parameters.len()
                    && alike(&a.parameters, &b.parameters, &with)
            }
            (Member::Property(a), Member::Property(b)) => {
                alike(&self.symbols[a].parameters, &self.symbols[b].parameters, &Substitution::default())
            }
            (Member::Type(a), Member::Type(b)) => self.arity(a) == self.arity(b),
            _ => true,
        }
    }

    /// Refuses a list of parameters or type parameters that repeats a name.
    pub fn check_distinct<'n>(&mut self, noun: &str, names: impl Iterator<Item = tree::Name<'n>>) {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(earlier) = seen.insert(name.text, name.span) {
                self.report_duplicate(&format!("the {noun} `{}`", name.text), name.span, earlier);
            }
        }
    }

    pub(super) fn report_duplicate(&mut self, what: &str, one: Span, other: Span) {
        let error = Diagnostic::error(one.max(other), format!("{what} is declared twice"));
        self.report(error.with_hint("rename or remove one").with_note(one.min(other), "first declared here"));
    }

    fn span_of(&self, member: Member) -> Span {
        match member {
            Member::Field(id) => self.symbols[id].span,
            Member::Method(id) => self.symbols[id].span,
            Member::Property(id) => self.symbols[id].span,
            Member::Type(id) => self.symbols[id].span,
        }
    }

    /// A method as its own body sees it.
    pub(super) fn own_method(&self, id: MethodId) -> MethodRef {
        let method = &self.symbols[id];
        MethodRef {
            id,
            owner: self.symbols.own_type(method.owner),
            type_arguments: method.type_parameters.clone(),
        }
    }

    /// A method's signature in backticks.
    pub(super) fn describe(&self, method: &MethodRef) -> String {
        format!("`{}`", self.symbols.display_signature(method))
    }
}

/// Whether the type of some parameter is unknown, so that the list cannot be compared with another.
pub(super) fn has_errors(parameters: &[Parameter]) -> bool {
    parameters.iter().any(|parameter| parameter.ty == Type::ERROR)
}
