//! Namespaces, `using` directives, and the places from which names are looked up.

use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Container, Declarations, absent};
use crate::check::model::{Access, DefinitionId, MethodId, Name, Type, TypeList};
use crate::syntax::tree;

/// What every file uses without saying so.
const IMPLICIT_USINGS: [&str; 5] =
    ["System", "System.Collections.Generic", "System.Linq", "System.Threading", "System.Threading.Tasks"];

/// Where a name is written.
#[derive(Clone)]
pub struct Scope {
    pub owner: Option<DefinitionId>,
    /// Those of the method or local function.
    pub type_parameters: TypeList,
    pub is_library: bool,
    pub(super) level: LevelId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LevelId(u32);
entity_impl!(LevelId);

/// A file or one `namespace` in it. `namespace A.B` makes two levels.
pub(super) struct Level<'a> {
    pub namespace: Name,
    pub outer: Option<LevelId>,
    pub is_library: bool,
    pub directives: &'a [tree::Using<'a>],
    pub imports: Imports<'a>,
}

/// What the `using` directives of one level bring in.
#[derive(Default)]
pub(super) struct Imports<'a> {
    pub namespaces: Vec<Name>,
    /// Those of them that give way to the others: see [`Host::namespace`](super::Host::namespace).
    pub outranked: Vec<Name>,
    /// By `using static`.
    pub types: Vec<Type>,
    pub aliases: FxHashMap<&'a str, Container>,
}

/// What all files together declare in one namespace.
#[derive(Default)]
pub(super) struct Namespace<'a> {
    pub types: FxHashMap<&'a str, SmallVec<[DefinitionId; 1]>>,
    /// From a simple name to the dotted one.
    pub children: FxHashMap<&'a str, Name>,
    pub extension_methods: FxHashMap<Name, Vec<MethodId>>,
    /// The library never sees a program's namespaces, and a program never sees the library's `Mini`.
    pub is_for_library: bool,
    pub is_for_program: bool,
}

impl<'a> Declarations<'a> {
    /// Innermost first.
    pub(super) fn levels_around(&self, scope: &Scope) -> impl Iterator<Item = &Level<'a>> + use<'_, 'a> {
        let outwards = |level: &&Level| level.outer.map(|outer| &self.levels[outer]);
        std::iter::successors(Some(&self.levels[scope.level]), outwards)
    }

    /// `innermost`, then the types that it is nested in.
    pub(super) fn types_around(&self, innermost: Option<DefinitionId>) -> impl Iterator<Item = DefinitionId> {
        std::iter::successors(innermost, |&id| self.symbols[id].outer)
    }

    /// The types of any arity called `name` in a namespace. The program's come before the library's.
    pub(super) fn types_in(&self, scope: &Scope, namespace: &str, name: &str) -> SmallVec<[DefinitionId; 2]> {
        let all = self.namespaces[namespace].types.get(name).into_iter().flatten().copied();
        let mut visible: SmallVec<[_; 2]> = all.filter(|&id| self.is_visible(scope, id)).collect();
        visible.sort_by_key(|&id| self.symbols[id].is_library);
        visible
    }

    /// Whether an outermost type exists at all, as far as `scope` is concerned.
    pub(super) fn is_visible(&self, scope: &Scope, id: DefinitionId) -> bool {
        let definition = &self.symbols[id];
        definition.is_library == scope.is_library
            || definition.is_library && definition.access == Access::Public
    }

    pub(super) fn namespace_in(&self, scope: &Scope, namespace: &str, name: &str) -> Option<Name> {
        let dotted = self.namespaces[namespace].children.get(name)?;
        let child = &self.namespaces[dotted];
        (if scope.is_library { child.is_for_library } else { child.is_for_program }).then(|| dotted.clone())
    }

    /// The namespaces whose types go by their simple names in `scope`.
    pub(super) fn imported_namespaces(&self, scope: &Scope) -> impl Iterator<Item = &Name> {
        self.levels_around(scope).flat_map(|level| level.imports.namespaces.iter().chain([&level.namespace]))
    }

    pub(super) fn is_imported(&self, scope: &Scope, namespace: &str) -> bool {
        self.imported_namespaces(scope).any(|name| **name == *namespace)
    }

    /// The types named by `using static`.
    pub fn static_imports(&self, scope: &Scope) -> Vec<Type> {
        self.levels_around(scope).flat_map(|level| level.imports.types.iter().copied()).collect()
    }

    /// Those of the levels around it must be resolved first. The directives of one level do not see each other.
    pub(super) fn resolve_usings(&mut self, level: LevelId) {
        let Level { outer, is_library, directives, .. } = self.levels[level];
        let scope = Scope { owner: None, type_parameters: TypeList::default(), is_library, level };
        let mut imports = Imports::default();
        let mut directives: Vec<_> = directives.iter().filter(|using| !using.is_global).collect();
        if outer.is_none() {
            let of_program = self.units.iter().flat_map(|unit| unit.root.usings);
            directives.extend(of_program.filter(|using| using.is_global && !is_library));
        }
        directives.into_iter().for_each(|using| self.import(&scope, using, &mut imports));
        if outer.is_none() {
            self.add_implicit_usings(is_library, &mut imports);
        }
        self.levels[level].imports = imports;
    }

    /// They go before the written ones.
    fn add_implicit_usings(&self, is_library: bool, imports: &mut Imports) {
        let all = IMPLICIT_USINGS.into_iter().chain(is_library.then_some("Mini"));
        let existing = all.filter_map(|name| Some(self.namespaces.get_key_value(name)?.0.clone()));
        let unwritten: Vec<_> = existing.filter(|name| !imports.namespaces.contains(name)).collect();
        if imports.namespaces.iter().any(|name| **name == *self.host.namespace) {
            imports.outranked = unwritten.clone();
        }
        imports.namespaces.splice(0..0, unwritten);
    }

    fn import(&mut self, scope: &Scope, using: &tree::Using<'a>, imports: &mut Imports<'a>) {
        use tree::UsingKind::{Alias, Namespace, Static};
        let span = using.target.span;
        let text = self.sources.text(span);
        if matches!(using.kind, Namespace)
            && !self.namespaces.contains_key(text)
            && absent::is_namespace(text)
        {
            return;
        }
        match (self.resolve_container(scope, &using.target), using.kind) {
            (target, Alias(alias)) => {
                if imports.aliases.insert(alias.text, target).is_some() {
                    self.error(
                        alias.span,
                        format!("the alias `{}` is declared twice", alias.text),
                        "remove one",
                    );
                }
            }
            (Container::Type(Type::ERROR), _) => {}
            (Container::Namespace(name), kind) => {
                if matches!(kind, Static) {
                    self.error(span, format!("`{text}` is a namespace, not a type"), "remove `static`");
                }
                add_once(&mut imports.namespaces, name);
            }
            (Container::Type(ty), kind) => {
                if matches!(kind, Namespace) {
                    self.error(
                        span,
                        format!("`{text}` is a type, not a namespace"),
                        format!("write `using static {text};`"),
                    );
                }
                add_once(&mut imports.types, ty);
            }
        }
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
