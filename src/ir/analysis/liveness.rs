//! Which references are still needed at each safe point. These become the stack maps.
//!
//! A variable is *live* wherever some path leads on to a use of it. In SSA form that is found by walking
//! backwards from each use until the one definition.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::{Definitions, Graph};
use crate::ir::{BlockId, Edge, Function, Kind, Op, Var};

pub struct Liveness {
    /// References that can point into the heap. Null and string literals do not.
    tracked: SecondaryMap<Var, bool>,
    on_entry: SecondaryMap<BlockId, Vec<Var>>,
}

impl Liveness {
    pub fn of_references(function: &Function, graph: &Graph) -> Liveness {
        let definitions = Definitions::of(function, graph);
        let mut tracked = SecondaryMap::with_capacity(function.vars.len());
        for (var, &kind) in &function.vars {
            tracked[var] = kind == Kind::Ref && !matches!(definitions.op(var), Some(Op::Constant(_)));
        }

        let mut uses = Vec::new();
        for &id in &graph.order {
            let mut record = |var: Var| uses.extend(tracked[var].then_some((var, id)));
            let block = &function.blocks[id];
            block.instructions.iter().for_each(|instruction| instruction.op.for_each_use(&mut record));
            block.exit.for_each_use(record);
        }
        uses.sort_unstable();

        // All uses of one variable come together, so a block has it already if it is the last in its list.
        let mut on_entry = SecondaryMap::<BlockId, Vec<Var>>::new();
        let mut pending = Vec::new();
        for (var, user) in uses {
            pending.push(user);
            while let Some(block) = pending.pop() {
                if definitions.block(var) != Some(block) && on_entry[block].last() != Some(&var) {
                    on_entry[block].push(var);
                    pending.extend(&graph.predecessors[block]);
                }
            }
        }
        Liveness { tracked, on_entry }
    }

    pub fn is_tracked(&self, var: Var) -> bool {
        self.tracked[var]
    }

    /// The references that are live when `block` starts, its parameters aside.
    pub fn on_entry(&self, block: BlockId) -> &[Var] {
        &self.on_entry[block]
    }

    /// The references that are live in an edge's target, and then those that it passes.
    pub fn along(&self, edge: &Edge) -> Vec<Var> {
        let passed = edge.arguments.iter().filter(|&&var| self.tracked[var]);
        self.on_entry[edge.target].iter().chain(passed).copied().collect()
    }

    /// For each safe point of a block, last first: the references that are made before it and used after it.
    pub fn across_safe_points(&self, function: &Function, block: BlockId) -> Vec<Vec<Var>> {
        let block = &function.blocks[block];
        if !block.instructions.iter().any(|instruction| instruction.op.is_safe_point()) {
            return Vec::new();
        }
        let mut live: BTreeSet<Var> =
            block.exit.edges().flat_map(|edge| self.on_entry(edge.target)).copied().collect();
        block.exit.for_each_use(|var| live.extend(self.tracked[var].then_some(var)));

        let mut found = Vec::new();
        for instruction in block.instructions.iter().rev() {
            for result in &instruction.results {
                live.remove(result);
            }
            if instruction.op.is_safe_point() {
                found.push(live.iter().copied().collect());
            }
            instruction.op.for_each_use(|var| live.extend(self.tracked[var].then_some(var)));
        }
        found
    }

    /// Numbers the references so that two which are ever live together differ. One stack slot then serves
    /// each number, and a long function does not get a huge frame. This is linear-scan allocation.
    pub fn share_slots(&self, function: &Function, graph: &Graph) -> SecondaryMap<Var, u32> {
        let mut numbers = SecondaryMap::new();
        // Each number in use, with the end of the interval that has it. The earliest end is on top.
        let mut taken_until = BinaryHeap::new();
        for (var, interval) in self.live_intervals(function, graph) {
            let is_free = taken_until.peek().is_some_and(|&(Reverse(end), _)| end < interval.start);
            let reused = if is_free { taken_until.pop() } else { None };
            numbers[var] = reused.map_or(taken_until.len() as u32, |(_, number)| number);
            taken_until.push((Reverse(interval.end), numbers[var]));
        }
        numbers
    }

    /// From each reference's definition to the last place where it is live, counted in instructions along
    /// `graph.order`. The intervals are in the order of their starts.
    fn live_intervals(&self, function: &Function, graph: &Graph) -> Vec<(Var, Range<usize>)> {
        let mut now = 0;
        let mut starts = Vec::new();
        let mut ends = SecondaryMap::<Var, usize>::new();
        for block in graph.order.iter().map(|&id| &function.blocks[id]) {
            starts.extend(block.parameters.iter().map(|&var| (var, now)));
            for instruction in &block.instructions {
                now += 1;
                instruction.op.for_each_use(|var| ends[var] = now);
                starts.extend(instruction.results.iter().map(|&var| (var, now)));
            }
            now += 1;
            block.exit.for_each_use(|var| ends[var] = now);
            for &var in block.exit.edges().flat_map(|edge| self.on_entry(edge.target)) {
                ends[var] = now;
            }
        }
        starts.retain(|&(var, _)| self.tracked[var]);
        starts.into_iter().map(|(var, start)| (var, start..ends[var])).collect()
    }
}
