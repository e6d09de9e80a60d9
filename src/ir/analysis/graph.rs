//! The control-flow graph and its dominator tree.
//!
//! Block A *dominates* block B if every path from the entry to B goes through A. Whatever A computed or
//! checked is then still known in B, which is the root of most optimisations.

use cranelift_entity::SecondaryMap;

use super::{Lists, table_for};
use crate::ir::{BlockId, Function};

pub struct Graph {
    /// The reachable blocks. Each comes after all its predecessors, back edges aside, and is directly
    /// followed by the blocks that it dominates.
    pub order: Vec<BlockId>,
    /// One entry for each edge, so a block may be listed twice.
    pub predecessors: Lists<BlockId, BlockId>,
    /// The nearest other block that dominates each one.
    pub dominator: SecondaryMap<BlockId, Option<BlockId>>,
    /// The part of `order` that each block dominates.
    dominated: SecondaryMap<BlockId, std::ops::Range<usize>>,
}

impl Graph {
    pub fn of(function: &Function) -> Graph {
        let mut order = postorder(function);
        order.reverse();
        let mut jumps = Vec::with_capacity(2 * order.len());
        for &block in &order {
            function.blocks[block].exit.edges().for_each(|edge| jumps.push((edge.target, block)));
        }
        let predecessors = Lists::from_pairs(function.blocks.len(), &jumps);
        let dominator = table_for(function.blocks.len());
        let dominated = table_for(function.blocks.len());
        let mut graph = Graph { order, predecessors, dominator, dominated };
        graph.find_dominators(function);
        graph.sort_by_dominance(function);
        graph
    }

    /// A block dominates itself too.
    pub fn dominates(&self, earlier: BlockId, later: BlockId) -> bool {
        self.dominated[earlier].contains(&self.dominated[later].start)
    }

    /// Where a block is in `order`.
    pub fn position(&self, block: BlockId) -> usize {
        self.dominated[block].start
    }

    /// The block and each of its dominators, nearest first.
    pub fn dominators(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        std::iter::successors(Some(block), |&block| self.dominator[block])
    }

    pub fn only_predecessor(&self, block: BlockId) -> Option<BlockId> {
        match self.predecessors[block][..] {
            [predecessor] => Some(predecessor),
            _ => None,
        }
    }

    /// The blocks that jump back to `header`. There are some only if it starts a loop.
    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        self.predecessors[header].iter().copied().filter(move |&from| self.dominates(header, from))
    }

    /// A block's dominator is the nearest common dominator of its predecessors. A loop is entered only at
    /// its header, so back edges add nothing, and one sweep is enough.
    fn find_dominators(&mut self, function: &Function) {
        let mut rank = table_for::<_, usize>(function.blocks.len());
        self.order.iter().enumerate().for_each(|(index, &block)| rank[block] = index);
        for &block in &self.order[1..] {
            let common = |mut one: BlockId, mut other: BlockId| {
                while one != other {
                    let later = if rank[one] > rank[other] { &mut one } else { &mut other };
                    *later =
                        self.dominator[*later].expect("only the entry has no dominator, and it ranks first");
                }
                one
            };
            // Latest first: the answer then climbs a long `else if` chain once, not once for each arm.
            let forward =
                self.predecessors[block].iter().rev().copied().filter(|&from| rank[from] < rank[block]);
            self.dominator[block] = forward.reduce(common);
        }
    }

    /// Gives each block a range of positions that is just large enough for what it dominates.
    fn sort_by_dominance(&mut self, function: &Function) {
        let mut size = table_for::<_, usize>(function.blocks.len());
        for &block in self.order.iter().rev() {
            size[block] += 1;
            if let Some(dominator) = self.dominator[block] {
                size[dominator] += size[block];
            }
        }
        let mut next_free = table_for::<_, usize>(function.blocks.len());
        for block in self.order.clone() {
            let start = self.dominator[block].map_or(0, |dominator| {
                next_free[dominator] += size[block];
                next_free[dominator] - size[block]
            });
            self.dominated[block] = start..start + size[block];
            self.order[start] = block;
            next_free[block] = start + 1;
        }
    }
}

/// The reachable blocks, each after its successors.
fn postorder(function: &Function) -> Vec<BlockId> {
    let mut seen = table_for::<_, bool>(function.blocks.len());
    let mut order = Vec::with_capacity(function.blocks.len());
    let mut stack = Vec::with_capacity(2 * function.blocks.len());
    stack.push((Function::ENTRY, false));
    while let Some((block, successors_done)) = stack.pop() {
        if successors_done {
            order.push(block);
        } else if !std::mem::replace(&mut seen[block], true) {
            stack.push((block, true));
            function.blocks[block].exit.edges().for_each(|edge| stack.push((edge.target, false)));
        }
    }
    order
}
