//! Facts about a function or a program that the passes and the JIT ask for. Nothing here changes them.

mod calls;
mod classes;
mod definitions;
mod exact_types;
mod graph;
mod heat;
mod induction;
mod liveness;
mod loops;
mod memory;
mod occurrences;
mod pressure;
mod reference_names;
mod tables;
mod throwing;

pub use calls::{called_often, reachable};
pub use classes::CheckedClasses;
pub use definitions::{Definitions, Fact};
pub use exact_types::{ExactTypes, ReturnedTypes};
pub use graph::Graph;
pub use heat::Heat;
pub use induction::{Induction, Step};
pub use liveness::Liveness;
pub use loops::{Loop, find_loops};
pub use memory::{Locations, Summaries};
pub use occurrences::Occurrences;
pub use pressure::pressure_exceeds;
pub use reference_names::ReferenceNames;
pub use tables::{Lists, table_for};
pub use throwing::{called_under_busy_catch, called_under_catch, can_throw, handlers};
