//! The instructions that work on several numbers at once.

use super::place::visit_place;
use super::{Access, Base, BinaryOp, Comparison, Place, UnaryOp, Var, Vars};

/// An operation on each *lane* of a vector. The kind of its result says which type the lanes have.
///
/// A *mask* is a vector of integers, each with all its bits set or none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// The same number in every lane. An integer is cut to fit.
    Splat(Var),
    /// A number for each lane.
    Pack(Vars),
    /// The integers `first`, `first + step` and so on.
    Sequence {
        first: i32,
        step: i32,
    },
    /// The number in one lane.
    Extract(Var, u8),
    /// Whether any lane of a mask is set, as an `i32` that is 0 or 1.
    Any(Var),
    Unary(UnaryOp, Var),
    /// A shift count is an `i32`, and is masked to the width of a lane. Integers cannot be divided, nor bytes
    /// multiplied.
    Binary(BinaryOp, Var, Var),
    /// Gives a mask.
    Compare(Comparison, Var, Var),
    Select {
        mask: Var,
        if_true: Var,
        if_false: Var,
    },
    /// Casts half of the lanes to twice their size: integers to integers, or anything of 32 bits to `f64`.
    Widen {
        value: Var,
        is_high_half: bool,
        is_signed: bool,
    },
    /// Casts the lanes of two vectors to half their size: integers to integers, or `f64` to `f32` or `i32`.
    Narrow(Var, Var),
    /// Casts from `i32` to `f32`, or back.
    Convert {
        value: Var,
        is_signed: bool,
    },
    /// The bits of floats, as integers.
    Bits(Var),
    Load(Run),
    /// With a mask, it leaves the other places alone. Another thread may own them.
    Store {
        run: Run,
        value: Var,
        mask: Option<Var>,
    },
}

/// Evenly spaced places in one array, one for each lane. All are in bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    /// What the first iteration of a loop accesses.
    pub first: Access,
    /// How many iterations have been done since, as an `i32`, and how many bytes each moves on.
    pub done: Var,
    pub pitch: i32,
    /// The bytes from there to the first lane, and from each lane to the next.
    pub skip: i32,
    pub spacing: i32,
}

impl VectorOp {
    pub(super) fn visit_operands(&mut self, mut visit: impl FnMut(&mut Var)) {
        if let VectorOp::Load(run) | VectorOp::Store { run, .. } = self {
            visit_place!(&mut run.first.place, visit);
            visit(&mut run.done);
        }
        match self {
            VectorOp::Splat(value)
            | VectorOp::Extract(value, _)
            | VectorOp::Any(value)
            | VectorOp::Unary(_, value)
            | VectorOp::Widen { value, .. }
            | VectorOp::Convert { value, .. }
            | VectorOp::Bits(value) => visit(value),
            VectorOp::Binary(_, first, second)
            | VectorOp::Compare(_, first, second)
            | VectorOp::Narrow(first, second) => [first, second].into_iter().for_each(visit),
            VectorOp::Select { mask, if_true, if_false } => {
                [mask, if_true, if_false].into_iter().for_each(visit)
            }
            VectorOp::Pack(values) => values.iter_mut().for_each(visit),
            VectorOp::Store { value, mask, .. } => mask.iter_mut().chain([value]).for_each(visit),
            VectorOp::Sequence { .. } | VectorOp::Load(_) => {}
        }
    }
}
