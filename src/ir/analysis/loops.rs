//! Finds the loops of a function.

use rustc_hash::FxHashSet;

use super::{Definitions, Graph};
use crate::ir::{BinaryOp, BlockId, Edge, Function, Instruction, Op, Var};

#[derive(Clone)]
pub struct Loop {
    /// The one block through which the loop is entered.
    pub header: BlockId,
    /// All its blocks, those of inner loops included.
    pub blocks: FxHashSet<BlockId>,
}

/// Every loop, outer ones before those inside them.
pub fn find_loops(graph: &Graph) -> Vec<Loop> {
    let loop_at = |&header: &BlockId| {
        let mut pending: Vec<BlockId> = graph.latches(header).collect();
        if pending.is_empty() {
            return None;
        }
        // The body is whatever reaches a latch without passing the header.
        let mut blocks = FxHashSet::from_iter([header]);
        while let Some(block) = pending.pop() {
            if blocks.insert(block) {
                pending.extend(&graph.predecessors[block]);
            }
        }
        Some(Loop { header, blocks })
    };
    graph.order.iter().filter_map(loop_at).collect()
}

impl Loop {
    pub fn is_innermost(&self, graph: &Graph) -> bool {
        self.blocks.iter().all(|&block| block == self.header || graph.latches(block).next().is_none())
    }

    /// Whether copies of its blocks can stand beside them. Those of a try region would share its one handler.
    pub fn can_be_copied(&self, function: &Function) -> bool {
        self.blocks.iter().all(|&block| function.blocks[block].exit.to_handler().is_none())
    }

    pub fn instructions<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = &'a Instruction> {
        self.blocks.iter().flat_map(|&block| &function.blocks[block].instructions)
    }

    /// The amount that every back edge adds to a parameter of the header, with 1, or subtracts from it, with -1.
    pub fn increment_of(&self, counter: Var, definitions: &Definitions) -> Option<(i32, Var)> {
        let passed_back = definitions.incoming(counter)?.filter(|(_, from)| self.blocks.contains(from));
        let mut increments = passed_back.map(|(value, _)| match *definitions.op(value)? {
            Op::Binary(BinaryOp::Add, from, amount) if from == counter => Some((1, amount)),
            Op::Binary(BinaryOp::Subtract, from, amount) if from == counter => Some((-1, amount)),
            _ => None,
        });
        let (sign, amount) = increments.next()??;
        let constant = definitions.int(amount);
        let is_same =
            |other: Var| other == amount || (constant.is_some() && definitions.int(other) == constant);
        increments
            .all(|other| other.is_some_and(|it| it.0 == sign && is_same(it.1)))
            .then_some((sign, amount))
    }

    /// A parameter of the header is a counter if every back edge passes it plus the same constant.
    pub fn step_of_counter(&self, counter: Var, definitions: &Definitions) -> Option<i32> {
        let (sign, amount) = self.increment_of(counter, definitions)?;
        Some(definitions.int(amount)?.wrapping_mul(sign))
    }

    /// For a branch that may leave the loop, the outcome with which it stays.
    pub fn stays_when(&self, edges: &[Edge; 2]) -> Option<bool> {
        let [if_true, if_false] = edges.each_ref().map(|edge| self.blocks.contains(&edge.target));
        (if_true != if_false).then_some(if_true)
    }

    /// The instructions that run in every iteration that ends at `latch`.
    pub fn always_before<'a>(
        &'a self,
        latch: BlockId,
        function: &'a Function,
        graph: &'a Graph,
    ) -> impl Iterator<Item = &'a Instruction> {
        let blocks = graph.dominators(latch).take_while(|block| self.blocks.contains(block));
        blocks.flat_map(|block| &function.blocks[block].instructions)
    }
}
