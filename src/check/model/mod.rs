//! What the checker produces: types, symbols, constants and the typed tree. None of it borrows the source.

mod constant;
mod hierarchy;
mod ids;
mod known;
mod names;
mod notation;
mod recognition;
mod symbols;
mod tree;
mod type_table;
mod types;
mod walk;

pub use constant::Constant;
pub use ids::{
    DefinitionId, FieldId, FunctionId, LabelId, LibraryName, LocalId, MethodId, Name, PropertyId,
    TypeParameterId,
};
pub use known::{Helper, Intrinsic, KnownMethod, KnownType, Support};
pub use notation::{MAX_RANK, Notation, TUPLE_FIELDS};
pub use symbols::*;
pub use tree::*;
pub use types::{Primitive, Substitution, TupleNames, Type, TypeKind, TypeList};
