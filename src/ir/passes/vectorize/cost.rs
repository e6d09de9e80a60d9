//! Whether a vector loop is worth having. A cost is roughly a number of machine instructions.

use cranelift_entity::PrimaryMap;

use super::dataflow::Dataflow;
use crate::ir::analysis::{Graph, Loop};
use crate::ir::{BinaryOp, Comparison, Exit, Function, Instruction, Kind, Lane, Op, Scalar, Var, VectorOp};

/// The share of a misprediction that a branch on the data is charged.
const BRANCH: u32 = 4;

/// Of one iteration. A block that not every iteration runs counts half.
pub fn of_scalar_loop(body: &Loop, function: &Function, graph: &Graph) -> u32 {
    let cost_of_block = |&id| {
        let block = &function.blocks[id];
        let work = block.instructions.iter().filter(|it| !matches!(it.op, Op::Constant(_))).count() as u32;
        let is_choice = matches!(&block.exit, Exit::Branch(_, edges) if body.stays_when(edges).is_none());
        let cost = work + if is_choice { BRANCH } else { 0 };
        if graph.latches(body.header).all(|latch| graph.dominates(id, latch)) { cost } else { cost / 2 }
    };
    body.blocks.iter().map(cost_of_block).sum()
}

pub fn of_instruction(instruction: &Instruction, kinds: &PrimaryMap<Var, Kind>) -> u32 {
    let Op::Vector(op) = &instruction.op else { return 1 };
    let gives = |lane| instruction.results.iter().any(|&result| kinds[result] == Kind::Vector(lane));
    match **op {
        VectorOp::Load(run) if run.spacing.unsigned_abs() != run.first.scalar.size() => 4,
        VectorOp::Store { run, mask, .. } => {
            let lanes = Lane::VECTOR_SIZE / run.first.scalar.size();
            match mask {
                Some(_) => 3 * lanes,
                None if run.spacing.unsigned_abs() != run.first.scalar.size() => 3 * lanes / 2,
                None => 1,
            }
        }
        VectorOp::Binary(BinaryOp::Multiply | BinaryOp::ShiftRight, ..) if gives(Lane::I64) => 6,
        VectorOp::Narrow(..) | VectorOp::Convert { .. } => 2,
        _ => 1,
    }
}

/// Whether a loop that leaves on this condition is likely to run for long: it looks for one number among many. The
/// scans of a sort, of a comparison or for a character mostly end before a vector loop has got going.
pub fn is_long_search(leaves: Var, flow: &Dataflow) -> bool {
    let Some(Op::Select { condition, if_true, .. }) = flow.op(leaves) else { return false };
    let Some(Op::Compare(how, left, right)) = flow.op(condition) else { return false };
    let finds = if flow.constant(if_true) == Some(0) { Comparison::NotEqual } else { Comparison::Equal };
    let is_number = |var| matches!(flow.op(var), Some(Op::Load(access)) if access.scalar != Scalar::U16);
    how == finds
        && [(left, right), (right, left)]
            .into_iter()
            .any(|(element, wanted)| is_number(element) && flow.is_invariant(wanted))
}
