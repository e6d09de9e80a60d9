//! Reads the library piece by piece, as code comes to name it, so that a program pays for what it uses.
//!
//! - A type is read when its name is looked up in its namespace. It comes with its bases, fields, constructors and operators.
//! - Any other member is read when its name is looked up in that type.
//! - A virtual call reaches methods that no lookup has led to. So once any virtual member is declared, its
//!   name is *dispatched*: every type of the library, read now or later, gets its members of that name.
//!
//! Reading parses a piece and queues it for the passes of [`declare`](super::declare).

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collect::members_of;
use super::{Declarations, Scope};
use crate::check::model::{
    Definition, DefinitionId, DefinitionKind, KnownMethod, KnownType, LibraryName, MethodRef, Name, Notation,
    Type,
};
use crate::library::INDEX;
use crate::library::index::{ALWAYS, Layout, MemberEntry, TypeEntry};
use crate::syntax::{SourceFile, parse_pieces};

/// Lowering finds the methods of these by the name of the virtual method that they stand in for.
const STAND_INS: [KnownType; 4] =
    [KnownType::StructMembers, KnownType::EnumMembers, KnownType::DelegateMembers, KnownType::ArrayMembers];

/// How much of the library has been read.
#[derive(Default)]
pub(super) struct Reading<'a> {
    /// By a file's `using` directives, as text, and its namespace. Most files have the same few.
    scopes: FxHashMap<(&'a str, &'static str), Scope>,
    names: FxHashSet<LibraryName>,
    types: Vec<DefinitionId>,
    dispatched: FxHashSet<Name>,
    is_finished: bool,
}

/// What is left to read of one declaration of a type.
#[derive(Clone)]
pub(super) struct Unread<'a> {
    file: &'a SourceFile,
    scope: Scope,
    layout: Layout,
}

fn full_name(entry: &TypeEntry) -> LibraryName {
    LibraryName { namespace: entry.namespace, name: entry.name, arity: entry.arity }
}

fn is_in(entry: &TypeEntry, namespaces: &[Name]) -> bool {
    namespaces.iter().any(|namespace| **namespace == *entry.namespace)
}

/// Removes the members whose names are wanted, and gives their ranges in source order.
fn take_members(members: &mut Vec<MemberEntry>, is_wanted: impl Fn(&str) -> bool) -> Vec<Range<u32>> {
    let wanted = members.iter().filter(|member| is_wanted(member.name));
    let mut ranges: Vec<_> = wanted.map(|member| member.range.clone()).collect();
    if !ranges.is_empty() {
        ranges.dedup();
        members.retain(|member| ranges.binary_search_by_key(&member.range.start, |it| it.start).is_err());
    }
    ranges
}

impl<'a> Declarations<'a> {
    /// Reads a type that the compiler knows. `None` for a `Func` or an `Action` that is too wide.
    pub fn known_type(&mut self, known: KnownType) -> Option<Type> {
        self.read_type(known.full_name());
        Some(self.symbols.own_type(self.symbols.known_type(known)?))
    }

    /// Reads a method that the compiler knows, and gives its first overload.
    pub fn known_method(&mut self, known: KnownMethod) -> MethodRef {
        self.library_method(known.owner().full_name(), known.name())
    }

    /// Reads a type that the library must have.
    pub fn library_type(&mut self, name: LibraryName) -> Type {
        self.read_type(name);
        self.symbols.own_type(self.symbols.library[&name])
    }

    /// Reads a method that the library must have, and gives its first overload.
    pub fn library_method(&mut self, class: LibraryName, name: &str) -> MethodRef {
        let owner = self.library_type(class);
        let definition = self.symbols.library[&class];
        self.read_members_named(definition, name);
        let first = self.symbols.methods_named(definition, name).next();
        MethodRef::new(first.unwrap_or_else(|| panic!("the library lacks {}.{name}", class.name)), owner)
    }

    /// Reads all that is left.
    pub fn open_library(&mut self) {
        if !std::mem::replace(&mut self.reading.is_finished, true) {
            self.declaring(|this| {
                INDEX.types.iter().for_each(|entry| this.read_type(full_name(entry)));
                this.reading.types.clone().into_iter().for_each(|id| this.read_members(id, |_| true));
            });
        }
    }

    /// Any code can have a value of these without naming them.
    pub(super) fn read_built_in_types(&mut self) {
        let mut built_in: Vec<_> = self.symbols.library.iter().map(|(&name, &id)| (id, name)).collect();
        built_in.sort_by_key(|&(id, _)| id);
        built_in.into_iter().for_each(|(_, name)| self.read_type(name));
        // Lowering lists an array type's interfaces once, perhaps before any code has named them.
        KnownType::OF_ARRAYS.iter().for_each(|interface| self.read_type(interface.full_name()));
    }

    /// Reads the outermost types that a name may mean in these namespaces.
    pub(super) fn read_types_named(&mut self, namespaces: &[Name], name: &str, arity: usize) {
        for entry in INDEX.named(name).iter().filter(|entry| entry.arity == arity && is_in(entry, namespaces))
        {
            self.read_type(full_name(entry));
        }
    }

    pub(super) fn read_members_named(&mut self, owner: DefinitionId, name: &str) {
        self.read_members(owner, |other| other == name);
    }

    /// A call of an extension method names no class, so this looks in all that have one and are in scope.
    pub(super) fn read_extensions_named(&mut self, scope: &Scope, name: &str) {
        let namespaces = Vec::from_iter(self.imported_namespaces(scope).cloned());
        for entry in INDEX.types.iter().filter(|entry| entry.has_extensions && is_in(entry, &namespaces)) {
            self.read_type(full_name(entry));
            self.read_members_named(self.symbols.library[&full_name(entry)], name);
        }
        for class in self.static_imports(scope) {
            if let Some(id) = self.symbols.definition_of(class) {
                self.read_members_named(id, name);
            }
        }
    }

    /// Notes that a virtual call may go to any member of this name.
    pub(super) fn dispatch(&mut self, name: Name) {
        if !self.reading.dispatched.insert(name.clone()) {
            return;
        }
        self.declaring(|this| {
            for id in this.reading.types.clone() {
                this.read_members_named(id, &name);
                // Even a type without such a member may inherit one that an interface of its own now needs.
                this.unlinked.push(id);
            }
            STAND_INS.iter().for_each(|class| this.read_type(class.full_name()));
        });
    }

    /// A type that is declared whole, as the program's are, is checked against all that it must implement.
    pub(super) fn read_obligations(&mut self, id: DefinitionId) {
        if !self.written[id].unread.is_empty() {
            return;
        }
        for interface in self.symbols[id].interfaces.clone() {
            self.read_all_members(interface);
        }
        let mut base = self.symbols[id].base.filter(|_| self.symbols[id].kind == DefinitionKind::Class);
        while let Some(class) = base.and_then(|ty| self.symbols.definition_of(ty))
            && self.symbols[class].is_abstract
        {
            self.read_members(class, |_| true);
            self.resolve_bases(class);
            base = self.symbols[class].base;
        }
    }

    pub(super) fn read_all_members(&mut self, ty: Type) {
        if let Some(id) = self.symbols.definition_of(ty) {
            self.read_members(id, |_| true);
        }
    }

    fn read_type(&mut self, name: LibraryName) {
        if !self.reading.names.insert(name) {
            return;
        }
        self.declaring(|this| {
            for entry in INDEX.named(name.name).iter().filter(|entry| full_name(entry) == name) {
                this.read_declaration(entry);
            }
        });
    }

    fn read_declaration(&mut self, entry: &TypeEntry) {
        let file = &self.sources.files()[entry.file];
        let mut layout = entry.layout();
        let is_wanted = |name: &str| name == ALWAYS || self.reading.dispatched.contains(name);
        let surroundings =
            (&file.text()[layout.usings.start as usize..layout.usings.end as usize], entry.namespace);
        let known_scope = self.reading.scopes.get(&surroundings).cloned();
        let mut pieces = Vec::from_iter(known_scope.is_none().then(|| layout.usings.clone()));
        pieces.push(layout.head.clone());
        pieces.extend(take_members(&mut layout.members, is_wanted));
        pieces.push(layout.closing_brace.clone());
        let root = parse_pieces(self.arena, file, &pieces).root;

        // A built-in type has its definition already, and so has a further part of a `partial` one.
        let new_definition = || self.symbols.definitions.push(Definition::default());
        let id = *self.symbols.library.entry(full_name(entry)).or_insert_with(new_definition);
        if self.written[id].parts.is_empty() {
            self.reading.types.push(id);
        }
        let around = known_scope.unwrap_or_else(|| self.library_scope(entry.namespace, root.usings));
        self.reading.scopes.insert(surroundings, around.clone());
        let scope = self.collect_type(&around, id, &root.types[0]);
        self.symbols[id].notation = Notation::of(full_name(entry));
        self.written[id].unread.push(Unread { file, scope, layout });
    }

    fn read_members(&mut self, owner: DefinitionId, is_wanted: impl Fn(&str) -> bool) {
        let mut read = Vec::new();
        for Unread { file, scope, layout } in &mut self.written[owner].unread {
            let members = take_members(&mut layout.members, &is_wanted);
            if members.is_empty() {
                continue;
            }
            // Members parse only inside a type, so they get the least of theirs: `class List { .. }`.
            let opening_brace = layout.head.end - 1..layout.head.end;
            let mut pieces = vec![layout.keyword_and_name.clone(), opening_brace];
            pieces.extend(members);
            pieces.push(layout.closing_brace.clone());
            read.push((scope.clone(), &parse_pieces(self.arena, file, &pieces).root.types[0]));
        }
        if read.is_empty() {
            return;
        }
        self.declaring(|this| {
            for (scope, declaration) in read {
                this.collect_nested(&scope, declaration);
                this.queued_members.push((scope, members_of(declaration)));
            }
        });
    }
}
