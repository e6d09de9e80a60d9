//! How long a test on induction variables will go on passing, for [`strip_mining`](super::strip_mining).
//!
//! A test such as `i < n` has a *gap* between its two sides. If each iteration narrows the gap, the test passes
//! until it has closed. If each widens it, the test passes until the side that moves would wrap round.

use crate::ir::analysis::{Fact, Induction, Step};
use crate::ir::{BinaryOp, Comparison, Constant, Op, Var};

pub struct Gap {
    low: Var,
    high: Var,
    may_meet: bool,
    /// How much closer each iteration brings the two.
    speed: Step,
    /// The side that moves, and the value beyond which it would wrap if it moved away.
    mover: Var,
    extreme: i32,
}

impl Gap {
    pub fn of(Fact(how, low, high): Fact, induction: &Induction) -> Option<Gap> {
        use Comparison::*;
        let rise = induction.step(low)?;
        let fall = induction.step(high)?.times(-1);
        let (least, greatest) =
            if matches!(how, Less | LessOrEqual) { (i32::MIN, i32::MAX) } else { (0, -1) };
        let is_forward = |step: Step| step.invariant.is_none() && step.factor > 0;
        let (speed, mover, extreme) = match (rise, fall) {
            (_, Step::ZERO) => (rise, low, least),
            (Step::ZERO, _) => (fall, high, greatest),
            _ if is_forward(rise) && is_forward(fall) => {
                (Step::constant(rise.factor.checked_add(fall.factor)?), low, least)
            }
            _ => return None,
        };
        let may_meet = matches!(how, LessOrEqual | LessOrEqualUnsigned);
        let gap = Gap { low, high, may_meet, speed, mover, extreme };
        match how {
            _ if speed.factor == 0 => None,
            // The two differ until one has come all the way round to the other.
            NotEqual if is_forward(speed) => Some(gap),
            NotEqual if is_forward(speed.times(-1)) => {
                Some(Gap { low: high, high: low, speed: speed.times(-1), ..gap })
            }
            Equal | NotEqual => None,
            _ => Some(gap),
        }
    }

    pub fn has_constant_speed(&self) -> bool {
        self.speed.invariant.is_none()
    }

    pub fn is_between(&self, low: Var, high: Var) -> bool {
        (self.low, self.high) == (low, high)
    }

    /// How far the two sides can still come together.
    fn room_to_close(&self, emit: &mut impl FnMut(Op) -> Var) -> Var {
        let width = emit(Op::Binary(BinaryOp::Subtract, self.high, self.low));
        let margin = emit(int(i32::from(!self.may_meet)));
        emit(Op::Binary(BinaryOp::Subtract, width, margin))
    }

    /// How far they can still move apart.
    fn room_to_open(&self, emit: &mut impl FnMut(Op) -> Var) -> Var {
        let extreme = emit(int(self.extreme));
        let (from, to) = if self.mover == self.low { (extreme, self.low) } else { (self.high, extreme) };
        emit(Op::Binary(BinaryOp::Subtract, to, from))
    }

    /// The room that is left in the direction of travel, and how much of it each iteration takes. Both are unsigned.
    fn room_and_pace(&self, emit: &mut impl FnMut(Op) -> Var) -> (Var, Var) {
        let Step { factor, invariant } = self.speed;
        let Some(invariant) = invariant else {
            let room = if factor > 0 { self.room_to_close(emit) } else { self.room_to_open(emit) };
            return (room, emit(int(factor.wrapping_abs())));
        };
        let [factor, zero, one] = [factor, 0, 1].map(|value| emit(int(value)));
        let speed = emit(Op::Binary(BinaryOp::Multiply, invariant, factor));
        let (if_true, if_false) = (self.room_to_close(emit), self.room_to_open(emit));
        let condition = emit(Op::Compare(Comparison::Less, zero, speed));
        let room = emit(Op::Select { condition, if_true, if_false });
        // One more than the speed backwards, so that a speed of zero does not divide by zero.
        let backwards = emit(Op::Binary(BinaryOp::Subtract, one, speed));
        (room, emit(Op::Select { condition, if_true: speed, if_false: backwards }))
    }
}

/// How many more iterations leave every gap open, given that all were open in the iteration that has just ended.
pub fn safe_iterations(gaps: &[Gap], most_iterations: i32, mut emit: impl FnMut(Op) -> Var) -> Var {
    let mut least = emit(int(most_iterations));
    for gap in gaps {
        let (room, pace) = gap.room_and_pace(&mut emit);
        let iterations = emit(Op::Binary(BinaryOp::DivideUnsigned, room, pace));
        let condition = emit(Op::Compare(Comparison::LessUnsigned, iterations, least));
        least = emit(Op::Select { condition, if_true: iterations, if_false: least });
    }
    least
}

fn int(value: i32) -> Op {
    Op::Constant(Constant::I32(value))
}
