//! Everything that a program declares: types, their members and their type parameters.

use std::cell::RefCell;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::types::{BUILT_IN, Interner};
use super::{
    DefinitionId, FieldId, FunctionId, KnownMethod, LibraryName, MethodId, Name, Notation, PropertyId,
    Substitution, Type, TypeList, TypeParameterId,
};
use crate::syntax::Span;
pub use crate::syntax::tree::Variance;

pub struct Symbols {
    pub definitions: PrimaryMap<DefinitionId, Definition>,
    pub fields: PrimaryMap<FieldId, Field>,
    pub methods: PrimaryMap<MethodId, Method>,
    pub properties: PrimaryMap<PropertyId, Property>,
    pub type_parameters: PrimaryMap<TypeParameterId, TypeParameter>,
    /// Those of the library's outermost types that have been read.
    pub library: FxHashMap<LibraryName, DefinitionId>,
    pub(super) types: RefCell<Interner>,
}

/// Lets `symbols[handle]` find what a handle stands for.
macro_rules! table {
    ($handle:ident, $table:ident, $symbol:ident) => {
        impl Index<$handle> for Symbols {
            type Output = $symbol;
            fn index(&self, id: $handle) -> &$symbol {
                &self.$table[id]
            }
        }

        impl IndexMut<$handle> for Symbols {
            fn index_mut(&mut self, id: $handle) -> &mut $symbol {
                &mut self.$table[id]
            }
        }
    };
}

table!(DefinitionId, definitions, Definition);
table!(FieldId, fields, Field);
table!(MethodId, methods, Method);
table!(PropertyId, properties, Property);
table!(TypeParameterId, type_parameters, TypeParameter);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DefinitionKind {
    #[default]
    Class,
    Struct,
    Interface,
    Enum,
    Delegate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    Private,
    PrivateProtected,
    Protected,
    Internal,
    ProtectedInternal,
    Public,
}

/// A declared type. The types inside it are in terms of its own type parameters. One of the library has only
/// the members that have been read so far: see `declare::library`.
#[derive(Default)]
pub struct Definition {
    pub name: Name,
    /// Dotted; empty for the global namespace.
    pub namespace: Name,
    pub kind: DefinitionKind,
    pub outer: Option<DefinitionId>,
    pub span: Span,
    pub access: Access,
    pub is_library: bool,
    pub is_abstract: bool,
    /// True of structs, enums and delegates too.
    pub is_sealed: bool,
    pub is_static: bool,
    pub is_readonly: bool,
    pub is_record: bool,
    /// An enum marked `[Flags]`.
    pub is_flags: bool,
    pub has_finalizer: bool,
    /// Its statics are then initialised exactly at the type's first use, and not just before a static field's.
    pub has_static_constructor: bool,
    pub notation: Option<Notation>,
    pub allocates_for: Option<AllocatesFor>,
    /// Those of the types around it, then its own.
    pub type_parameters: TypeList,
    /// `None` for `object` and for interfaces.
    pub base: Option<Type>,
    /// Those that it lists and all that they extend, but not those of its base class.
    pub interfaces: Vec<Type>,
    /// An enum's integer type.
    pub underlying: Option<Type>,
    /// In source order, with constants, statics and the fields behind automatic properties.
    pub fields: Vec<FieldId>,
    /// In source order, with accessors and constructors.
    pub methods: Vec<MethodId>,
    pub members: FxHashMap<Name, SmallVec<[Member; 2]>>,
    /// Runs the initialisers of the static fields, and then the static constructor, if there is either.
    pub static_initializer: Option<MethodId>,
    /// For each inherited virtual method that this type overrides: its first declaration, to the override.
    pub overrides: FxHashMap<MethodId, MethodId>,
    /// For each method of `interfaces`: the interface as listed, and the method that implements it.
    /// An interface has only the bodies that it gives to the methods of those that it extends.
    pub implementations: FxHashMap<MethodId, SmallVec<[(Type, MethodRef); 1]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    Field(FieldId),
    Method(MethodId),
    Property(PropertyId),
    Type(DefinitionId),
}

pub struct TypeParameter {
    pub name: Name,
    /// Whether its argument is in [`Substitution::of_method`], and where in that list or the other.
    pub of_method: bool,
    pub position: usize,
    pub variance: Variance,
    pub constraints: Constraints,
}

#[derive(Clone, Default)]
pub struct Constraints {
    pub is_class: bool,
    pub is_struct: bool,
    pub has_new: bool,
    /// The class, interfaces and type parameters that the argument must convert to.
    pub bounds: Vec<Type>,
}

pub struct Field {
    /// The field behind an automatic property has the property's name.
    pub name: Name,
    pub owner: DefinitionId,
    pub ty: Type,
    pub span: Span,
    pub access: Access,
    /// True of constants too.
    pub is_static: bool,
    /// Constants and enum members take no storage: each use is folded.
    pub is_const: bool,
    pub is_readonly: bool,
    pub is_volatile: bool,
    pub is_thread_static: bool,
}

/// A property, an indexer or an event. The typed tree has only calls of their accessors.
pub struct Property {
    pub name: Name,
    pub owner: DefinitionId,
    pub ty: Type,
    pub span: Span,
    pub access: Access,
    pub is_static: bool,
    pub is_override: bool,
    /// An indexer's parameters.
    pub parameters: Rc<[Parameter]>,
    pub getter: Option<MethodId>,
    pub setter: Option<MethodId>,
    /// The field behind an automatic property.
    pub storage: Option<FieldId>,
    /// Its setter is written `init`.
    pub is_init_only: bool,
    pub event: Option<Event>,
}

/// An event `X` has no getter and no setter. Its accessors are the ordinary methods `add_X` and `remove_X`.
#[derive(Clone, Copy)]
pub struct Event {
    /// The delegate behind an event whose accessors are not written out.
    pub handlers: Option<FieldId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Ordinary,
    /// Named `.ctor`.
    Constructor,
    /// Named `get_X` or `set_X`; an indexer's X is `Item`.
    Accessor(PropertyId),
    Operator,
    StaticInitializer,
    /// The signature of a local function. Its code is a [`Function`](super::Function) of the body around it.
    Local,
    /// A method of an iterator's class. Its code is a function in the body of the method that has the `yield`.
    Nested {
        method: MethodId,
        function: FunctionId,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MethodAttributes {
    pub no_inlining: bool,
    pub aggressive_inlining: bool,
    pub burst: bool,
    /// No source has its code: the compiler supplies it for a record or an event.
    pub is_supplied: bool,
    // Only the library has the rest.
    /// `[Pure]`: a native that writes no memory that the program can see.
    pub is_pure: bool,
    /// `[DoesNotReturn]`: a native that ends the thread or the process.
    pub does_not_return: bool,
    /// `[StartsThread]`: a native that has the runtime enter the program on a new thread.
    pub starts_thread: bool,
    /// `[LongSearch]`: its loop is worth vectorising, though it may leave early. It is never inlined.
    pub is_long_search: bool,
    /// `[AlsoForDecimal]`: .NET has a twin for `decimal`, so there a call with an integer is ambiguous.
    pub is_also_for_decimal: bool,
    /// `[Frame]`: each call is a frame, unless the user names another method.
    pub is_frame: bool,
    pub allocates_for: Option<AllocatesFor>,
}

/// `[AllocatesFor(..)]`, on a method or a type of the library: why a call of it allocates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocatesFor {
    /// The objects that the caller asked for.
    Result,
    /// More room for a collection.
    Growth,
    Text,
    Enumeration,
    Threading,
    /// What Unity keeps in native memory, and so no script is charged for.
    Engine,
}

pub struct Method {
    pub name: Name,
    pub owner: DefinitionId,
    pub kind: MethodKind,
    /// The method's name in the source.
    pub span: Span,
    pub access: Access,
    pub is_static: bool,
    /// Has no body: an `abstract` or interface method, or a delegate's `Invoke`.
    pub is_abstract: bool,
    /// Has no body: an intrinsic or a native.
    pub is_extern: bool,
    pub is_sealed: bool,
    pub is_extension: bool,
    /// A struct's method that promises not to change `this`.
    pub is_readonly: bool,
    /// For a virtual, abstract, overriding or interface method, the declaration that began the chain.
    pub slot: Option<MethodId>,
    /// A local function's list starts with those of the functions around it.
    pub type_parameters: TypeList,
    pub parameters: Rc<[Parameter]>,
    pub result: Type,
    pub attributes: MethodAttributes,
    /// Set for the methods that lowering treats specially, such as the intrinsics.
    pub known: Option<KnownMethod>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
    pub mode: Mode,
    pub is_optional: bool,
    pub is_params: bool,
    pub span: Span,
}

impl Parameter {
    /// One that is passed by value, and is required.
    pub fn plain(name: &str, ty: Type, span: Span) -> Self {
        Self { name: name.into(), ty, mode: Mode::Value, is_optional: false, is_params: false, span }
    }
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Value,
    Ref,
    Out,
    In,
}

/// A method of a particular type with particular type arguments, such as `List<int>.Add`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MethodRef {
    pub id: MethodId,
    /// The type that declares the method, with its arguments.
    pub owner: Type,
    pub type_arguments: TypeList,
}

impl MethodRef {
    /// A method that has no type parameters of its own.
    pub fn new(id: MethodId, owner: Type) -> Self {
        Self { id, owner, type_arguments: TypeList::default() }
    }
}

/// A field of a particular type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldRef {
    pub id: FieldId,
    /// The type that declares the field, with its arguments.
    pub owner: Type,
}

impl Symbols {
    /// Reserves the definitions of the built-in types, which the library then fills in.
    pub(in crate::check) fn new() -> Self {
        let mut definitions = PrimaryMap::new();
        let mut library = FxHashMap::default();
        for (_, name) in BUILT_IN {
            library.insert(
                LibraryName { namespace: "System", name, arity: 0 },
                definitions.push(Definition::default()),
            );
        }
        Self {
            definitions,
            library,
            fields: PrimaryMap::new(),
            methods: PrimaryMap::new(),
            properties: PrimaryMap::new(),
            type_parameters: PrimaryMap::new(),
            types: RefCell::new(Interner::new()),
        }
    }

    /// The type as its own members see it: `List<T>`.
    pub fn own_type(&self, definition: DefinitionId) -> Type {
        self.named(definition, &self[definition].type_parameters)
    }

    /// The members called `name` that a type itself declares. Accessors are found through their property.
    pub fn members_named(&self, definition: DefinitionId, name: &str) -> &[Member] {
        self[definition].members.get(name).map_or(&[], |members| members)
    }

    pub fn methods_named(&self, definition: DefinitionId, name: &str) -> impl Iterator<Item = MethodId> {
        self.members_named(definition, name)
            .iter()
            .filter_map(|member| if let Member::Method(id) = member { Some(*id) } else { None })
    }

    /// The constructor that takes no arguments, if the type declares one. Classes get a default one.
    pub fn default_constructor(&self, ty: Type) -> Option<MethodRef> {
        let mut constructors = self.methods_named(self.definition_of(ty)?, ".ctor");
        constructors.find(|&id| self[id].parameters.is_empty()).map(|id| MethodRef::new(id, ty))
    }

    /// The `Invoke` method, which gives a delegate type's signature.
    pub fn delegate_signature(&self, ty: Type) -> Option<MethodRef> {
        let definition = self.definition_of(ty).filter(|&id| self[id].kind == DefinitionKind::Delegate)?;
        self.methods_named(definition, "Invoke").next().map(|id| MethodRef::new(id, ty))
    }

    /// The fields that a value of `ty` holds, without the inherited ones, each with its type in `ty`.
    pub fn instance_fields(&self, ty: Type) -> impl Iterator<Item = (FieldId, Type)> {
        let fields = self.definition_of(ty).map_or(&[][..], |definition| &self[definition].fields);
        fields.iter().filter(|&&id| !self[id].is_static).map(move |&id| (id, self.seen_from(ty, self[id].ty)))
    }

    /// What a method says that it allocates for, or else the nearest type around it that says.
    pub fn allocates_for(&self, method: MethodId) -> AllocatesFor {
        let mut around = std::iter::successors(Some(self[method].owner), |&id| self[id].outer);
        let of_type = || around.find_map(|id| self[id].allocates_for);
        self[method].attributes.allocates_for.or_else(of_type).unwrap_or(AllocatesFor::Result)
    }

    /// Where the code of a [`MethodKind::Nested`] is. Its class takes the type arguments of the type around it,
    /// and then those of the method.
    pub fn nested_code(&self, nested: &MethodRef) -> Option<(MethodRef, FunctionId)> {
        let MethodKind::Nested { method, function } = self[nested.id].kind else { return None };
        let outer = self[method].owner;
        let arguments = self.arguments_of(nested.owner);
        let (of_type, of_method) = arguments.split_at(self[outer].type_parameters.len());
        Some((
            MethodRef { id: method, owner: self.named(outer, of_type), type_arguments: of_method.into() },
            function,
        ))
    }

    /// The instance field of `ty` that is declared at this position.
    pub fn field_at(&self, ty: Type, position: usize) -> FieldRef {
        let (id, _) = self.instance_fields(ty).nth(position).expect("the library's type has the field");
        FieldRef { id, owner: ty }
    }

    /// What to substitute in the signature and the body of `method`.
    pub fn substitution_for(&self, method: &MethodRef) -> Substitution {
        Substitution { of_type: self.arguments_of(method.owner), of_method: method.type_arguments.clone() }
    }

    pub fn substitute_method(&self, method: &MethodRef, with: &Substitution) -> MethodRef {
        MethodRef {
            id: method.id,
            owner: self.substitute(method.owner, with),
            type_arguments: self.substitute_all(&method.type_arguments, with),
        }
    }

    pub fn parameter_types(&self, method: &MethodRef) -> Vec<Type> {
        let with = self.substitution_for(method);
        self[method.id].parameters.iter().map(|parameter| self.substitute(parameter.ty, &with)).collect()
    }

    pub fn result_type(&self, method: &MethodRef) -> Type {
        self.substitute(self[method.id].result, &self.substitution_for(method))
    }
}
