//! The generic types of the library that C# has a notation for: `T?`, `(A, B)` and `T[,]`.

use super::LibraryName;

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
