//! The numbers by which one part of the IR names another.

use smallvec::SmallVec;

/// Declares a typed index into one of the IR's tables, printed with a short prefix.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    };
}

// Within a program.
index_type!(FunctionId, "fn");
index_type!(TypeId, "type");
index_type!(SelectorId, "selector");
index_type!(TypeSetId, "set");
index_type!(NativeId, "native");
index_type!(StringId, "string");
index_type!(
    /// A name for listings, such as `Node.Next`. It never affects what the code does.
    Label,
    "label"
);

// Within a function.
index_type!(Var, "v");
index_type!(BlockId, "block");
index_type!(
    /// Stack memory for a local whose address is taken.
    SlotId,
    "slot"
);
index_type!(InlineId, "inline");
index_type!(RegionId, "region");

/// A short list of variables, such as the scalars of one struct.
pub type Vars = SmallVec<[Var; 2]>;

impl BlockId {
    pub(super) const FIRST: BlockId = BlockId(0);
}
