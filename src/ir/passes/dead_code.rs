//! Removes the instructions and block parameters whose values nothing needs.
//!
//! It starts from what has an effect and marks backwards, so a counter that only feeds itself goes too.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::ir::analysis::{Lists, table_for};
use crate::ir::{BlockId, Exit, Function, Var};

pub fn remove(function: &mut Function) {
    let needed = find_needed(function);
    let Function { blocks, vars, .. } = function;
    let mut parameters = Vec::new();
    for (id, block) in blocks.iter_mut() {
        block.instructions.retain(|it| it.results.iter().any(|&var| needed[var]) || it.has_effect(vars));
        if id != Function::ENTRY && block.parameters.iter().any(|&var| !needed[var]) {
            parameters.extend(block.parameters.iter().map(|&var| (id, needed[var])));
            block.parameters.retain(|&var| needed[var]);
        }
    }
    if parameters.is_empty() {
        return;
    }
    // For each block that has lost a parameter, which ones it has kept.
    let is_kept = Lists::<BlockId, bool>::from_pairs(blocks.len(), &parameters);
    for edge in blocks.values_mut().flat_map(|block| block.exit.edges_mut()) {
        let mut is_kept = is_kept[edge.target].iter();
        edge.arguments.retain(|_| is_kept.next() != Some(&false));
    }
}

/// Drops the variables that no longer occur, and numbers the rest in order.
pub fn renumber_variables(function: &mut Function) {
    let mut numbers = table_for::<Var, Option<Var>>(function.vars.len());
    let mut kept = PrimaryMap::new();
    for block in function.blocks.values_mut() {
        block.map_variables(|var| *numbers[var].get_or_insert_with(|| kept.push(function.vars[var])));
    }
    function.vars = kept;
    function.names.renumber(|var| numbers[var]);
}

fn find_needed(function: &Function) -> SecondaryMap<Var, bool> {
    let mut inputs = Vec::with_capacity(function.vars.len());
    let mut pending = Vec::with_capacity(function.vars.len());
    for block in function.blocks.values() {
        for instruction in &block.instructions {
            if instruction.has_effect(&function.vars) {
                instruction.op.for_each_use(|var| pending.push(var));
            } else {
                for &result in &instruction.results {
                    instruction.op.for_each_use(|var| inputs.push((result, var)));
                }
            }
        }
        match &block.exit {
            Exit::Branch(value, _) | Exit::Switch { value, .. } => pending.push(*value),
            Exit::Return(values) => pending.extend(values),
            Exit::Jump(_) | Exit::Try(..) | Exit::Invoke(_) | Exit::Unreachable => {}
        }
        for edge in block.exit.edges() {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
            {
                inputs.push((parameter, argument));
            }
        }
    }
    let inputs = Lists::from_pairs(function.vars.len(), &inputs);
    let mut needed = table_for(function.vars.len());
    while let Some(var) = pending.pop() {
        if !std::mem::replace(&mut needed[var], true) {
            pending.extend(&inputs[var]);
        }
    }
    needed
}
