//! What the checker produces: types, symbols, constants and the typed tree. None of it borrows the source.

mod constant;
mod hierarchy;
mod known;
mod names;
mod notation;
mod symbols;
mod tree;
mod types;
mod walk;

pub use constant::Constant;
pub use known::{Helper, Intrinsic, KnownMethod, KnownType, LibraryName, Support};
pub use notation::{MAX_RANK, Notation, TUPLE_FIELDS};
pub use symbols::*;
pub use tree::*;
pub use types::{Primitive, Substitution, TupleNames, Type, TypeKind, TypeList};
