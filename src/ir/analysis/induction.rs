//! Induction variables: the values that change by a constant *step* from one iteration of a loop to the next.
//! One whose step is 0 is a loop invariant.

use rustc_hash::FxHashMap;

use super::{Definitions, Graph, Locations, Loop, Summaries};
use crate::ir::{BinaryOp, BlockId, Function, Op, Var};

pub struct Induction<'a> {
    body: &'a Loop,
    definitions: &'a Definitions<'a>,
    written: Locations,
    /// The blocks that every complete iteration goes through, from the header on.
    pub path: Vec<BlockId>,
    /// What each iteration adds to a variable of the path, wrapping round. Only an `i32` has a step other than 0.
    steps: FxHashMap<Var, i32>,
}

impl<'a> Induction<'a> {
    pub fn of(
        body: &'a Loop,
        function: &Function,
        graph: &Graph,
        definitions: &'a Definitions<'a>,
        summaries: &Summaries,
    ) -> Self {
        let written = body.blocks.iter().map(|&id| summaries.written_in(&function.blocks[id]));
        let written = written.fold(Locations::NONE, Locations::union);
        let mut path = Vec::from_iter(body.blocks.iter().copied());
        path.retain(|&id| graph.latches(body.header).all(|latch| graph.dominates(id, latch)));
        path.sort_by_key(|&id| graph.position(id));

        let mut induction = Induction { body, definitions, written, path, steps: FxHashMap::default() };
        for &counter in &function.blocks[body.header].parameters {
            induction.steps.extend(body.step_of_counter(counter, definitions).map(|step| (counter, step)));
        }
        for id in induction.path.clone() {
            for instruction in &function.blocks[id].instructions {
                if let Some(step) = induction.step_of_result(&instruction.op) {
                    induction.steps.extend(instruction.results.iter().map(|&var| (var, step)));
                }
            }
        }
        induction
    }

    /// What each iteration adds to `var`, if that is always the same.
    pub fn step(&self, var: Var) -> Option<i32> {
        let is_inside = self.definitions.block(var).is_some_and(|home| self.body.blocks.contains(&home));
        if is_inside { self.steps.get(&var).copied() } else { Some(0) }
    }

    /// Whether an operation of the path would only repeat what it did in the last iteration.
    pub fn is_invariant(&self, op: &Op) -> bool {
        let mut invariant = match op {
            Op::Load(access) => !self.written.overlaps(Locations::of(access)),
            _ => op.depends_only_on_operands(),
        };
        op.for_each_use(|var| invariant &= self.step(var) == Some(0));
        invariant
    }

    fn step_of_result(&self, op: &Op) -> Option<i32> {
        let scaled = |value, factor| Some(self.step(value)?.wrapping_mul(self.definitions.int(factor)?));
        match *op {
            _ if self.is_invariant(op) => Some(0),
            Op::Binary(BinaryOp::Add, left, right) => Some(self.step(left)?.wrapping_add(self.step(right)?)),
            Op::Binary(BinaryOp::Subtract, left, right) => {
                Some(self.step(left)?.wrapping_sub(self.step(right)?))
            }
            Op::Binary(BinaryOp::Multiply, left, right) => scaled(left, right).or(scaled(right, left)),
            _ => None,
        }
    }
}
