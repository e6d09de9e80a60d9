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
mod fields;
mod interfaces;
mod library;
mod lookup;
mod members;
mod methods;
mod modifiers;
mod operators;
mod overrides;
mod parameters;
mod properties;
mod resolve;
mod scope;
mod suggest;
#[cfg(test)]
mod tests;
mod unknown;

use bumpalo::Bump;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{DefinitionId, FieldId, Member, MethodId, Name, Symbols, Type, TypeParameterId};
use crate::syntax::{Diagnostic, Sources, Span, parse_body, tree};
pub use operators::operator_name;
pub use parameters::mode;
pub use resolve::predefined;
pub use scope::Scope;
use scope::{Level, LevelId, Namespace};

pub struct Declarations<'a> {
    pub symbols: Symbols,
    pub diagnostics: Vec<Diagnostic>,
    pub entry: Option<MethodId>,
    sources: &'a Sources,
    arena: &'a Bump,
    /// By dotted name.
    namespaces: FxHashMap<Name, Namespace<'a>>,
    levels: PrimaryMap<LevelId, Level<'a>>,
    written: SecondaryMap<DefinitionId, Written<'a>>,
    /// The types whose members are yet to be declared.
    queue: Vec<DefinitionId>,
    /// Whether the library's extension methods have been declared.
    has_extensions: bool,
    code: SecondaryMap<MethodId, Option<(Scope, Code<'a>)>>,
    initializers: FxHashMap<FieldId, (Scope, &'a tree::Expression<'a>)>,
    default_values: FxHashMap<Span, (Scope, &'a tree::Expression<'a>)>,
    /// From a constructor to the one that its `: this(..)` calls.
    chained: FxHashMap<MethodId, MethodId>,
    /// The namespaces of .NET that the program imports and Mini lacks. That is no error until it uses one.
    absent_usings: Vec<&'a str>,
    /// The messages that are given only once in a file.
    file_wide: FxHashSet<String>,
    /// The type parameters that lost a constraint to an error.
    unknown_bounds: Vec<TypeParameterId>,
    /// While constraints are still being declared, the generic types that wait to be checked against them.
    postponed: Option<Vec<(Type, Span)>>,
}

/// What the source says of one type, beyond its symbol.
#[derive(Clone, Default)]
struct Written<'a> {
    /// One declaration and the scope inside it, or several for a `partial` class of the library.
    parts: Vec<(Scope, &'a tree::TypeDeclaration<'a>)>,
    /// A type of the library that nothing has named yet. Its `parts` have no members.
    is_closed: bool,
    bases: bases::Progress,
    /// The methods and accessors marked `override`.
    overriding: Vec<MethodId>,
    /// The methods and accessors that name an interface, each with that interface.
    explicit: Vec<(Type, MethodId)>,
    /// An error hides some of its members, so that nothing can be said to be missing from it.
    is_incomplete: bool,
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
    },
    AutomaticGetter(FieldId),
    AutomaticSetter(FieldId),
    StaticInitializer,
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
pub fn declare<'a>(sources: &'a Sources, units: &'a [tree::CompilationUnit<'a>]) -> Declarations<'a> {
    let mut all = Declarations {
        symbols: Symbols::new(),
        diagnostics: Vec::new(),
        entry: None,
        sources,
        arena: units[0].arena,
        namespaces: FxHashMap::default(),
        levels: PrimaryMap::new(),
        written: SecondaryMap::new(),
        queue: Vec::new(),

        has_extensions: false,
        code: SecondaryMap::new(),
        initializers: FxHashMap::default(),
        default_values: FxHashMap::default(),
        chained: FxHashMap::default(),
        absent_usings: Vec::new(),
        file_wide: FxHashSet::default(),
        unknown_bounds: Vec::new(),
        postponed: Some(Vec::new()),
    };
    let program = all.collect_files(units);
    all.resolve_usings();

    all.open_essentials();
    all.declare_queued();
    if let Some((scope, unit)) = program {
        all.entry = all.find_entry(scope, unit);
    }
    all
}

impl<'a> Declarations<'a> {
    /// Takes the queued types through all the passes. Their signatures may name, and so queue, more types.
    fn declare_queued(&mut self) {
        self.postponed.get_or_insert_default();
        let mut types = Vec::new();
        while !self.queue.is_empty() {
            let batch = std::mem::take(&mut self.queue);
            batch.iter().for_each(|&id| self.resolve_bases(id));
            self.inherit_interfaces(&batch);
            batch.iter().for_each(|&id| self.declare_members(id));
            types.extend(batch);
        }
        self.check_containment(&types);

        // A type builds on the virtual methods and interface maps of its base class.
        types.sort_by_cached_key(|&id| self.symbols.ancestry(self.symbols.own_type(id)).count());
        for id in types {
            self.link_overrides(id);
            self.map_interfaces(id);
        }
        for (ty, span) in self.postponed.take().unwrap_or_default() {
            self.check_arguments(ty, span);
        }
    }

    /// `None` for a method that is abstract or extern, or whose missing body has been reported. A body in
    /// the library is parsed only now.
    pub fn code(&self, method: MethodId) -> Option<(Scope, Code<'a>)> {
        let (scope, code) = self.code[method].clone()?;
        let parse = |body| parse_body(self.arena, self.sources.file(self.symbols[method].span.file), body);
        let code = match code {
            Code::Written(body) if scope.is_library => Code::Written(parse(body)),
            Code::Constructor { initializer, body } if scope.is_library => {
                Code::Constructor { initializer, body: body.map(parse) }
            }
            code => code,
        };
        Some((scope, code))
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

/// Much of the library is declared at every start, so only debug builds, and with them the tests, search it for
/// the mistakes that take time to find.
fn is_trusted(is_library: bool) -> bool {
    is_library && !cfg!(debug_assertions)
}
