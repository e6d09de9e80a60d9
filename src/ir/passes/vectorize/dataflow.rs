//! The values of one iteration, as a graph with no control flow. Each is computed at most once, from earlier ones.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::ranges::Range;
use crate::ir::analysis::Definitions;
use crate::ir::{BinaryOp, Constant, Kind, Op, Var};

struct Node {
    /// `None` for a parameter of the loop's header.
    op: Option<Op>,
    /// What each iteration adds, if that is always the same constant.
    step: Option<i32>,
    range: Range,
}

/// A variable that has no node here comes from before the loop.
pub struct Dataflow<'a> {
    pub vars: &'a mut PrimaryMap<Var, Kind>,
    definitions: &'a Definitions<'a>,
    nodes: FxHashMap<Var, Node>,
    known: FxHashMap<Op, Var>,
    /// The results of the operations, each after its operands.
    pub order: Vec<Var>,
}

impl<'a> Dataflow<'a> {
    pub fn new(vars: &'a mut PrimaryMap<Var, Kind>, definitions: &'a Definitions<'a>) -> Self {
        Dataflow {
            vars,
            definitions,
            nodes: FxHashMap::default(),
            known: FxHashMap::default(),
            order: Vec::new(),
        }
    }

    pub fn op(&self, var: Var) -> Option<Op> {
        self.nodes.get(&var)?.op.clone()
    }

    pub fn step(&self, var: Var) -> Option<i32> {
        self.nodes.get(&var).map_or(Some(0), |node| node.step)
    }

    pub fn is_invariant(&self, var: Var) -> bool {
        self.step(var) == Some(0)
    }

    pub fn range(&self, var: Var) -> Range {
        let kind = self.vars[var];
        match (self.nodes.get(&var), self.definitions.op(var)) {
            (Some(node), _) => node.range,
            (None, Some(op)) => Range::of_result(op, kind, |operand| self.range_if_constant(operand)),
            (None, None) => Range::any(kind),
        }
    }

    /// Values from before the loop are followed back no further, since their chain may be long.
    fn range_if_constant(&self, var: Var) -> Range {
        match self.definitions.op(var) {
            Some(Op::Constant(_)) => self.range(var),
            _ => Range::any(self.vars[var]),
        }
    }

    pub fn constant(&self, var: Var) -> Option<i64> {
        self.range(var).constant()
    }

    /// An `i32` as another plus a constant.
    pub fn split_offset(&self, var: Var) -> (Var, i64) {
        let split = |rest, offset: i64| {
            let (root, inner) = self.split_offset(rest);
            (root, inner + offset)
        };
        match self.op(var) {
            Some(Op::Binary(BinaryOp::Add, left, right)) if let Some(it) = self.constant(right) => {
                split(left, it)
            }
            Some(Op::Binary(BinaryOp::Subtract, left, right)) if let Some(it) = self.constant(right) => {
                split(left, -it)
            }
            _ => (var, 0),
        }
    }

    pub fn add_parameter(&mut self, var: Var, step: Option<i32>) {
        self.nodes.insert(var, Node { op: None, step, range: Range::any(self.vars[var]) });
    }

    pub fn add(&mut self, kind: Kind, op: Op) -> Var {
        if let Some(&var) = self.known.get(&op) {
            return var;
        }
        let var = self.vars.push(kind);
        let range = Range::of_result(&op, kind, |operand| self.range(operand));
        self.nodes.insert(var, Node { step: self.step_of(&op), range, op: Some(op.clone()) });
        self.known.insert(op, var);
        self.order.push(var);
        var
    }

    pub fn integer(&mut self, kind: Kind, value: i64) -> Var {
        self.add(
            kind,
            Op::Constant(if kind == Kind::I32 { Constant::I32(value as i32) } else { Constant::I64(value) }),
        )
    }

    pub fn binary(&mut self, op: BinaryOp, left: Var, right: Var) -> Var {
        self.add(self.vars[left], Op::Binary(op, left, right))
    }

    pub fn select(&mut self, condition: Var, if_true: Var, if_false: Var) -> Var {
        let outcome = |flow: &Self, var| Some(if flow.constant(var)? != 0 { if_true } else { if_false });
        if let Some(certain) = outcome(self, condition).or((if_true == if_false).then_some(if_true)) {
            return certain;
        }
        // A condition that is itself a choice between true and false.
        if let Some(Op::Select { condition, if_true: one, if_false: other }) = self.op(condition)
            && let Some((one, other)) = outcome(self, one).zip(outcome(self, other))
        {
            return self.select(condition, one, other);
        }
        self.add(self.vars[if_true], Op::Select { condition, if_true, if_false })
    }

    /// A load counts as invariant if its place is. [`dependences`](super::dependences) makes sure of that.
    fn step_of(&self, op: &Op) -> Option<i32> {
        let mut is_invariant = true;
        op.for_each_use(|var| is_invariant &= self.is_invariant(var));
        let scaled = |value, factor| Some(self.step(value)?.wrapping_mul(self.constant(factor)? as i32));
        let step = match *op {
            _ if is_invariant => return Some(0),
            Op::Binary(BinaryOp::Add, left, right) => self.step(left)?.wrapping_add(self.step(right)?),
            Op::Binary(BinaryOp::Subtract, left, right) => self.step(left)?.wrapping_sub(self.step(right)?),
            Op::Binary(BinaryOp::Multiply, left, right) => scaled(left, right).or(scaled(right, left))?,
            Op::Binary(BinaryOp::ShiftLeft, left, count) => {
                self.step(left)?.wrapping_shl(self.constant(count)? as u32)
            }
            _ => return None,
        };
        Some(step)
    }
}
