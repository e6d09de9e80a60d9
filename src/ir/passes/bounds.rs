//! Removes a bounds check when the index is proved to be at least zero and less than the length.
//!
//! The proofs use the branches that lead to the check, the way the index was computed, and induction: a
//! counter that starts at zero and grows only while it is less than something can never wrap round.

use rustc_hash::FxHashSet;

use crate::ir::analysis::{Definitions, Fact, Graph};
use crate::ir::{BinaryOp, BlockId, Comparison, Function, Op, Scalar, Var};

/// How many questions one proof may ask before it gives up.
const PROOF_STEPS: u32 = 40;

pub fn remove_checks(function: &mut Function) {
    if !function.instructions().any(|instruction| matches!(instruction.op, Op::CheckBounds { .. })) {
        return;
    }
    let graph = Graph::of(function);
    let definitions = Definitions::of(function, &graph);
    let mut proved = FxHashSet::default();
    for &id in &graph.order {
        for instruction in &function.blocks[id].instructions {
            if let Op::CheckBounds { index, length } = instruction.op
                && (Proof { definitions: &definitions, assumed: Vec::new(), steps: 0 })
                    .in_bounds(index, length, id)
            {
                proved.insert((id, instruction.op.clone()));
            }
        }
    }
    for (id, block) in function.blocks.iter_mut() {
        block
            .instructions
            .retain(|it| !matches!(it.op, Op::CheckBounds { .. }) || !proved.contains(&(id, it.op.clone())));
    }
}

struct Proof<'a> {
    definitions: &'a Definitions<'a>,
    /// The block parameters whose induction is under way.
    assumed: Vec<Var>,
    steps: u32,
}

impl Proof<'_> {
    fn in_bounds(&mut self, index: Var, length: Var, block: BlockId) -> bool {
        // `(uint)index < (uint)length` shows both at once, since a length is never negative.
        let tested = |Fact(how, left, right)| (how, left, right) == (Comparison::LessUnsigned, index, length);
        self.definitions.facts(block).any(tested)
            || (self.not_negative(index, block) && self.below(index, length, block))
    }

    fn not_negative(&mut self, value: Var, block: BlockId) -> bool {
        let definitions = self.definitions;
        let above_something = |Fact(how, left, right)| {
            let least = if how == Comparison::Less { -1 } else { 0 };
            matches!(how, Comparison::Less | Comparison::LessOrEqual)
                && right == value
                && definitions.int(left).is_some_and(|bound| bound >= least)
        };
        if self.gives_up() {
            return false;
        }
        if self.largest(value).is_some() || definitions.facts(block).any(above_something) {
            return true;
        }
        let Some(home) = definitions.block(value) else { return false };
        match definitions.op(value) {
            Some(Op::Length(_)) => true,
            Some(&Op::Binary(BinaryOp::Add, counter, step)) if definitions.int(step) == Some(1) => {
                let has_room = definitions
                    .facts(home)
                    .any(|Fact(how, left, _)| how == Comparison::Less && left == counter);
                has_room && self.not_negative(counter, home)
            }
            Some(&Op::Binary(BinaryOp::ShiftRight | BinaryOp::Remainder, left, _)) => {
                self.not_negative(left, home)
            }
            Some(_) => false,
            None => self.by_induction(value, |proof, incoming, from| proof.not_negative(incoming, from)),
        }
    }

    /// Proves `value < length`. Where it must, it also proves that nothing wraps round below zero.
    fn below(&mut self, value: Var, length: Var, block: BlockId) -> bool {
        let definitions = self.definitions;
        let constant_length = definitions.int(length);
        let at_most_length = |bound: Var| {
            bound == length
                || definitions.int(bound).zip(constant_length).is_some_and(|(bound, length)| bound <= length)
        };
        let tested =
            |Fact(how, left, right)| how == Comparison::Less && left == value && at_most_length(right);
        if self.gives_up() {
            return false;
        }
        if definitions.facts(block).any(tested)
            || self.largest(value).zip(constant_length).is_some_and(|(a, b)| a < b)
        {
            return true;
        }
        let Some(home) = definitions.block(value) else { return false };
        match definitions.op(value) {
            Some(&Op::Binary(BinaryOp::Remainder | BinaryOp::RemainderUnsigned, _, divisor)) => {
                divisor == length
            }
            Some(&Op::Binary(BinaryOp::Subtract, from, step))
                if definitions.int(step).is_some_and(|step| step > 0) =>
            {
                // The proofs under way are about `length`, and are no assumptions about the sign.
                let mut sign = Proof { definitions, assumed: Vec::new(), steps: 0 };
                from == length || (sign.not_negative(from, home) && self.below(from, length, home))
            }
            Some(_) => false,
            // Induction needs a length that stays the same throughout the loop.
            None if definitions.is_defined_before(length, home) => {
                self.by_induction(value, |proof, incoming, from| proof.below(incoming, length, from))
            }
            None => false,
        }
    }

    /// The upper limit of a value that is, by its making, between zero and that limit.
    fn largest(&self, value: Var) -> Option<i32> {
        let limit = match *self.definitions.op(value)? {
            Op::Binary(BinaryOp::And, _, mask) => self.definitions.int(mask)?,
            Op::Load(access) if access.scalar == Scalar::U8 => u8::MAX.into(),
            Op::Convert { to: Scalar::U8, .. } => u8::MAX.into(),
            _ => self.definitions.int(value)?,
        };
        (limit >= 0).then_some(limit)
    }

    /// A claim holds for a block parameter if, assuming that it does, it holds for all that is passed in.
    fn by_induction(&mut self, parameter: Var, claim: impl Fn(&mut Self, Var, BlockId) -> bool) -> bool {
        if self.assumed.contains(&parameter) {
            return true;
        }
        let Some(mut incoming) = self.definitions.incoming(parameter) else { return false };
        self.assumed.push(parameter);
        let holds = incoming.all(|(value, from)| claim(self, value, from));
        self.assumed.pop();
        holds
    }

    fn gives_up(&mut self) -> bool {
        self.steps += 1;
        self.steps > PROOF_STEPS
    }
}
