//! Static single assignment: each variable is assigned once, and on every path before it is read.

use cranelift_entity::SecondaryMap;

use super::rule::{Rule, Violation};
use crate::ir::analysis::Graph;
use crate::ir::{BlockId, Exit, Function, Var};

/// The block that assigns each of the variables seen so far.
type Homes = SecondaryMap<Var, Option<BlockId>>;

/// A block comes after its dominators in `graph.order`, so a valid assignment is met before any of its uses.
pub fn check(function: &Function, graph: &Graph) -> Result<(), Violation> {
    let mut homes = Homes::with_capacity(function.vars.len());
    for &id in &graph.order {
        let is_available = |var: Var, homes: &Homes| homes[var].is_some_and(|home| graph.dominates(home, id));
        let block = &function.blocks[id];
        assign(&block.parameters, id, &mut homes)?;
        for instruction in &block.instructions {
            let mut has_operands = true;
            instruction.op.for_each_use(|var| has_operands &= is_available(var, &homes));
            Rule::Dominance.require(has_operands, id, instruction)?;
            assign(&instruction.results, id, &mut homes)?;
        }

        // An instruction that throws gives no result, so those of the last one exist only from the next block on.
        if let (Exit::Invoke([next, _]), Some(last)) = (&block.exit, block.instructions.last()) {
            last.results.iter().for_each(|&result| homes[result] = Some(next.target));
        }
        let mut has_operands = true;
        block.exit.for_each_use(|var| has_operands &= is_available(var, &homes));
        Rule::Dominance.require(has_operands, id, &block.exit)?;
    }
    Ok(())
}

fn assign(vars: &[Var], block: BlockId, homes: &mut Homes) -> Result<(), Violation> {
    for var in vars {
        let earlier = homes[*var].replace(block);
        Rule::SingleAssignment.require(earlier.is_none(), block, var)?;
    }
    Ok(())
}
