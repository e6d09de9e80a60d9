//! Induction variables: the values that change by the same *step* from one iteration of a loop to the next.
//! One whose step is 0 is a loop invariant.

use rustc_hash::FxHashMap;

use super::{Definitions, Graph, Locations, Loop, Summaries};
use crate::ir::{BinaryOp, BlockId, Function, Kind, Op, Var};

/// What each iteration adds to a variable, wrapping round: a constant, perhaps times a loop invariant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Step {
    pub factor: i32,
    pub invariant: Option<Var>,
}

impl Step {
    pub const ZERO: Step = Step::constant(0);

    pub const fn constant(factor: i32) -> Step {
        Step { factor, invariant: None }
    }

    pub fn times(self, factor: i32) -> Step {
        Step { factor: self.factor.wrapping_mul(factor), ..self }
    }

    fn plus(self, other: Step) -> Option<Step> {
        match (self, other) {
            (Step::ZERO, step) | (step, Step::ZERO) => Some(step),
            _ if self.invariant != other.invariant => None,
            _ => Some(Step { factor: self.factor.wrapping_add(other.factor), ..self }),
        }
    }
}

pub struct Induction<'a> {
    body: &'a Loop,
    definitions: &'a Definitions<'a>,
    written: Locations,
    /// The blocks that every complete iteration goes through, from the header on.
    pub path: Vec<BlockId>,
    /// For variables of the path. Only an `i32` has a step other than 0.
    steps: FxHashMap<Var, Step>,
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
        // The first sweep finds the invariants, which a counter may have as its step.
        induction.follow_path(function);
        let parameters = &function.blocks[body.header].parameters;
        for &counter in parameters.iter().filter(|&&var| function.vars[var] == Kind::I32) {
            induction.steps.extend(induction.step_of_counter(counter).map(|step| (counter, step)));
        }
        induction.follow_path(function);
        induction
    }

    /// What each iteration adds to `var`, if that is always the same.
    pub fn step(&self, var: Var) -> Option<Step> {
        let is_inside = self.definitions.block(var).is_some_and(|home| self.body.blocks.contains(&home));
        if is_inside { self.steps.get(&var).copied() } else { Some(Step::ZERO) }
    }

    /// Whether an operation of the path would only repeat what it did in the last iteration.
    pub fn is_invariant(&self, op: &Op) -> bool {
        let mut invariant = match op {
            Op::Load(access) => !self.written.overlaps(Locations::of(access)),
            _ => op.depends_only_on_operands(),
        };
        op.for_each_use(|var| invariant &= self.step(var) == Some(Step::ZERO));
        invariant
    }

    fn follow_path(&mut self, function: &Function) {
        for id in self.path.clone() {
            for instruction in &function.blocks[id].instructions {
                if let Some(step) = self.step_of_result(&instruction.op) {
                    self.steps.extend(instruction.results.iter().map(|&var| (var, step)));
                }
            }
        }
    }

    fn step_of_counter(&self, counter: Var) -> Option<Step> {
        let (sign, amount) = self.body.increment_of(counter, self.definitions)?;
        let step = self.definitions.int(amount).map(Step::constant);
        Some(step.or_else(|| self.product(Step::constant(1), amount))?.times(sign))
    }

    fn step_of_result(&self, op: &Op) -> Option<Step> {
        let scaled = |value, factor| self.product(self.step(value)?, factor);
        match *op {
            _ if self.is_invariant(op) => Some(Step::ZERO),
            Op::Binary(BinaryOp::Add, left, right) => self.step(left)?.plus(self.step(right)?),
            Op::Binary(BinaryOp::Subtract, left, right) => self.step(left)?.plus(self.step(right)?.times(-1)),
            Op::Binary(BinaryOp::Multiply, left, right) => scaled(left, right).or(scaled(right, left)),
            _ => None,
        }
    }

    fn product(&self, step: Step, factor: Var) -> Option<Step> {
        if let Some(constant) = self.definitions.int(factor) {
            return Some(step.times(constant));
        }
        let is_linear = step.invariant.is_none() && self.step(factor) == Some(Step::ZERO);
        is_linear.then_some(Step { invariant: Some(factor), ..step })
    }
}
