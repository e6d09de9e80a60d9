//! The names and the numbers by which one part of the model refers to another.

use std::rc::Rc;

use cranelift_entity::entity_impl;

pub type Name = Rc<str>;

/// The full name of one of the library's outermost types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LibraryName {
    pub namespace: &'static str,
    pub name: &'static str,
    pub arity: usize,
}

/// Declares a typed index into one of the model's tables.
macro_rules! handle {
    ($handle:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $handle(u32);
        entity_impl!($handle);
    };
}

// Within a program.
handle!(DefinitionId);
handle!(FieldId);
handle!(MethodId);
handle!(PropertyId);
handle!(TypeParameterId);

// Within the body of a method.
handle!(LocalId);
handle!(FunctionId);
handle!(LabelId);

impl FunctionId {
    /// The method itself, as opposed to the lambdas and local functions inside it.
    pub const ROOT: Self = Self(0);
}
