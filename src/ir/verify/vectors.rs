//! The type check for operations on vectors. It allows only what Cranelift can do on every CPU.

use crate::ir::Lane::{F32, F64, I8, I32};
use crate::ir::{BinaryOp, Function, Kind, Lane, Run, UnaryOp, Var, VectorOp};

pub fn has_right_kinds(op: &VectorOp, results: &[Kind], function: &Function) -> bool {
    let kind = |var: Var| function.vars[var];
    let lane_of = |var: Var| match kind(var) {
        Kind::Vector(lane) => Some(lane),
        _ => None,
    };
    let has = |var: Var, lane: Lane| kind(var) == Kind::Vector(lane);
    let suits_run = |run: Run, lane: Lane| {
        Lane::of(run.first.scalar) == Some(lane)
            && run.first.place.subscript().is_some()
            && kind(run.done) == Kind::I32
    };
    let result = match (op, results) {
        (&VectorOp::Store { run, value, mask }, []) => {
            let suits = |lane| suits_run(run, lane) && mask.is_none_or(|mask| has(mask, lane.as_integer()));
            return lane_of(value).is_some_and(suits);
        }
        (&VectorOp::Extract(value, position), &[result]) => {
            let suits = |lane: Lane| lane.size() >= 4 && u32::from(position) < lane.per_vector();
            return lane_of(value).is_some_and(|lane| suits(lane) && lane.kind() == result);
        }
        (&VectorOp::Any(mask), [Kind::I32]) => return lane_of(mask).is_some_and(|lane| !lane.is_float()),
        (_, &[Kind::Vector(lane)]) => lane,
        _ => return false,
    };
    match *op {
        VectorOp::Splat(value) => kind(value) == result.kind(),
        VectorOp::Pack(ref values) => {
            values.len() as u32 == result.per_vector()
                && result.size() >= 4
                && values.iter().all(|&value| kind(value) == result.kind())
        }
        VectorOp::Sequence { .. } => result.kind() == Kind::I32,
        VectorOp::Unary(op, value) => {
            has(value, result) && (op == UnaryOp::Negate || (op == UnaryOp::Complement) != result.is_float())
        }
        VectorOp::Binary(op, left, right) => {
            let right_kind = if op.is_shift() { Kind::I32 } else { Kind::Vector(result) };
            has(left, result) && kind(right) == right_kind && suits_binary(op, result)
        }
        VectorOp::Compare(_, left, right) => {
            lane_of(left).is_some_and(|lane| has(right, lane) && lane.as_integer() == result)
        }
        VectorOp::Select { mask, if_true, if_false } => {
            has(mask, result.as_integer()) && has(if_true, result) && has(if_false, result)
        }
        VectorOp::Widen { value, .. } => lane_of(value).is_some_and(|narrow| are_paired(narrow, result)),
        VectorOp::Narrow(low, high) => {
            lane_of(low).is_some_and(|wide| has(high, wide) && are_paired(result, wide))
        }
        VectorOp::Convert { value, .. } => {
            matches!((lane_of(value), result), (Some(I32), F32) | (Some(F32), I32))
        }
        VectorOp::Bits(value) => {
            lane_of(value).is_some_and(|lane| lane.is_float() && lane.as_integer() == result)
        }
        VectorOp::Load(run) => {
            suits_run(run, result) && (result.size() >= 4 || run.spacing.unsigned_abs() == result.size())
        }
        VectorOp::Store { .. } | VectorOp::Extract(..) | VectorOp::Any(_) => false,
    }
}

fn suits_binary(op: BinaryOp, lane: Lane) -> bool {
    match op {
        BinaryOp::Add | BinaryOp::Subtract => true,
        BinaryOp::Multiply => lane != I8,
        BinaryOp::Divide => lane.is_float(),
        BinaryOp::DivideUnsigned | BinaryOp::Remainder | BinaryOp::RemainderUnsigned => false,
        _ => !lane.is_float(),
    }
}

fn are_paired(narrow: Lane, wide: Lane) -> bool {
    wide.size() == 2 * narrow.size() && (wide == F64 || !(narrow.is_float() || wide.is_float()))
}
