//! `partial`: types that are declared in several places, and methods whose body is optional.

use super::collect::{kind_of, members_of};
use super::modifiers::written_access;
use super::{Declarations, Scope};
use crate::check::model::{Definition, DefinitionId, Member, MethodId};
use crate::syntax::FileId;
use crate::syntax::tree::{self, Modifier};

impl<'a> Declarations<'a> {
    /// The definition that an earlier part has started, or else a new one.
    pub(super) fn definition_for(
        &mut self,
        around: &Scope,
        declaration: &tree::TypeDeclaration,
    ) -> DefinitionId {
        let earlier = self.earlier_part(around, declaration);
        earlier.unwrap_or_else(|| self.symbols.definitions.push(Definition::default()))
    }

    fn earlier_part(&self, around: &Scope, declaration: &tree::TypeDeclaration) -> Option<DefinitionId> {
        if !declaration.modifiers.has(Modifier::Partial) {
            return None;
        }
        let name = declaration.name.text;
        let namesakes = match around.owner {
            Some(outer) => {
                let nested = |member: &Member| if let Member::Type(id) = *member { Some(id) } else { None };
                self.symbols.members_named(outer, name).iter().filter_map(nested).collect()
            }
            None => self.types_in(around, &self.levels[around.level].namespace, name),
        };
        namesakes.into_iter().find(|&id| {
            self.symbols[id].is_library == around.is_library
                && self.symbols[id].kind == kind_of(declaration)
                && self.arity(id) == declaration.generics.parameters.len()
                && self.written[id]
                    .parts
                    .iter()
                    .take(1)
                    .all(|(_, first)| first.modifiers.has(Modifier::Partial))
        })
    }

    /// What one part says holds for the whole type.
    pub(super) fn add_modifiers_of_part(&mut self, id: DefinitionId, part: &tree::TypeDeclaration) {
        let modifiers = self.type_modifiers(self.symbols[id].outer, kind_of(part), part);
        let definition = &mut self.symbols[id];
        definition.access = written_access(modifiers).unwrap_or(definition.access);
        definition.is_abstract |= modifiers.has(Modifier::Abstract);
        definition.is_sealed |= modifiers.has(Modifier::Sealed);
        definition.is_static |= modifiers.has(Modifier::Static);
        definition.is_readonly |= modifiers.has(Modifier::Readonly);
    }

    /// The method to declare for one that is written. A `partial` one without a body gives way to the one with
    /// it. If there is none, it gets an empty body, and its calls are left out.
    pub(super) fn completed(
        &mut self,
        owner: DefinitionId,
        written: &tree::Method<'a>,
    ) -> Option<tree::Method<'a>> {
        let whole = tree::Method { modifiers: written.modifiers.without(Modifier::Partial), ..*written };
        if !written.modifiers.has(Modifier::Partial) || written.body.is_some() {
            return Some(whole);
        }
        let mut members = self.written[owner].parts.iter().flat_map(|(_, part)| members_of(part));
        if members
            .any(|member| matches!(member, tree::Member::Method(other) if self.is_body_of(other, written)))
        {
            return None;
        }
        let span = written.name.span;
        self.conditions.insert(span, Vec::new());
        Some(tree::Method { body: Some(tree::Body::Block(tree::Block { statements: &[], span })), ..whole })
    }

    fn is_body_of(&self, other: &tree::Method, declared: &tree::Method) -> bool {
        let types = |method: &tree::Method| -> Vec<&str> {
            method.parameters.iter().map(|parameter| self.sources.text(parameter.ty.span)).collect()
        };
        other.body.is_some()
            && other.modifiers.has(Modifier::Partial)
            && other.name.text == declared.name.text
            && types(other) == types(declared)
    }

    /// Whether a call in this file is dropped, with its arguments: a `partial` method has no body, or a
    /// `[Conditional]` one's symbol is not defined.
    pub fn is_left_out(&self, method: MethodId, caller: FileId) -> bool {
        self.conditions.get(&self.symbols[method].span).is_some_and(|conditions| {
            let unit = self.units.iter().find(|unit| unit.span.file == caller);
            !unit.is_some_and(|unit| conditions.iter().any(|symbol| unit.symbols.contains(&&**symbol)))
        })
    }
}
