//! Try regions: what is left of `try`, `catch` and `finally`.
//!
//! An instruction is in the region that its [`SourceLine`](super::SourceLine) names. If it throws, control goes
//! to that region's *handler*, a block that starts with [`Op::Caught`](super::Op::Caught).
//!
//! An edge from each such instruction would cut every loop into pieces. So while the optimiser runs, the only
//! edge to a handler comes from the way into its region, an [`Exit::Try`](super::Exit::Try), as if the exception
//! were thrown at once. Two things make up for the code that this skips. `Caught` counts as writing all memory,
//! and a variable that the region assigns reaches the handler through a slot. The pass `landings` puts the real
//! edges in at the end.

use super::{FunctionId, RegionId, SlotId, TypeSetId};

#[derive(Clone, Debug)]
pub struct TryRegion {
    /// The region around this one. The handler's own code is in that.
    pub outer: Option<RegionId>,
    /// In the order in which they are tried. The region of a `finally` has none.
    pub catches: Vec<CatchClause>,
}

#[derive(Clone, Copy, Debug)]
pub struct CatchClause {
    pub types: TypeSetId,
    pub filter: Option<Filter>,
}

/// The condition after `when`. It runs before any frame has been left.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    /// Takes its environments and then the exception, and gives a `bool`.
    pub function: FunctionId,
    /// Holds those environments, a word for each scalar, from the way into the region on.
    pub environments: SlotId,
}

impl TryRegion {
    pub fn filters(&self) -> impl Iterator<Item = Filter> {
        self.catches.iter().filter_map(|clause| clause.filter)
    }
}
