//! If-conversion: replaces a branch that only chooses between integers, as in `Math.Max` or `if (hit) count++`,
//! with computing both sides and selecting one.
//!
//! Such a branch usually depends on the data, and one wrong prediction costs as much as dozens of additions.

use std::mem::take;

use crate::ir::analysis::Graph;
use crate::ir::{BinaryOp, BlockId, Edge, Exit, Function, Instruction, Kind, Op, UnaryOp};

/// The most instructions on one side, constants aside, and the most values that may differ.
const LONGEST_SIDE: usize = 2;
const MOST_SELECTS: usize = 2;

/// Says whether the function changed.
pub fn run(function: &mut Function) -> bool {
    let mut changed = false;
    let graph = Graph::of(function);
    for &id in &graph.order {
        let Exit::Branch(condition, edges) = &function.blocks[id].exit else { continue };
        let condition = *condition;
        let (then, if_true) = follow(function, &graph, &edges[0]);
        let (otherwise, if_false) = follow(function, &graph, &edges[1]);
        let pairs = || if_true.arguments.iter().copied().zip(if_false.arguments.iter().copied());
        let differing = || pairs().filter(|(one, other)| one != other);
        if if_true.target != if_false.target
            || differing().count() > MOST_SELECTS
            || !differing().all(|(var, _)| matches!(function.vars[var], Kind::I32 | Kind::I64))
        {
            continue;
        }

        let sides = then.into_iter().chain(otherwise);
        let mut added: Vec<_> =
            sides.flat_map(|side| take(&mut function.blocks[side].instructions)).collect();
        let block = &mut function.blocks[id];
        let arguments = pairs().map(|(if_true, if_false)| {
            if if_true == if_false {
                return if_true;
            }
            let chosen = function.vars.push(function.vars[if_true]);
            added.push(Instruction::new(
                [chosen],
                Op::Select { condition, if_true, if_false },
                block.exit_origin,
            ));
            chosen
        });
        block.exit = Exit::Jump(Edge { target: if_true.target, arguments: arguments.collect() });
        block.instructions.extend(added);
        changed = true;
    }
    changed
}

/// Looks past the edge's target if that is a short side. Gives that block, and the edge that leads on.
fn follow(function: &Function, graph: &Graph, edge: &Edge) -> (Option<BlockId>, Edge) {
    let side = &function.blocks[edge.target];
    let mut work = side.instructions.iter().filter(|it| !matches!(it.op, Op::Constant(_)));
    let is_cheap = |instruction: &Instruction| match instruction.op {
        Op::Binary(
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor,
            value,
            _,
        )
        | Op::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned, value, _)
        | Op::Unary(UnaryOp::Negate | UnaryOp::Complement, value) => !function.vars[value].is_float(),
        _ => false,
    };
    match &side.exit {
        Exit::Jump(onward)
            if graph.only_predecessor(edge.target).is_some()
                && side.parameters.is_empty()
                && work.clone().count() <= LONGEST_SIDE
                && work.all(is_cheap) =>
        {
            (Some(edge.target), onward.clone())
        }
        _ => (None, edge.clone()),
    }
}
