//! What can throw, and where an exception may be caught.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::calls::for_each_target;
use super::{Definitions, Graph, Heat};
use crate::ir::{BlockId, Exit, Function, FunctionId, Instruction, Op, Program, RegionId};

/// As [`Instruction::may_throw`], but it knows that most divisions by a constant cannot. Needs SSA form.
pub fn can_throw(instruction: &Instruction, function: &Function, definitions: &Definitions) -> bool {
    if let Op::Binary(_, _, divisor) = instruction.op
        && let Some(Op::Constant(divisor)) = definitions.op(divisor)
    {
        return instruction.may_throw(&function.vars) && matches!(divisor.as_integer(), Some(0 | -1));
    }
    instruction.may_throw(&function.vars)
}

/// The handler of each region that is entered from one of `blocks`.
pub fn handlers(function: &Function, blocks: &[BlockId]) -> SecondaryMap<RegionId, Option<BlockId>> {
    let mut handlers = SecondaryMap::new();
    for &id in blocks {
        if let Exit::Try(region, [_, handler]) = &function.blocks[id].exit {
            handlers[*region] = Some(handler.target);
        }
    }
    handlers
}

/// The functions that can run while a caller is inside a `try` with a `catch`. An exception that leaves any other
/// ends the program. `order` is what [`reachable`](super::reachable) gave.
pub fn called_under_catch(program: &Program, order: &[FunctionId]) -> EntitySet<FunctionId> {
    let mut called = Vec::from_iter(program.raise_fault);
    let mut followed = EntitySet::new();
    for function in order.iter().map(|&id| &program.functions[id]).filter(|it| !it.regions.is_empty()) {
        for instruction in function.instructions().filter(|it| function.has_catch_around(it.origin.region)) {
            for_each_target(instruction, program, &mut followed, |callee| called.push(callee));
        }
    }
    with_their_callees(called, program)
}

/// Those that can run under a `try` of the program's own that may be entered often. Only they can fault often.
pub fn called_under_busy_catch(
    program: &Program,
    order: &[FunctionId],
    called_often: &EntitySet<FunctionId>,
) -> EntitySet<FunctionId> {
    let mut called = Vec::new();
    let mut followed = EntitySet::new();
    for &id in order {
        let function = &program.functions[id];
        if function.source.is_library || function.regions.is_empty() {
            continue;
        }
        let heat = Heat::of_blocks(function, &Graph::of(function), program);
        let mut busy = EntitySet::new();
        for (block, contents) in &function.blocks {
            if let Exit::Try(region, _) = contents.exit
                && !function.regions[region].catches.is_empty()
                && (called_often.contains(id) || heat[block].is_in_loop())
            {
                busy.insert(region);
            }
        }
        let is_inside =
            |it: &&Instruction| function.regions_around(it.origin.region).any(|region| busy.contains(region));
        for instruction in function.instructions().filter(is_inside) {
            for_each_target(instruction, program, &mut followed, |callee| called.push(callee));
        }
    }
    with_their_callees(called, program)
}

fn with_their_callees(mut pending: Vec<FunctionId>, program: &Program) -> EntitySet<FunctionId> {
    let mut found = EntitySet::new();
    let mut followed = EntitySet::new();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            for instruction in program.functions[id].instructions() {
                for_each_target(instruction, program, &mut followed, |callee| pending.push(callee));
            }
        }
    }
    found
}
