//! Declarations: from syntax trees to the symbols of every type and member, and the lookup of their names.
//!
//! C# lets a name be used before it is declared, so this takes several passes over the whole program.
//! `declare_queued` lists them. Bodies and initialisers are only put aside here, for `bind` to check.

mod absent;
mod access;
mod attributes;
mod bases;
mod collect;
mod constraints;
mod containment;
mod duplicates;
mod entry;
mod errors;
mod events;
mod fields;
mod interfaces;
mod library;
mod lookup;
mod members;
mod methods;
mod modifiers;
mod notation;
mod operators;
mod overrides;
mod parameters;
mod partial;
mod primary;
mod properties;
mod records;
mod resolve;
mod scope;
mod suggest;
#[cfg(test)]
mod tests;
mod unknown;
mod variance;

use bumpalo::Bump;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{DefinitionId, FieldId, Member, MethodId, Name, Symbols, Type, TypeParameterId};
use crate::syntax::{Diagnostic, Sources, Span, tree};
pub use collect::members_of;
pub use events::event_accessor;
pub use fields::blank_field;
pub use methods::blank_method;
pub use operators::operator_name;
pub use parameters::mode;
pub use records::CLONE;
pub use resolve::predefined;
pub use scope::Scope;
use scope::{Level, LevelId, Namespace};

pub struct Declarations<'a> {
    pub symbols: Symbols,
    pub diagnostics: Vec<Diagnostic>,
    pub entry: Option<MethodId>,
    host: Host,
    pub sources: &'a Sources,
    /// The program's files.
    units: &'a [tree::CompilationUnit<'a>],
    arena: &'a Bump,
    /// By dotted name.
    namespaces: FxHashMap<Name, Namespace<'a>>,
    levels: PrimaryMap<LevelId, Level<'a>>,
    written: SecondaryMap<DefinitionId, Written<'a>>,
    /// The types whose members are yet to be declared.
    queue: Vec<DefinitionId>,
    /// Members of the library that were read later than their type, and are yet to be declared.
    queued_members: Vec<(Scope, &'a [tree::Member<'a>])>,
    /// The types whose overrides and interfaces are yet to be linked, or to be linked again.
    unlinked: Vec<DefinitionId>,
    reading: library::Reading<'a>,
    code: SecondaryMap<MethodId, Option<(Scope, Code<'a>)>>,
    initializers: FxHashMap<FieldId, (Scope, &'a tree::Expression<'a>)>,
    default_values: FxHashMap<Span, (Scope, &'a tree::Expression<'a>)>,
    quoted_parameters: FxHashMap<Span, String>,
    /// By the span of its name, each method that is called only where one of these symbols is defined for `#if`.
    conditions: FxHashMap<Span, Vec<String>>,
    /// By the names of their members.
    anonymous_types: FxHashMap<Vec<&'a str>, DefinitionId>,
    /// From a constructor to the one that its `: this(..)` calls.
    chained: FxHashMap<MethodId, MethodId>,
    /// What may have been declared by the parts of the program that did not parse.
    lost_names: FxHashSet<&'a str>,
    /// The messages that are given only once in a file.
    file_wide: FxHashSet<String>,
    /// The type parameters that lost a constraint to an error.
    unknown_bounds: Vec<TypeParameterId>,
    /// While constraints are still being declared, the generic types that wait to be checked against them.
    postponed: Option<Vec<(Type, Span)>>,
}

/// A part of the library for which programs are written as plug-ins, as scripts are for a game engine.
#[derive(Clone, Copy)]
pub struct Host {
    /// Its own compiler imports nothing unasked. So beside a `using` of this namespace, a type that a written
    /// `using` brings in wins over one that is always imported.
    pub namespace: &'static str,
    /// Where a program starts that has no `Main`. `None` if it is not one for this host.
    pub entry: fn(&mut Declarations) -> Option<MethodId>,
}

/// What the source says of one type, beyond its symbol.
#[derive(Clone, Default)]
struct Written<'a> {
    /// One declaration and the scope inside it, or several for a `partial` type.
    parts: Vec<(Scope, &'a tree::TypeDeclaration<'a>)>,
    /// For an outermost type of the library, the members that each of its `parts` is without.
    unread: Vec<library::Unread<'a>>,
    bases: bases::Progress,
    has_declared_members: bool,
    static_constructor: Option<(Scope, tree::Body<'a>)>,
    primary: Option<MethodId>,
    /// For a delegate type, the method that calls each delegate of a list.
    multicast: Option<MethodId>,
    /// The methods and accessors marked `override`.
    overriding: Vec<MethodId>,
    /// The methods and accessors that name an interface, each with that interface.
    explicit: Vec<(Type, MethodId)>,
    /// An error hides some of its members, so that nothing can be said to be missing from it.
    is_incomplete: bool,
    /// Some members did not parse. That hides only the names among `lost_names`.
    has_lost_members: bool,
}

impl Written<'_> {
    fn lacks_members(&self) -> bool {
        self.is_incomplete || self.has_lost_members
    }
}

/// What a method runs.
#[derive(Clone, Copy)]
pub enum Code<'a> {
    Written(tree::Body<'a>),
    TopLevel(&'a [tree::Statement<'a>]),
    /// A default constructor has neither part.
    Constructor {
        initializer: Option<tree::ConstructorInitializer<'a>>,
        body: Option<tree::Body<'a>>,
        /// The one after the type's name, whose parameters the initialisers of its fields can see.
        is_primary: bool,
    },
    Finalizer(tree::Body<'a>),
    AutomaticGetter(FieldId),
    AutomaticSetter(FieldId),
    /// The `add` or `remove` of an event that has none written: `handlers += value` or `handlers -= value`.
    AutomaticEvent(FieldId, tree::BinaryOperator),
    /// With the body of the static constructor.
    StaticInitializer(Option<tree::Body<'a>>),
    Multicast,
    Record(RecordMember),
}

/// The methods that a record gets unasked.
#[derive(Clone, Copy)]
pub enum RecordMember {
    /// `Equals(R)`
    Equals,
    EqualsObject,
    /// The override of the base record's `Equals(Base)`.
    EqualsBase,
    /// `==`, or else `!=`.
    Operator {
        is_equal: bool,
    },
    GetHashCode,
    PrintMembers,
    ToString,
    Deconstruct,
    CopyConstructor,
    Clone,
}

/// What may stand before a `.` without being a value.
#[derive(Clone)]
pub enum Container {
    Type(Type),
    /// A dotted name.
    Namespace(Name),
}

/// A member, and the type that declares it, with its arguments.
#[derive(Clone, Copy)]
pub struct Found {
    pub member: Member,
    pub owner: Type,
}

/// Declares the program's types and members, and those of the library that they need.
pub fn declare<'a>(
    sources: &'a Sources,
    units: &'a [tree::CompilationUnit<'a>],
    host: Host,
) -> Declarations<'a> {
    let mut all = Declarations {
        symbols: Symbols::new(),
        diagnostics: Vec::new(),
        entry: None,
        host,
        sources,
        units,
        arena: units[0].arena,
        namespaces: FxHashMap::default(),
        levels: PrimaryMap::new(),
        written: SecondaryMap::new(),
        queue: Vec::new(),
        queued_members: Vec::new(),
        unlinked: Vec::new(),
        reading: library::Reading::default(),
        code: SecondaryMap::new(),
        initializers: FxHashMap::default(),
        default_values: FxHashMap::default(),
        quoted_parameters: FxHashMap::default(),
        conditions: FxHashMap::default(),
        anonymous_types: FxHashMap::default(),
        chained: FxHashMap::default(),
        lost_names: units.iter().flat_map(|unit| unit.lost_names).copied().collect(),
        file_wide: FxHashSet::default(),
        unknown_bounds: Vec::new(),
        postponed: Some(Vec::new()),
    };
    let scopes = all.collect_program();
    let levels = all.levels.keys();
    all.read_built_in_types();
    levels.for_each(|level| all.resolve_usings(level));
    all.declare_queued();
    all.entry = all.find_entry(&scopes);
    all
}

impl<'a> Declarations<'a> {
    /// Does work that queues types or members, and then declares them, unless the passes are already under way.
    fn declaring(&mut self, work: impl FnOnce(&mut Self)) {
        let is_under_way = self.postponed.is_some();
        self.postponed.get_or_insert_default();
        work(self);
        if !is_under_way {
            self.declare_queued();
        }
    }

    /// Takes what is queued through all the passes.
    fn declare_queued(&mut self) {
        self.postponed.get_or_insert_default();
        self.declare_signatures();
        while !self.unlinked.is_empty() {
            let mut types = std::mem::take(&mut self.unlinked);
            types.sort_unstable();
            types.dedup();
            self.check_containment(&types);

            // A type builds on the virtual methods and interface maps of its base class.
            types.sort_by_cached_key(|&id| self.symbols.ancestry(self.symbols.own_type(id)).count());
            for id in types {
                self.link_overrides(id);
                self.map_interfaces(id);
                self.check_variance(id);
            }
            self.declare_signatures();
        }
        for (ty, span) in self.postponed.take().unwrap_or_default() {
            self.check_arguments(ty, span);
        }
    }

    /// Empties the queues. A signature may name, and so queue, more of the library.
    fn declare_signatures(&mut self) {
        while !self.queue.is_empty() || !self.queued_members.is_empty() {
            let types = std::mem::take(&mut self.queue);
            let members = std::mem::take(&mut self.queued_members);
            types.iter().for_each(|&id| self.resolve_bases(id));
            self.inherit_interfaces(&types);
            types.iter().for_each(|&id| self.read_obligations(id));
            types.iter().for_each(|&id| self.declare_members(id));
            members.iter().for_each(|(scope, members)| self.declare_later_members(scope, members));
            self.unlinked.extend(types);
        }
    }

    /// Text that the checker has put together, and that lives as long as the source's.
    pub fn keep_text(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    /// Each declaration of a type, with the scope inside it.
    pub fn parts_of(&self, id: DefinitionId) -> &[(Scope, &'a tree::TypeDeclaration<'a>)] {
        &self.written[id].parts
    }

    /// `None` for a method that is abstract or extern, or whose missing body has been reported.
    pub fn code(&self, method: MethodId) -> Option<(Scope, Code<'a>)> {
        self.code[method].clone()
    }

    /// The value written for a field, a constant, an automatic property or an enum's member.
    pub fn initializer(&self, field: FieldId) -> Option<(Scope, &'a tree::Expression<'a>)> {
        self.initializers.get(&field).cloned()
    }

    /// The default of the optional parameter that has this span.
    pub fn default_value(&self, parameter: Span) -> Option<(Scope, &'a tree::Expression<'a>)> {
        self.default_values.get(&parameter).cloned()
    }
}
