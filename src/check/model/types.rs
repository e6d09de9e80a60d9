//! Interned types: two types are the same exactly when their handles are equal.
//!
//! The one exception is the names in a tuple type. `(int X, int Y)` and `(int, int)` are one type to the running
//! program, but the checker needs the names, so each has a handle. [`Symbols::erased`] gives the one without.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{DefinitionId, DefinitionKind, Name, Symbols, TypeParameterId};

/// A handle to an interned type; [`Symbols::kind`] opens it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);

pub type TypeList = Rc<[Type]>;

/// One entry for each element of a tuple.
pub type TupleNames = Rc<[Option<Name>]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// A class, struct, interface, enum or delegate; `int` is the struct `System.Int32`.
    /// A nested type's arguments start with those of the types around it.
    Named(DefinitionId, TypeList),
    Array(Type),
    Parameter(TypeParameterId),
    Void,
    /// Stands in after a mistake, and silences every error that would follow from it.
    Error,
}

/// The value types that the machine knows, in the order of their [`Type`] constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Bool,
    Char,
    SByte,
    Byte,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Float,
    Double,
}

/// The keyword and the name in `System` of each built-in type, in the order of their [`Type`] constants.
pub(super) const BUILT_IN: [(&str, &str); 18] = [
    ("bool", "Boolean"),
    ("char", "Char"),
    ("sbyte", "SByte"),
    ("byte", "Byte"),
    ("short", "Int16"),
    ("ushort", "UInt16"),
    ("int", "Int32"),
    ("uint", "UInt32"),
    ("long", "Int64"),
    ("ulong", "UInt64"),
    ("float", "Single"),
    ("double", "Double"),
    ("string", "String"),
    ("object", "Object"),
    ("Array", "Array"),
    ("ValueType", "ValueType"),
    ("Enum", "Enum"),
    ("Delegate", "Delegate"),
];

impl Type {
    pub const BOOL: Self = Self(0);
    pub const CHAR: Self = Self(1);
    pub const SBYTE: Self = Self(2);
    pub const BYTE: Self = Self(3);
    pub const SHORT: Self = Self(4);
    pub const USHORT: Self = Self(5);
    pub const INT: Self = Self(6);
    pub const UINT: Self = Self(7);
    pub const LONG: Self = Self(8);
    pub const ULONG: Self = Self(9);
    pub const FLOAT: Self = Self(10);
    pub const DOUBLE: Self = Self(11);
    pub const STRING: Self = Self(12);
    pub const OBJECT: Self = Self(13);
    pub const ARRAY: Self = Self(14);
    pub const VALUE_TYPE: Self = Self(15);
    pub const ENUM: Self = Self(16);
    pub const DELEGATE: Self = Self(17);
    pub const VOID: Self = Self(18);
    pub const ERROR: Self = Self(19);

    /// Which primitive this is. For enums too, see [`Symbols::scalar`].
    pub fn primitive(self) -> Option<Primitive> {
        use Primitive::*;
        [Bool, Char, SByte, Byte, Short, UShort, Int, UInt, Long, ULong, Float, Double]
            .get(self.0 as usize)
            .copied()
    }

    pub(super) fn keyword(self) -> Option<&'static str> {
        BUILT_IN.get(self.0 as usize).map(|(keyword, _)| *keyword)
    }

    /// The least and the greatest value of an integer type or `char`.
    pub fn range(self) -> Option<(i128, i128)> {
        Some(match self {
            Self::SBYTE => (i8::MIN.into(), i8::MAX.into()),
            Self::BYTE => (0, u8::MAX.into()),
            Self::SHORT => (i16::MIN.into(), i16::MAX.into()),
            Self::USHORT | Self::CHAR => (0, u16::MAX.into()),
            Self::INT => (i32::MIN.into(), i32::MAX.into()),
            Self::UINT => (0, u32::MAX.into()),
            Self::LONG => (i64::MIN.into(), i64::MAX.into()),
            Self::ULONG => (0, u64::MAX.into()),
            _ => return None,
        })
    }

    /// Whether every number of this type has a counterpart in the other. Nothing becomes a `char` by itself.
    pub fn widens_to(self, to: Type) -> bool {
        match (self.range(), to.range()) {
            (Some((least, most)), Some((low, high))) => to != Self::CHAR && low <= least && most <= high,
            (Some(_), None) => to == Self::FLOAT || to == Self::DOUBLE,
            (None, _) => self == Self::FLOAT && to == Self::DOUBLE,
        }
    }

    /// An integer type or `char`.
    pub fn is_integral(self) -> bool {
        self.range().is_some()
    }

    /// An integer type, `char`, `float` or `double`.
    pub fn is_numeric(self) -> bool {
        self.primitive().is_some() && self != Self::BOOL
    }
}

/// The arguments for the type parameters in scope: those of the type, and those of the method.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Substitution {
    pub of_type: TypeList,
    pub of_method: TypeList,
}

pub(super) struct Interner {
    entries: Vec<Entry>,
    handles: FxHashMap<(TypeKind, Option<TupleNames>), Type>,
    /// False once the program has been checked: see [`Symbols::forget_tuple_names`].
    keeps_names: bool,
}

struct Entry {
    kind: TypeKind,
    names: Option<TupleNames>,
    /// The same type with no names at any depth.
    erased: Type,
}

impl Interner {
    /// Starts with the types that [`Type`] has constants for.
    pub(super) fn new() -> Self {
        let mut interner = Self { entries: Vec::new(), handles: FxHashMap::default(), keeps_names: true };
        for index in 0..BUILT_IN.len() {
            interner.intern(TypeKind::Named(DefinitionId::from_u32(index as u32), TypeList::default()), None);
        }
        interner.intern(TypeKind::Void, None);
        interner.intern(TypeKind::Error, None);
        interner
    }

    fn intern(&mut self, kind: TypeKind, names: Option<TupleNames>) -> Type {
        let key = (kind, names);
        if let Some(&ty) = self.handles.get(&key) {
            return ty;
        }
        let (kind, names) = key.clone();
        let erased_kind = self.with_erased_parts(&kind);
        let erased = (names.is_some() || erased_kind != kind).then(|| self.intern(erased_kind, None));
        let ty = Type(self.entries.len() as u32);
        self.entries.push(Entry { kind, names, erased: erased.unwrap_or(ty) });
        self.handles.insert(key, ty);
        ty
    }

    fn with_erased_parts(&self, kind: &TypeKind) -> TypeKind {
        let erased = |&ty: &Type| self.entry(ty).erased;
        match kind {
            TypeKind::Named(definition, arguments) => {
                TypeKind::Named(*definition, arguments.iter().map(erased).collect())
            }
            TypeKind::Array(element) => TypeKind::Array(erased(element)),
            _ => kind.clone(),
        }
    }

    fn entry(&self, ty: Type) -> &Entry {
        &self.entries[ty.0 as usize]
    }
}

impl Symbols {
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.types.borrow().entry(ty).kind.clone()
    }

    pub fn intern(&self, kind: TypeKind) -> Type {
        self.types.borrow_mut().intern(kind, None)
    }

    /// `ty` without the names of any tuple's elements.
    pub fn erased(&self, ty: Type) -> Type {
        self.types.borrow().entry(ty).erased
    }

    pub fn is_same(&self, a: Type, b: Type) -> bool {
        a == b || self.erased(a) == self.erased(b)
    }

    pub fn tuple_names(&self, tuple: Type) -> Option<TupleNames> {
        self.types.borrow().entry(tuple).names.clone()
    }

    pub fn with_tuple_names(&self, tuple: Type, names: TupleNames) -> Type {
        let names = names.iter().any(Option::is_some).then_some(names);
        let kind = self.kind(tuple);
        self.types.borrow_mut().intern(kind, names)
    }

    /// From now on [`Self::substitute`] gives erased types. Lowering takes each type through it, and so sees no names.
    pub fn forget_tuple_names(&mut self) {
        self.types.get_mut().keeps_names = false;
    }

    pub fn named(&self, definition: DefinitionId, arguments: &[Type]) -> Type {
        self.intern(TypeKind::Named(definition, arguments.into()))
    }

    pub fn array_of(&self, element: Type) -> Type {
        if element == Type::ERROR { element } else { self.intern(TypeKind::Array(element)) }
    }

    pub fn element_of(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Array(element) = self.kind(ty) { Some(element) } else { None }
    }

    pub fn definition_of(&self, ty: Type) -> Option<DefinitionId> {
        if let TypeKind::Named(definition, _) = self.types.borrow().entry(ty).kind {
            Some(definition)
        } else {
            None
        }
    }

    pub fn definition_kind(&self, ty: Type) -> Option<DefinitionKind> {
        self.definition_of(ty).map(|definition| self[definition].kind)
    }

    pub fn arguments_of(&self, ty: Type) -> TypeList {
        if let TypeKind::Named(_, arguments) = self.kind(ty) { arguments } else { TypeList::default() }
    }

    /// The integer type beneath an enum, or else `ty` itself.
    pub fn underlying(&self, ty: Type) -> Type {
        self.definition_of(ty).and_then(|definition| self[definition].underlying).unwrap_or(ty)
    }

    /// The primitive that holds a value of `ty`, if `ty` is a primitive or an enum.
    pub fn scalar(&self, ty: Type) -> Option<Primitive> {
        self.underlying(ty).primitive()
    }

    /// Puts arguments in place of type parameters. A parameter that has no argument stays.
    pub fn substitute(&self, ty: Type, with: &Substitution) -> Type {
        let ty = if self.types.borrow().keeps_names { ty } else { self.erased(ty) };
        if ty <= Type::ERROR || (with.of_type.is_empty() && with.of_method.is_empty()) {
            return ty;
        }
        match self.kind(ty) {
            TypeKind::Named(definition, arguments) if !arguments.is_empty() => {
                let kind = TypeKind::Named(definition, self.substitute_all(&arguments, with));
                let names = self.tuple_names(ty);
                self.types.borrow_mut().intern(kind, names)
            }
            TypeKind::Array(element) => self.array_of(self.substitute(element, with)),
            TypeKind::Parameter(id) => {
                let arguments = if self[id].of_method { &with.of_method } else { &with.of_type };
                arguments.get(self[id].position).copied().unwrap_or(ty)
            }
            _ => ty,
        }
    }

    pub fn substitute_all(&self, types: &[Type], with: &Substitution) -> TypeList {
        types.iter().map(|&ty| self.substitute(ty, with)).collect()
    }

    /// `ty`, written inside the definition of `owner`, as it is in `owner`: `T[]` in `List<int>` is `int[]`.
    pub fn seen_from(&self, owner: Type, ty: Type) -> Type {
        self.substitute(ty, &Substitution { of_type: self.arguments_of(owner), ..Substitution::default() })
    }

    /// Whether `ty`, or a type that it is built from, passes `test`.
    pub fn mentions(&self, ty: Type, test: &impl Fn(Type) -> bool) -> bool {
        test(ty)
            || match self.kind(ty) {
                TypeKind::Named(_, arguments) => arguments.iter().any(|&inner| self.mentions(inner, test)),
                TypeKind::Array(element) => self.mentions(element, test),
                _ => false,
            }
    }
}
