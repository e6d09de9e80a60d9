//! Interned types: two types are the same exactly when their handles are equal.
//!
//! The one exception is the names in a tuple type. `(int X, int Y)` and `(int, int)` are one type to the running
//! program, but the checker needs the names, so each has a handle. `Symbols::erased` gives the one without.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{DefinitionId, Name, TypeParameterId};

/// A handle to an interned type; `Symbols::kind` opens it.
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

    /// Which primitive this is. For enums too, see `Symbols::scalar`.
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
    /// False once the program has been checked: see `Symbols::forget_tuple_names`.
    pub(super) keeps_names: bool,
}

pub(super) struct Entry {
    pub(super) kind: TypeKind,
    pub(super) names: Option<TupleNames>,
    /// The same type with no names at any depth.
    pub(super) erased: Type,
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

    pub(super) fn intern(&mut self, kind: TypeKind, names: Option<TupleNames>) -> Type {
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

    pub(super) fn entry(&self, ty: Type) -> &Entry {
        &self.entries[ty.0 as usize]
    }
}
