//! Facts about a function that the passes and the JIT ask for. Nothing here changes the function.

mod definitions;
mod graph;
mod liveness;
mod loops;
mod memory;

pub use definitions::{Definitions, Fact};
pub use graph::Graph;
pub use liveness::Liveness;
pub use loops::{Loop, find_loops};
pub use memory::{Locations, Summaries};
