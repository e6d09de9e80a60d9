//! Finds the members of a type, and extension methods, by name.

use std::cmp::Reverse;

use super::{Declarations, Found, Scope};
use crate::check::model::{Member, MethodId, MethodKind, Name, Type};

impl Declarations<'_> {
    /// Every member of that name that `ty` declares or inherits, the most derived first. An `override` is
    /// left out, since a call is resolved against the first declaration. Hiding and access are not tested.
    pub fn find_members(&mut self, scope: &Scope, ty: Type, name: &str) -> Vec<Found> {
        let mut found = Vec::new();
        for owner in self.member_sources(ty) {
            let Some(definition) = self.symbols.definition_of(owner) else { continue };
            self.read_members_named(definition, name);
            for &member in self.symbols.members_named(definition, name) {
                if !self.is_unnamed(member) && !self.is_library_secret(scope, member) {
                    found.push(Found { member, owner });
                }
            }
        }
        found
    }

    /// The types whose members a value of `ty` has, each before those that it derives from.
    pub(super) fn member_sources(&self, ty: Type) -> Vec<Type> {
        let symbols = &self.symbols;
        let mut sources: Vec<_> = symbols.ancestry(ty).filter(|&class| class != Type::OBJECT).collect();
        if symbols.is_interface(ty) || symbols.is_parameter(ty) {
            // An interface extends more interfaces than any of those does.
            let mut interfaces = symbols.interfaces_of(ty);
            interfaces
                .sort_by_key(|&ty| Reverse(symbols.definition_of(ty).map(|id| symbols[id].interfaces.len())));
            sources.extend(interfaces);
        }
        if ty != Type::VOID && ty != Type::ERROR {
            sources.push(Type::OBJECT);
        }
        sources
    }

    /// Whether no name leads to a member, as with an override or an operator.
    fn is_unnamed(&self, member: Member) -> bool {
        match member {
            Member::Method(id) => {
                self.symbols[id].slot.is_some_and(|slot| slot != id)
                    || self.symbols[id].kind == MethodKind::Operator
            }
            Member::Property(id) => self.symbols[id].is_override,
            Member::Field(_) | Member::Type(_) => false,
        }
    }

    /// The accessible extension methods of that name, in the groups that are tried in turn: for each
    /// namespace from the innermost, its own and then those of its `using` directives.
    pub fn extension_methods(&mut self, scope: &Scope, name: &str) -> Vec<Vec<MethodId>> {
        self.read_extensions_named(scope, name);
        let mut groups = Vec::new();
        for level in self.levels_around(scope) {
            groups.push(self.extensions_in(scope, &level.namespace, name).collect());
            let mut imported: Vec<_> = level
                .imports
                .namespaces
                .iter()
                .flat_map(|namespace| self.extensions_in(scope, namespace, name))
                .collect();
            for class in level.imports.types.iter().filter_map(|&ty| self.symbols.definition_of(ty)) {
                let namespace = &self.symbols[class].namespace;
                if !level.imports.namespaces.contains(namespace) {
                    let all = self.extensions_in(scope, namespace, name);
                    imported.extend(all.filter(|&id| self.symbols[id].owner == class));
                }
            }
            groups.push(imported);
        }
        groups.retain(|group: &Vec<_>| !group.is_empty());
        groups
    }

    pub(super) fn extensions_in(
        &self,
        scope: &Scope,
        namespace: &Name,
        name: &str,
    ) -> impl Iterator<Item = MethodId> {
        self.namespaces[namespace].extension_methods.get(name).into_iter().flatten().copied().filter(|&id| {
            let method = &self.symbols[id];
            self.is_visible(scope, method.owner)
                && self.is_accessible(scope, method.owner, method.access, None)
        })
    }
}
