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
    /// As many numbers of one type as fit in [`Lane::VECTOR_SIZE`] bytes.
    Vector(Lane),
}

impl Kind {
    pub fn is_float(self) -> bool {
        matches!(self, Kind::F32 | Kind::F64)
    }
}

/// The type of each number in a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Lane {
    /// The most that Cranelift supports.
    pub const VECTOR_SIZE: u32 = 16;

    pub fn of(scalar: Scalar) -> Option<Lane> {
        match scalar {
            Scalar::F32 => Some(Lane::F32),
            Scalar::F64 => Some(Lane::F64),
            Scalar::Ref => None,
            _ => Some(Lane::integer(scalar.size())),
        }
    }

    /// The lane that holds all of a variable.
    pub fn holding(kind: Kind) -> Option<Lane> {
        [Lane::I32, Lane::I64, Lane::F32, Lane::F64].into_iter().find(|lane| lane.kind() == kind)
    }

    pub fn integer(size: u32) -> Lane {
        [Lane::I8, Lane::I16, Lane::I32, Lane::I64][size.ilog2() as usize]
    }

    /// The integer lane of the same size.
    pub fn as_integer(self) -> Lane {
        Lane::integer(self.size())
    }

    pub fn is_float(self) -> bool {
        self.kind().is_float()
    }

    pub fn size(self) -> u32 {
        match self {
            Lane::I8 => 1,
            Lane::I16 => 2,
            Lane::I32 | Lane::F32 => 4,
            Lane::I64 | Lane::F64 => 8,
        }
    }

    pub fn per_vector(self) -> u32 {
        Lane::VECTOR_SIZE / self.size()
    }

    /// The kind of variable that holds one lane.
    pub fn kind(self) -> Kind {
        match self {
            Lane::I8 | Lane::I16 | Lane::I32 => Kind::I32,
            Lane::I64 => Kind::I64,
            Lane::F32 => Kind::F32,
            Lane::F64 => Kind::F64,
        }
    }
}
