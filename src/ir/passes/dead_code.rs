//! Removes the instructions and block parameters whose values nothing needs.
//!
//! It starts from what has an effect and marks backwards, so a counter that only feeds itself goes too.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use crate::ir::{BlockId, Exit, Function, Var};

pub fn remove(function: &mut Function) {
    let needed = find_needed(function);
    let mut kept_parameters = SecondaryMap::<BlockId, SmallVec<[bool; 16]>>::new();
    let Function { blocks, vars, .. } = function;
    for (id, block) in blocks.iter_mut() {
        block.instructions.retain(|it| it.has_effect(vars) || it.results.iter().any(|&var| needed[var]));
        if id != Function::ENTRY {
            kept_parameters[id] = block.parameters.iter().map(|&var| needed[var]).collect();
            block.parameters.retain(|&var| needed[var]);
        }
    }
    for edge in blocks.values_mut().flat_map(|block| block.exit.edges_mut()) {
        let mut kept = kept_parameters[edge.target].iter();
        edge.arguments.retain(|_| kept.next() == Some(&true));
    }
}

/// Drops the variables that no longer occur, and numbers the rest in order.
pub fn renumber_variables(function: &mut Function) {
    let mut numbers = SecondaryMap::<Var, Option<Var>>::with_capacity(function.vars.len());
    let mut kept = PrimaryMap::new();
    for block in function.blocks.values_mut() {
        block.map_variables(|var| *numbers[var].get_or_insert_with(|| kept.push(function.vars[var])));
    }
    function.vars = kept;
}

fn find_needed(function: &Function) -> SecondaryMap<Var, bool> {
    let mut inputs = SecondaryMap::<Var, SmallVec<[Var; 4]>>::with_capacity(function.vars.len());
    let mut pending = Vec::new();
    for block in function.blocks.values() {
        for instruction in &block.instructions {
            if instruction.has_effect(&function.vars) {
                instruction.op.for_each_use(|var| pending.push(var));
            } else {
                for &result in &instruction.results {
                    instruction.op.for_each_use(|var| inputs[result].push(var));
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
                inputs[parameter].push(argument);
            }
        }
    }
    let mut needed = SecondaryMap::with_capacity(function.vars.len());
    while let Some(var) = pending.pop() {
        if !std::mem::replace(&mut needed[var], true) {
            pending.extend(&inputs[var]);
        }
    }
    needed
}
