//! How an instruction names memory.
//!
//! No instruction yields a pointer into the middle of an object. A [`Place`] names the object and the way
//! in, and the JIT forms the address at the last moment, so a moving collector only ever updates whole
//! references.

use super::{Label, Scalar, SlotId, Var};

/// One scalar in memory, and how to read or write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub place: Place,
    pub scalar: Scalar,
    pub volatile: bool,
    pub label: Option<Label>,
}

/// A location: so many bytes into something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub base: Base,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The fields of an object that is not null.
    Object(Var),
    /// An element whose `i32` index has been checked. `stride` is the size of one element.
    Element {
        array: Var,
        index: Var,
        stride: u32,
    },
    /// The same in a `NativeArray`, whose `length` elements lie outside the heap, at an `i64` address.
    Native {
        address: Var,
        length: Var,
        index: Var,
        stride: u32,
    },
    Statics,
    ThreadStatics,
    Slot(SlotId),
    /// What a `ref` names: `offset` bytes from the start of `object`. For memory outside the heap, the
    /// object is null and the offset is the address.
    Ref {
        object: Var,
        offset: Var,
    },
}

/// Which element of which array, in the heap or outside it.
#[derive(Clone, Copy)]
pub struct Subscript {
    pub array: Var,
    pub index: Var,
    pub stride: u32,
}

impl Place {
    pub fn subscript(self) -> Option<Subscript> {
        match self.base {
            Base::Element { array, index, stride } | Base::Native { address: array, index, stride, .. } => {
                Some(Subscript { array, index, stride })
            }
            _ => None,
        }
    }

    /// The place `bytes` further on, such as a field of the struct that starts here.
    pub fn plus(self, bytes: u32) -> Place {
        Place { offset: self.offset + bytes, ..self }
    }
}

impl From<Base> for Place {
    fn from(base: Base) -> Self {
        Place { base, offset: 0 }
    }
}

/// Lists the variables of a [`Place`] once, for both shared and mutable visits.
macro_rules! visit_place {
    ($place:expr, $visit:ident) => {
        match $place {
            Place { base: Base::Object(object), .. } => $visit(object),
            Place { base: Base::Element { array: first, index: second, .. }, .. }
            | Place { base: Base::Ref { object: first, offset: second }, .. } => {
                $visit(first);
                $visit(second);
            }
            Place { base: Base::Native { address, length, index, .. }, .. } => {
                $visit(address);
                $visit(length);
                $visit(index);
            }
            Place { base: Base::Statics | Base::ThreadStatics | Base::Slot(_), .. } => {}
        }
    };
}
pub(super) use visit_place;
