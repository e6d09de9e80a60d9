//! Structs whose fields all get the same treatment, as in `position[i] += velocity[i] * time`.
//!
//! Sorting the fields into vectors of their own would cost more than it saves. But such a loop does not need it: an
//! array of `Vector3` is also an array of three times as many floats.

use super::flatten::Write;
use super::writer::Writer;
use crate::ir::{Access, BinaryOp, Lane, Op, Run, Var, Vars, VectorOp};

const MOST_FIELDS: u32 = 4;
/// An expression may use one value many times, and each use is followed anew.
const DEEPEST_EXPRESSION: u32 = 6;

/// If the first few writes fill one such struct, gives how many they are, and the stores that replace them.
pub fn store_whole(writes: &[Write], writer: &mut Writer) -> Option<(usize, Vec<VectorOp>)> {
    let first = writes.first()?.access;
    let lane = Lane::of(first.scalar).filter(|lane| lane.is_float())?;
    let count = first.place.subscript()?.stride / lane.size();
    let fields = writes.get(..count as usize).filter(|_| (2..=MOST_FIELDS).contains(&count))?;
    if fields.iter().any(|write| write.condition.is_some()) {
        return None;
    }
    let runs = runs(&Vec::from_iter(fields.iter().map(|write| write.access)), lane, writer)?;
    let values = Vars::from_iter(fields.iter().map(|write| write.value));
    let unchanged = writer.code.len();
    let Some(parts) = compute(&values, lane, runs.len(), DEEPEST_EXPRESSION, writer) else {
        writer.code.truncate(unchanged);
        return None;
    };
    let stores = runs.into_iter().zip(parts).map(|(run, value)| VectorOp::Store { run, value, mask: None });
    Some((fields.len(), stores.collect()))
}

/// Gives vectors that hold the fields of one iteration after those of another, as memory does.
fn compute(fields: &[Var], lane: Lane, parts: usize, depth: u32, writer: &mut Writer) -> Option<Vars> {
    if fields.iter().all(|&field| writer.flow.is_invariant(field)) {
        let values: Vars = fields.iter().map(|&field| writer.first(field)).collect::<Option<_>>()?;
        let mut values = values.into_iter().cycle();
        let pack = |_| VectorOp::Pack(values.by_ref().take(lane.per_vector() as usize).collect());
        return Some((0..parts).map(pack).map(|op| writer.vector_before(lane, op)).collect());
    }
    let ops: Vec<Op> = fields.iter().map(|&field| writer.flow.op(field)).collect::<Option<_>>()?;
    let depth = depth.checked_sub(1)?;
    let vector_ops: Vec<_> = match ops[0] {
        Op::Load(_) => {
            let access = |op: &Op| if let Op::Load(access) = *op { Some(access) } else { None };
            let accesses: Vec<_> = ops.iter().map(access).collect::<Option<_>>()?;
            runs(&accesses, lane, writer)?.into_iter().map(VectorOp::Load).collect()
        }
        Op::Binary(first, ..) if first != BinaryOp::Remainder => {
            let operands = |op: &Op| match *op {
                Op::Binary(op, left, right) if op == first => Some((left, right)),
                _ => None,
            };
            let (left, right): (Vars, Vars) = ops.iter().map(operands).collect::<Option<_>>()?;
            let left = compute(&left, lane, parts, depth, writer)?;
            let right = compute(&right, lane, parts, depth, writer)?;
            left.into_iter().zip(right).map(|(left, right)| VectorOp::Binary(first, left, right)).collect()
        }
        _ => return None,
    };
    Some(vector_ops.into_iter().map(|op| writer.vector(lane, op)).collect())
}

/// The memory that a round covers, if these are all the fields of an element, and the loop takes each element in turn.
fn runs(fields: &[Access], lane: Lane, writer: &mut Writer) -> Option<Vec<Run>> {
    let place = fields[0].place;
    let subscript = place.subscript()?;
    let is_in_order =
        |(position, field): (usize, &Access)| field.place == place.plus(position as u32 * lane.size());
    if subscript.stride != fields.len() as u32 * lane.size()
        || writer.flow.step(subscript.index) != Some(1)
        || !fields.iter().enumerate().all(is_in_order)
    {
        return None;
    }
    let Op::Load(first) = writer.in_first_iteration(Op::Load(fields[0]))? else { return None };
    let (done, pitch, spacing) = (writer.done, subscript.stride as i32, lane.size() as i32);
    let skips = (0..pitch * writer.width as i32).step_by(Lane::VECTOR_SIZE as usize);
    Some(skips.map(|skip| Run { first, done, pitch, skip, spacing }).collect())
}
