//! Inserts the polls at which a thread notices that the collector wants it to stop.
//!
//! A thread can run for long in only two ways: by looping or by calling. So a poll on each back edge, and
//! one where a function that has called others returns, bound the time to a safe point.
//!
//! The optimiser leaves out those that the bound does not need: in a short counted loop, and wherever an
//! allocation is certain, since that soon uses up the thread's buffer and the refill is a safe point.

use cranelift_entity::SecondaryMap;

use super::Plan;
use crate::ir::analysis::{Definitions, Graph, Loop, find_loops};
use crate::ir::{BinaryOp, BlockId, Callee, Comparison, Exit, Function, Instruction, Op, Var};

/// The most instructions that a counted loop may run, over all its turns, with no poll.
const SHORT_LOOP_WORK: i64 = 50_000;

pub fn insert(function: &mut Function, plan: Plan) {
    let graph = Graph::of(function);
    let definitions = Definitions::of(function, &graph);
    let allocates = |instruction: &Instruction| {
        plan.optimize && plan.bump_allocation && matches!(instruction.op, Op::New(_) | Op::NewArray(..))
    };
    let mut polled = SecondaryMap::<BlockId, bool>::new();
    for body in find_loops(&graph) {
        if !(plan.optimize && is_short(&body, function, &graph, &definitions)) {
            for latch in graph.latches(body.header) {
                polled[latch] |= !body.always_before(latch, function, &graph).any(allocates);
            }
        }
    }

    // Calls inside a loop are followed by its poll, so only forward edges matter here.
    let (mut has_called, mut has_allocated) = (SecondaryMap::<BlockId, bool>::new(), SecondaryMap::new());
    for &id in &graph.order {
        let block = &function.blocks[id];
        has_called[id] = graph.predecessors[id].iter().any(|&from| has_called[from])
            || block.instructions.iter().any(calls);
        has_allocated[id] = graph.dominator[id].is_some_and(|it| has_allocated[it])
            || block.instructions.iter().any(allocates);
        polled[id] |= matches!(block.exit, Exit::Return(_)) && has_called[id] && !has_allocated[id];
    }

    for (_, block) in function.blocks.iter_mut().filter(|(id, _)| polled[*id]) {
        block.instructions.push(Instruction::new([], Op::Poll, block.exit_origin));
    }
}

fn calls(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Call(Callee::Direct(_) | Callee::Virtual(_), _))
}

/// Whether this is `for (i = A; i < B; i++)` with constants, no calls or inner loops, and little work in all.
fn is_short(body: &Loop, function: &Function, graph: &Graph, definitions: &Definitions) -> bool {
    let turns = || {
        let Exit::Branch(condition, [_, leave]) = &function.blocks[body.header].exit else { return None };
        let &Op::Compare(Comparison::Less, counter, limit) = definitions.op(*condition)? else { return None };
        let is_step = |value: Var| {
            matches!(definitions.op(value), Some(&Op::Binary(BinaryOp::Add, from, step))
                if from == counter && definitions.int(step) == Some(1))
        };
        let mut least_start = i32::MAX;
        for (value, from) in definitions.incoming(counter)? {
            match body.blocks.contains(&from) {
                true => is_step(value).then_some(())?,
                false => least_start = least_start.min(definitions.int(value)?),
            }
        }
        let counted = definitions.block(counter) == Some(body.header) && !body.blocks.contains(&leave.target);
        counted.then_some(i64::from(definitions.int(limit)?) - i64::from(least_start))
    };
    turns().is_some_and(|turns| turns * body.instructions(function).count() as i64 <= SHORT_LOOP_WORK)
        && body.is_innermost(graph)
        && !body.instructions(function).any(|instruction| matches!(instruction.op, Op::Call(..)))
}
