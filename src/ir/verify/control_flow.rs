//! The shape of the control-flow graph.

use rustc_hash::FxHashSet;

use super::rule::{Rule, Violation};
use crate::ir::analysis::Graph;
use crate::ir::{Exit, Function};

/// This much has to hold before a [`Graph`] can be built.
pub fn check_targets(function: &Function) -> Result<(), Violation> {
    for (id, block) in &function.blocks {
        for edge in block.exit.edges() {
            let is_valid = function.blocks.is_valid(edge.target) && edge.target != Function::ENTRY;
            Rule::JumpTarget.require(is_valid, id, edge)?;
        }
    }
    Ok(())
}

pub fn check(function: &Function, graph: &Graph) -> Result<(), Violation> {
    for &id in &graph.order {
        let exit = &function.blocks[id].exit;
        for edge in exit.edges() {
            // An edge that leads backwards closes a loop. If its target does not dominate it, there is
            // another way into that loop.
            let leads_forwards = graph.position(edge.target) > graph.position(id);
            Rule::Reducible.require(leads_forwards || graph.dominates(edge.target, id), id, edge)?;
        }
        if let Exit::Switch { cases, .. } = exit {
            let mut seen = FxHashSet::default();
            for case @ (value, _) in cases {
                Rule::DistinctCases.require(seen.insert(value), id, case)?;
            }
        }
    }
    Ok(())
}
