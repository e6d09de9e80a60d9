//! The verifier: checks that a function keeps the [`rule`]s on which the passes and the JIT rely.
//!
//! A pass that breaks one would otherwise show much later, as a panic in Cranelift or as damage to the heap.
//! Blocks that nothing reaches are ignored, since passes leave them behind for `blocks` to drop.

mod collector;
mod control_flow;
mod exceptions;
mod kinds;
mod names;
mod rule;
mod ssa;
#[cfg(test)]
mod tests;
mod vectors;

use super::analysis::Graph;
use super::{Function, Program};
pub use rule::Violation;

/// The rules that hold only once a certain pass has run.
#[derive(Clone, Copy, Default)]
pub struct Promises {
    pub is_ssa: bool,
    pub has_polls: bool,
    pub has_landings: bool,
}

/// Gives the first violation. Each check counts on those before it.
pub fn verify(program: &Program, function: &Function, promises: Promises) -> Result<(), Violation> {
    control_flow::check_targets(function)?;
    let graph = Graph::of(function);
    control_flow::check(function, &graph)?;
    names::check(program, function, &graph)?;
    kinds::check(program, function, &graph)?;
    collector::check_reservations(function, &graph)?;
    exceptions::check_handlers(function, &graph)?;
    if promises.has_landings {
        exceptions::check_landings(function, &graph)?;
    }
    if promises.is_ssa {
        ssa::check(function, &graph)?;
        collector::check_young_stores(function, &graph)?;
    }
    if promises.has_polls {
        collector::check_polls(function, &graph)?;
    }
    Ok(())
}
