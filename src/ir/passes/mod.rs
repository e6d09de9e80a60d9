//! The passes that take a lowered program to the form that the JIT compiles.
//!
//! Start at [`pipeline`], which lists them in order. [`manager`] follows that list. Each pass is one file, and
//! each keeps one promise: **no allocation is ever removed**, because allocations are what people come to Mini
//! to measure.

mod allocations;
mod blocks;
mod bounds;
mod class_checks;
mod dead_code;
mod devirtualize;
mod faults;
pub(super) mod fold;
mod gaps;
mod if_conversion;
mod inline;
mod jump_threading;
mod landings;
mod loop_copies;
mod manager;
mod options;
mod pipeline;
mod polls;
mod regions;
mod scalar_replacement;
mod simplify;
mod ssa;
mod strip_mining;
mod unroll;
mod value_numbering;
mod vectorize;
mod write_through;
mod young_stores;

pub use super::analysis::reachable;
pub use manager::{prepare, show_after};
pub use options::PassOptions;
pub use pipeline::Pass;
