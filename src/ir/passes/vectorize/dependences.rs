//! Dependences through memory. A round of the vector loop does the loads of several iterations before any of their
//! stores, so no load may need one of those stores, and no two stores may meet in one place.
//!
//! Where the indices do not prove that, a guard compares the arrays, and the distance between the indices.

use super::flatten::Iteration;
use super::writer::Writer;
use crate::ir::analysis::Locations;
use crate::ir::{Access, Base, BinaryOp, Comparison, Kind, Op, Subscript, Var};

/// Gives nothing if some dependence is certain, or cannot be tested for.
pub fn guard_against(iteration: &Iteration, writer: &mut Writer) -> Option<()> {
    for (position, write) in iteration.writes.iter().enumerate() {
        for read in iteration.reads.iter().filter(|read| read.access.place != write.access.place) {
            // A load that comes first may share its place with a store of the same iteration.
            let nearest = if read.writes_before <= position { 1 } else { 0 };
            keep_apart(write.access, read.access, nearest, writer)?;
        }
        for earlier in &iteration.writes[..position] {
            keep_apart(write.access, earlier.access, 1 - writer.width as i32, writer)?;
        }
    }
    Some(())
}

/// Makes sure that `other` does not touch what `store` does, from `nearest` iterations later to the end of a round.
fn keep_apart(store: Access, other: Access, nearest: i32, writer: &mut Writer) -> Option<()> {
    if !Locations::of(&store).overlaps(Locations::of(&other)) {
        return Some(());
    }
    let stored = store.place.subscript()?;
    // A `ref`, such as a struct's `this`, may name an element.
    if let Base::Ref { object, .. } = other.place.base {
        let differ = are_different(stored.array, object, writer)?;
        writer.require(differ);
        return Some(());
    }
    let touched = other.place.subscript()?;
    // One array has one type of element.
    let field = |access: Access, at: Subscript| (at.stride, access.place.offset, access.scalar.kind());
    if field(store, stored) != field(other, touched) {
        return Some(());
    }
    let flow = &writer.flow;
    let step = flow.step(stored.index)?;
    let is_in_step = flow.step(touched.index)? == step;
    let (stored_root, stored_offset) = flow.split_offset(stored.index);
    let (touched_root, touched_offset) = flow.split_offset(touched.index);
    let is_distance_known = stored_root == touched_root;
    let distance = (stored_offset - touched_offset) as i32;
    if is_distance_known && (nearest..writer.width as i32).all(|later| later * step != distance) {
        return Some(());
    }

    let differ = match stored.array == touched.array {
        true => None,
        false => Some(are_different(stored.array, touched.array, writer)?),
    };
    if differ.is_some_and(|differ| writer.is_required(differ)) {
        return Some(());
    }
    let far_apart = match (is_distance_known, is_in_step) {
        (true, _) => None,
        (false, true) => Some(are_far_apart(stored.index, touched.index, step, nearest, writer)?),
        (false, false) => Some(never_meet(stored.index, touched.index, writer)?),
    };
    let either = |one, other| writer.before(Kind::I32, Op::Binary(BinaryOp::Or, one, other));
    let condition = differ.into_iter().chain(far_apart).reduce(either)?;
    writer.require(condition);
    Some(())
}

fn are_different(one: Var, other: Var, writer: &mut Writer) -> Option<Var> {
    let (one, other) = (writer.invariant(one)?, writer.invariant(other)?);
    Some(writer.test(Comparison::NotEqual, one, other))
}

/// Whether two indices keep to separate ranges: neither range starts within the other.
fn never_meet(one: Var, other: Var, writer: &mut Writer) -> Option<Var> {
    let (one, other) = (writer.ends_of(one)?, writer.ends_of(other)?);
    let [first, second] = [(one, other[0]), (other, one[0])].map(|([lowest, highest], start)| {
        let [span, distance] =
            [highest, start].map(|it| writer.before(Kind::I32, Op::Binary(BinaryOp::Subtract, it, lowest)));
        writer.test(Comparison::LessUnsigned, span, distance)
    });
    Some(writer.before(Kind::I32, Op::Binary(BinaryOp::And, first, second)))
}

/// Whether the lead of one index over another is outside what `nearest` or more iterations of a round make up.
fn are_far_apart(stored: Var, touched: Var, step: i32, nearest: i32, writer: &mut Writer) -> Option<Var> {
    let (stored, touched) = (writer.first(stored)?, writer.first(touched)?);
    let (ahead, behind) = if step > 0 { (stored, touched) } else { (touched, stored) };
    let lead = writer.before(Kind::I32, Op::Binary(BinaryOp::Subtract, ahead, behind));
    // One unsigned comparison does for both ends.
    let beyond_nearest = writer.before_with(BinaryOp::Subtract, lead, nearest * step.abs());
    let span = writer.int((writer.width as i32 - 1 - nearest) * step.abs());
    Some(writer.test(Comparison::LessUnsigned, span, beyond_nearest))
}
