//! Where each variable is assigned and read, in a function that need not be in SSA form.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Graph;
use crate::ir::{BlockId, Function, Var};

#[derive(Clone, Default)]
pub struct Occurrences {
    /// One entry for each assignment.
    pub assigned_in: SmallVec<[BlockId; 2]>,
    /// The blocks that read a value which was assigned before they started.
    pub read_on_entry_to: SmallVec<[BlockId; 2]>,
}

impl Occurrences {
    pub fn of(function: &Function, graph: &Graph) -> SecondaryMap<Var, Occurrences> {
        let mut found = SecondaryMap::<Var, Occurrences>::with_capacity(function.vars.len());
        for &id in &graph.order {
            let read = |seen: &mut Occurrences| {
                if seen.assigned_in.last() != Some(&id) && seen.read_on_entry_to.last() != Some(&id) {
                    seen.read_on_entry_to.push(id);
                }
            };
            let block = &function.blocks[id];
            block.parameters.iter().for_each(|&var| found[var].assigned_in.push(id));
            for instruction in &block.instructions {
                instruction.op.for_each_use(|var| read(&mut found[var]));
                instruction.results.iter().for_each(|&var| found[var].assigned_in.push(id));
            }
            block.exit.for_each_use(|var| read(&mut found[var]));
        }
        found
    }

    pub fn is_single_assignment(&self, graph: &Graph) -> bool {
        match self.assigned_in[..] {
            [] => self.read_on_entry_to.is_empty(),
            [only] => self.read_on_entry_to.iter().all(|&user| user != only && graph.dominates(only, user)),
            _ => false,
        }
    }
}
