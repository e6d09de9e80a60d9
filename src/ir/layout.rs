//! The IR's types: of a variable, of a value in memory, and of a piece of memory.

use super::Label;

/// Where each scalar lies in a piece of memory. A nested struct appears as its own scalars.
///
/// Offsets count from the first field. The object header is the runtime's business, and the JIT adds it.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// In bytes, padded to the alignment of the widest scalar.
    pub size: u32,
    pub fields: Vec<FieldLayout>,
}

impl Layout {
    /// The fields that a collector must trace.
    pub fn references(&self) -> impl Iterator<Item = &FieldLayout> {
        self.fields.iter().filter(|field| field.scalar == Scalar::Ref)
    }
}

/// One naturally aligned scalar of a [`Layout`].
#[derive(Clone, Copy, Debug)]
pub struct FieldLayout {
    pub label: Label,
    pub offset: u32,
    pub scalar: Scalar,
}

/// The type of a value in memory. `bool` is `U8` and `char` is `U16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    Ref,
}

impl Scalar {
    /// The size in bytes, which is also the alignment.
    pub fn size(self) -> u32 {
        match self {
            Scalar::I8 | Scalar::U8 => 1,
            Scalar::I16 | Scalar::U16 => 2,
            Scalar::I32 | Scalar::U32 | Scalar::F32 => 4,
            Scalar::I64 | Scalar::U64 | Scalar::F64 | Scalar::Ref => 8,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    /// The kind of variable that holds this scalar. Small integers widen to 32 bits, as in C#.
    pub fn kind(self) -> Kind {
        match self {
            Scalar::I64 | Scalar::U64 => Kind::I64,
            Scalar::F32 => Kind::F32,
            Scalar::F64 => Kind::F64,
            Scalar::Ref => Kind::Ref,
            _ => Kind::I32,
        }
    }
}

/// The type of a variable. Whether an integer is signed is up to the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    I32,
    I64,
    F32,
    F64,
    /// Null or the start of an object. These are the values that stack maps list.
    Ref,
}

impl Kind {
    pub fn is_float(self) -> bool {
        matches!(self, Kind::F32 | Kind::F64)
    }
}
