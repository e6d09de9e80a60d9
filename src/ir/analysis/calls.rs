//! The call graph: which functions can run, and which of them can run often.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Graph, Heat};
use crate::ir::{Callee, FunctionId, Instruction, Op, Program, SelectorId};

/// The functions that can run, callees before their callers wherever recursion allows.
pub fn reachable(program: &Program) -> Vec<FunctionId> {
    let mut seen = EntitySet::new();
    let mut seen_selectors = EntitySet::new();
    let mut order = Vec::new();
    let mut stack: Vec<_> = program.entry_points().map(|id| (id, false)).collect();
    while let Some((id, callees_done)) = stack.pop() {
        if callees_done {
            order.push(id);
        } else if seen.insert(id) {
            stack.push((id, true));
            for instruction in program.functions[id].instructions() {
                for_each_target(instruction, program, &mut seen_selectors, |callee| {
                    stack.push((callee, false))
                });
            }
        }
    }
    order
}

/// The functions that a loop or a recursion can call, however indirectly. The others run a few times at most,
/// so the time to compile them matters more than their speed. `order` is what [`reachable`] gave.
pub fn called_often(program: &Program, order: &[FunctionId]) -> EntitySet<FunctionId> {
    let mut rank = SecondaryMap::new();
    order.iter().enumerate().for_each(|(index, &id)| rank[id] = index);
    let mut warm_calls = SecondaryMap::<FunctionId, Vec<&Instruction>>::new();
    let mut pending = Vec::new();
    let mut followed = EntitySet::new();
    let mut searched_for_recursion = EntitySet::new();
    for &id in order {
        let function = &program.functions[id];
        let heat = Heat::of_blocks(function, &Graph::of(function), program);
        for (block, contents) in function.blocks.iter().filter(|&(block, _)| heat[block] != Heat::Doomed) {
            let calls = contents.instructions.iter().filter(|it| matches!(it.op, Op::Call(..)));
            for call in calls.filter(|it| program.class_check(&it.op).is_none()) {
                warm_calls[id].push(call);
                if heat[block].is_in_loop() {
                    for_each_target(call, program, &mut followed, |callee| pending.push(callee));
                }
                for_each_target(call, program, &mut searched_for_recursion, |callee| {
                    pending.extend((rank[callee] >= rank[id]).then_some(callee));
                });
            }
        }
    }
    let mut often = EntitySet::new();
    while let Some(id) = pending.pop() {
        if often.insert(id) {
            for call in &warm_calls[id] {
                for_each_target(call, program, &mut followed, |callee| pending.push(callee));
            }
        }
    }
    often
}

/// Visits what an instruction can call. Each selector's targets are visited only the first time.
pub(super) fn for_each_target(
    instruction: &Instruction,
    program: &Program,
    seen: &mut EntitySet<SelectorId>,
    mut visit: impl FnMut(FunctionId),
) {
    match instruction.op {
        Op::Call(Callee::Direct(callee), _) => visit(callee),
        Op::Call(Callee::Virtual(selector), _) if seen.insert(selector) => {
            program.selectors[selector].targets.iter().for_each(|&(_, target)| visit(target));
        }
        _ => {}
    }
}
