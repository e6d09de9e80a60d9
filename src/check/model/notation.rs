//! The generic types of the library that C# has a notation for: `T?`, `(A, B)` and `T[,]`.

use super::{LibraryName, Symbols, Type, TypeList};

/// How many elements a tuple holds itself. The others are in one more field, which is a tuple again.
pub const TUPLE_FIELDS: usize = 7;

/// The most dimensions that an array may have.
pub const MAX_RANK: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Nullable,
    /// By its number of type parameters.
    Tuple(usize),
    /// By its number of dimensions, from 2 on.
    Rectangular(usize),
}

const RECTANGULAR_NAMES: [&str; MAX_RANK - 1] = ["Array2D", "Array3D", "Array4D"];

impl Notation {
    pub fn full_name(self) -> LibraryName {
        match self {
            Self::Nullable => LibraryName { namespace: "System", name: "Nullable", arity: 1 },
            Self::Tuple(arity) => LibraryName { namespace: "System", name: "ValueTuple", arity },
            Self::Rectangular(rank) => {
                LibraryName { namespace: "Mini", name: RECTANGULAR_NAMES[rank - 2], arity: 1 }
            }
        }
    }

    pub fn of(name: LibraryName) -> Option<Self> {
        let mut all = (2..=MAX_RANK).map(Self::Rectangular).chain([Self::Nullable, Self::Tuple(name.arity)]);
        all.find(|notation| name.arity > 0 && notation.full_name() == name)
    }
}

impl Symbols {
    fn notation(&self, ty: Type) -> Option<(Notation, TypeList)> {
        Some((self[self.definition_of(ty)?].notation?, self.arguments_of(ty)))
    }

    /// The `T` of a `T?` that is a value.
    pub fn inside_nullable(&self, ty: Type) -> Option<Type> {
        let (Notation::Nullable, arguments) = self.notation(ty)? else { return None };
        Some(arguments[0])
    }

    pub fn is_nullable(&self, ty: Type) -> bool {
        self.inside_nullable(ty).is_some()
    }

    pub fn without_nullable(&self, ty: Type) -> Type {
        self.inside_nullable(ty).unwrap_or(ty)
    }

    /// Whether `null` converts to `ty`.
    pub fn takes_null(&self, ty: Type) -> bool {
        self.is_reference(ty) || self.is_nullable(ty)
    }

    /// Whether no value of `ty` is null. A type parameter may be neither this nor one that takes null.
    pub fn is_never_null(&self, ty: Type) -> bool {
        self.is_value(ty) && !self.is_nullable(ty)
    }

    pub fn tuple_elements(&self, ty: Type) -> Option<Vec<Type>> {
        let (Notation::Tuple(_), arguments) = self.notation(ty)? else { return None };
        match arguments.split_at_checked(TUPLE_FIELDS) {
            Some((own, &[rest])) => Some([own, &self.tuple_elements(rest)?].concat()),
            _ => Some(arguments.to_vec()),
        }
    }

    /// The element type and the rank of a `T[]` or a `T[,]`.
    pub fn element_and_rank(&self, ty: Type) -> Option<(Type, usize)> {
        match self.notation(ty) {
            Some((Notation::Rectangular(rank), arguments)) => Some((arguments[0], rank)),
            _ => Some((self.element_of(ty)?, 1)),
        }
    }
}
