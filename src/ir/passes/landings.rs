//! Gives each instruction that can throw in a try region a real edge to its handler.
//!
//! ```text
//! try block1 catch block2                 jump block1
//! block1: save slot0, a                   block1: kept = a
//!         check_null b                            check_null b;  invoke block3 catch block2
//!         ...                             block3: ...
//! block2: c = restore slot0               block2: c = kept
//! ```
//!
//! With those edges, SSA form can carry every value to the handler, so the slots of
//! [`write_through`](super::write_through) become variables again and the usual path stores nothing.

use std::mem::take;

use cranelift_entity::SecondaryMap;

use super::blocks;
use crate::ir::analysis::{Definitions, Graph, can_throw, handlers};
use crate::ir::{BlockId, Exit, Function, Instruction, Op, SlotId, Var};

/// Needs the regions pruned. Says whether the function changed. It then needs converting to SSA form again.
pub fn connect(function: &mut Function) -> bool {
    if function.regions.is_empty() {
        return false;
    }
    end_blocks_at_throws(function);
    bypass_entries(function);
    replace_slots(function);
    blocks::drop_unreachable(function);
    true
}

fn end_blocks_at_throws(function: &mut Function) {
    for (id, cuts) in find_cuts(function) {
        // Last first, so that each cut moves only its own piece.
        for (position, handler) in cuts.into_iter().rev() {
            let rest = function.split_exit(id, &[]);
            function.blocks[rest].instructions = function.blocks[id].instructions.split_off(position + 1);
            let block = &mut function.blocks[id];
            block.exit = Exit::Invoke([rest.into(), handler.into()]);
            block.exit_origin = block.instructions[position].origin;
        }
    }
}

/// For each block, the positions of the instructions that have a handler to go to, each with that handler.
fn find_cuts(function: &Function) -> Vec<(BlockId, Vec<(usize, BlockId)>)> {
    let graph = Graph::of(function);
    let definitions = Definitions::of(function, &graph);
    let handlers = handlers(function, &graph.order);
    let cut_after = |(position, instruction): (usize, &Instruction)| {
        let handler = handlers[instruction.origin.region?].expect("only regions that are entered are left");
        can_throw(instruction, function, &definitions).then_some((position, handler))
    };
    let cuts_in = |id| function.blocks[id].instructions.iter().enumerate().filter_map(cut_after).collect();
    graph.order.iter().map(|&id| (id, cuts_in(id))).collect()
}

/// Removes the edge from each way into a region to its handler. What that edge passed is assigned instead.
fn bypass_entries(function: &mut Function) {
    let mut parameters = SecondaryMap::<BlockId, Option<Vec<Var>>>::new();
    for id in function.blocks.keys() {
        let Exit::Try(_, [body, handler]) = function.blocks[id].exit.clone() else { continue };
        let parameters = parameters[handler.target]
            .get_or_insert_with(|| take(&mut function.blocks[handler.target].parameters));
        let block = &mut function.blocks[id];
        for (&parameter, argument) in parameters.iter().zip(handler.arguments) {
            block.instructions.push(Instruction::new([parameter], Op::Copy(argument), block.exit_origin));
        }
        block.exit = Exit::Jump(body);
    }
}

fn replace_slots(function: &mut Function) {
    let mut variables = SecondaryMap::<SlotId, Option<Var>>::new();
    let mut variable_for = |slot: SlotId, like: Var| {
        *variables[slot].get_or_insert_with(|| function.vars.push(function.vars[like]))
    };
    for instruction in function.blocks.values_mut().flat_map(|block| &mut block.instructions) {
        match instruction.op {
            Op::Save(slot, value) => {
                instruction.results.push(variable_for(slot, value));
                instruction.op = Op::Copy(value);
            }
            Op::Restore(slot) => instruction.op = Op::Copy(variable_for(slot, instruction.results[0])),
            _ => {}
        }
    }
}
