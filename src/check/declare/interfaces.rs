//! Finds the method that implements each method of a type's interfaces.

use super::Declarations;
use super::duplicates::has_errors;
use crate::check::model::{Access, DefinitionId, DefinitionKind, MethodId, MethodKind, MethodRef, Type};
use crate::syntax::Diagnostic;

impl Declarations<'_> {
    pub(super) fn map_interfaces(&mut self, id: DefinitionId) {
        let mut all_linked = true;
        for (interface, method) in std::mem::take(&mut self.written[id].explicit) {
            all_linked &= interface != Type::ERROR && self.link_explicit(id, interface, method);
        }
        if self.symbols[id].kind == DefinitionKind::Interface {
            return;
        }
        let (own_type, mut missing) = (self.symbols.own_type(id), Vec::new());
        for interface in self.symbols[id].interfaces.clone() {
            let Some(definition) = self.symbols.definition_of(interface) else { continue };
            for method in self.symbols[definition].methods.clone() {
                let wanted = MethodRef { owner: interface, ..self.own_method(method) };
                if self.symbols[method].slot.is_none() || self.mapped(own_type, &wanted).is_some() {
                    continue;
                }
                match self.implementation(own_type, &wanted) {
                    Some(found) => self.map(id, &wanted, found),
                    None if self.symbols.default_implementation(own_type, &wanted).is_some() => {}
                    None => missing.push(wanted),
                }
            }
        }
        missing.retain(|wanted| all_linked && !self.report_near_miss(own_type, wanted));
        let is_accessor =
            |wanted: &MethodRef| matches!(self.symbols[wanted.id].kind, MethodKind::Accessor(_));
        let hint = match missing.first() {
            Some(first)
                if self.symbols.display(first.owner).starts_with("IEnumera")
                    && self.symbols.arguments_of(first.owner).is_empty() =>
            {
                "the generic interface extends this one, from `System.Collections`; implement its members explicitly"
            }
            Some(first) if is_accessor(first) => "add a public property with the same type and accessors",
            _ => "add a public method with the same parameters and result",
        };
        self.report_unimplemented(id, &missing, hint);
    }

    fn map(&mut self, id: DefinitionId, wanted: &MethodRef, found: MethodRef) {
        let entry = (wanted.owner, MethodRef::new(found.id, found.owner));
        self.symbols[id].implementations.entry(wanted.id).or_default().push(entry);
    }

    /// What `class` itself has already mapped `wanted` to.
    fn mapped(&self, class: Type, wanted: &MethodRef) -> Option<MethodRef> {
        let symbols = &self.symbols;
        let entries = symbols[symbols.definition_of(class)?].implementations.get(&wanted.id)?;
        let (_, found) = entries
            .iter()
            .find(|(listed, _)| symbols.is_same(symbols.seen_from(class, *listed), wanted.owner))?;
        Some(MethodRef::new(found.id, symbols.seen_from(class, found.owner)))
    }

    /// The nearest class that has an answer gives it.
    fn implementation(&self, class: Type, wanted: &MethodRef) -> Option<MethodRef> {
        self.symbols.ancestry(class).find_map(|ancestor| {
            self.mapped(ancestor, wanted).or_else(|| {
                self.namesakes(ancestor, wanted).into_iter().find(|candidate| {
                    let method = &self.symbols[candidate.id];
                    method.access == Access::Public
                        && !method.is_static
                        && self.same_signature(candidate, wanted)
                })
            })
        })
    }

    fn same_signature(&self, a: &MethodRef, b: &MethodRef) -> bool {
        self.same_parameters(a, b) && self.same_value_type(a, b)
    }

    /// Links a member such as `double IShape.Area()`.
    fn link_explicit(&mut self, id: DefinitionId, interface: Type, method: MethodId) -> bool {
        let (own, span) = (self.own_method(method), self.place_of(method));
        let wanted =
            self.namesakes(interface, &own).into_iter().find(|wanted| self.same_signature(&own, wanted));
        if self.is_incomplete(own.owner) && wanted.is_none() || has_errors(&self.symbols[method].parameters) {
            // The error that explains this one has been reported.
        } else if !self.symbols[id].interfaces.contains(&interface) {
            let message =
                format!("`{}` does not list the interface {}", self.symbols[id].name, self.quote(interface));
            self.error(span, message, "add it after the `:` of the type");
        } else if let Some(wanted) = wanted {
            if let Some(earlier) = self.mapped(own.owner, &wanted) {
                self.report_duplicate(&self.describe(&wanted), span, self.place_of(earlier.id));
            }
            self.inherit_constraints(method, &wanted);
            self.map(id, &wanted, own);
            return true;
        } else {
            let message = format!("{} has no member that matches this one", self.quote(interface));
            self.error(span, message, "the name, parameters, type and accessors must be the same");
        }
        false
    }

    /// Explains why a member that was surely meant to implement `wanted` does not. Says whether there is one.
    fn report_near_miss(&mut self, class: Type, wanted: &MethodRef) -> bool {
        let namesakes = self.namesakes(class, wanted);
        if namesakes.iter().chain([wanted]).any(|method| has_errors(&self.symbols[method.id].parameters)) {
            return true;
        }
        // One that implements another interface, as the generic `GetEnumerator` does, was meant for that.
        let Some(id) = self.symbols.definition_of(class) else { return false };
        let is_taken =
            |method| self.symbols[id].implementations.values().flatten().any(|(_, found)| found.id == method);
        let Some(near) =
            namesakes.iter().find(|near| self.same_parameters(near, wanted) && !is_taken(near.id))
        else {
            return false;
        };
        let (reason, hint) = if self.symbols[near.id].is_static {
            ("is static".to_owned(), "remove `static`".to_owned())
        } else if self.symbols[near.id].access != Access::Public {
            ("is not public".to_owned(), "mark it `public`".to_owned())
        } else {
            let (ours, theirs) = (self.quote(self.value_type(near)), self.quote(self.value_type(wanted)));
            (format!("gives {ours}"), format!("declare it as {theirs}"))
        };
        // As in C#, the error is the type's; the note leads to the member.
        let (name, span) = (&self.symbols[id].name, self.symbols[id].span);
        let error = Diagnostic::error(span, format!("`{name}` does not implement {}", self.describe(wanted)));
        self.report(error.with_hint(hint).with_note(self.place_of(near.id), format!("this {reason}")));
        true
    }
}
