//! "Did you mean": the names that can be seen from a place, and the one nearest to what was written.

use super::{Declarations, Scope, absent};
use crate::check::model::{Access, Member, MethodId, Type};

const TYPE_KEYWORDS: &str =
    "bool char sbyte byte short ushort int uint long ulong float double string object void";
pub(super) const VALUE_KEYWORDS: [&str; 4] = ["true", "false", "null", "this"];

/// A hint that names the candidate that `name` most likely stands for.
pub(super) fn did_you_mean(name: &str, candidates: &[&str]) -> Option<String> {
    let (lower, length) = (name.to_lowercase(), name.chars().count());
    let tolerance = (length / 3).min(3);
    let near = candidates
        .iter()
        .filter(|&&other| other != name && other.chars().count().abs_diff(length) <= tolerance);
    // Of two that are as near, one that starts in the same case is more likely the same kind of thing.
    let is_upper = |name: &str| name.starts_with(char::is_uppercase);
    let rank = |other: &str| {
        (strsim::osa_distance(&lower, &other.to_lowercase()), is_upper(other) != is_upper(name))
    };
    let nearest =
        near.map(|&other| (rank(other), other)).min().filter(|&((distance, _), _)| distance <= tolerance);
    let synonym = absent::synonyms(name).find(|other| *other != name && candidates.contains(other));
    Some(format!("did you mean `{}`?", synonym.or(nearest.map(|(_, other)| other))?))
}

impl Declarations<'_> {
    /// The members of `ty`, without constructors, indexers and operators.
    pub(super) fn member_names(&self, scope: &Scope, ty: Type) -> Vec<&str> {
        let definitions = self.member_sources(ty).into_iter().filter_map(|ty| self.symbols.definition_of(ty));
        (definitions.flat_map(|id| &self.symbols[id].members))
            .filter(|(name, _)| !name.contains(['.', '[']) && !name.starts_with("op_"))
            .filter(|(_, members)| members.iter().any(|&member| !self.is_library_secret(scope, member)))
            .map(|(name, _)| &**name)
            .collect()
    }

    /// The extension methods in scope whose `this` is of the same class or interface as `ty`.
    pub(super) fn extension_names(&self, scope: &Scope, ty: Type) -> Vec<&str> {
        let supertypes = self.symbols.ancestry(ty).chain(self.symbols.interfaces_of(ty));
        let definitions: Vec<_> = supertypes.map(|ty| self.symbols.definition_of(ty)).collect();
        let fits = |id: MethodId| {
            definitions.contains(&self.symbols.definition_of(self.symbols[id].parameters[0].ty))
        };
        let namespaces = self.imported_namespaces(scope);
        namespaces
            .flat_map(|namespace| {
                let names = self.namespaces[namespace].extension_methods.keys().map(|name| &**name);
                names.filter(|name| self.extensions_in(scope, namespace, name).any(fits))
            })
            .collect()
    }

    /// The types and namespaces that go by a simple name in `scope`.
    pub(super) fn type_names(&self, scope: &Scope) -> Vec<&str> {
        let nested = self.symbols.definitions.values().filter(|definition| {
            definition.outer.is_some_and(|outer| self.types_around(scope.owner).any(|id| id == outer))
        });
        (self.imported_namespaces(scope).flat_map(|namespace| self.names_in(scope, namespace)))
            .chain(nested.map(|definition| &*definition.name))
            .chain(TYPE_KEYWORDS.split(' '))
            .collect()
    }

    pub(super) fn names_in(&self, scope: &Scope, namespace: &str) -> Vec<&str> {
        let all = &self.namespaces[namespace];
        let types = all.types.keys().filter(|name| !self.types_in(scope, namespace, name).is_empty());
        let children = all.children.keys().filter(|name| self.namespace_in(scope, namespace, name).is_some());
        types.chain(children).copied().collect()
    }

    /// A hint for a name that lacks its type, as `Red` does for `Color.Red` and `Sqrt` for `Math.Sqrt`.
    pub(super) fn did_you_mean_qualified(&self, scope: &Scope, name: &str, is_type: bool) -> Option<String> {
        let is_shared = |&member: &Member| match member {
            Member::Type(id) => self.symbols[id].access != Access::Private,
            _ if is_type || self.is_library_secret(scope, member) => false,
            Member::Field(id) => self.symbols[id].is_static,
            Member::Method(id) => self.symbols[id].is_static,
            Member::Property(id) => self.symbols[id].is_static,
        };
        let owners = self.symbols.definitions.keys().filter(|&id| {
            let is_plain_library_class = self.symbols[id].is_static
                && self.is_visible(scope, id)
                && self.is_imported(scope, &self.symbols[id].namespace);
            (!self.symbols[id].is_library || is_plain_library_class)
                && self.symbols.members_named(id, name).iter().any(is_shared)
        });
        let owner = owners.min_by_key(|&id| (self.symbols[id].is_library, self.symbols[id].span))?;
        Some(format!("did you mean `{}.{name}`?", self.symbols.display(self.symbols.own_type(owner))))
    }
}
