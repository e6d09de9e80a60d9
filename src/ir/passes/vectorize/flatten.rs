//! Takes the control flow out of an iteration, since all lanes of a vector must go the same way.
//!
//! Both sides of each branch are computed, and a select picks a value where they meet. All loads see memory as it
//! was when the iteration began, and each place gets one store, at the end.

use rustc_hash::FxHashMap;

use super::dataflow::Dataflow;
use super::division::divide;
use crate::ir::analysis::{Graph, Loop};
use crate::ir::{Access, BlockId, Edge, Exit, Function, Instruction, Kind, Op, Scalar, Var};

#[derive(Default)]
pub struct Iteration {
    pub reads: Vec<Read>,
    pub writes: Vec<Write>,
    /// The null and bounds checks that strip mining has left.
    pub checks: Vec<Op>,
    /// The condition on which it leaves the loop early.
    pub leaves: Option<Var>,
    /// What it passes to the next iteration.
    pub passes: Vec<Var>,
}

pub struct Read {
    pub access: Access,
    pub value: Var,
    /// Whether the loop as written might not get this far, so that the place might not exist.
    pub is_speculative: bool,
    /// How many of the writes had begun when the place was last read.
    pub writes_before: usize,
}

pub struct Write {
    pub access: Access,
    pub value: Var,
    /// `None` if every iteration writes.
    pub condition: Option<Var>,
    blocks: Vec<BlockId>,
}

/// Gives nothing if the loop calls, allocates or does anything else that a vector cannot. It has one latch.
pub fn flatten(body: &Loop, function: &Function, graph: &Graph, flow: &mut Dataflow) -> Option<Iteration> {
    let mut blocks = Vec::from_iter(body.blocks.iter().copied());
    blocks.sort_by_key(|&id| graph.position(id));
    if blocks.iter().any(|&id| !matches!(function.blocks[id].exit, Exit::Jump(_) | Exit::Branch(..))) {
        return None;
    }
    let [no, yes] = [0, 1].map(|value| flow.integer(Kind::I32, value));
    let (renamed, iteration) = Default::default();
    Flattener { function, graph, blocks: &blocks, flow, no, yes, renamed, iteration }.run()
}

struct Flattener<'a, 'f> {
    function: &'a Function,
    graph: &'a Graph,
    /// From the header to the latch, each after those that lead to it.
    blocks: &'a [BlockId],
    flow: &'a mut Dataflow<'f>,
    no: Var,
    yes: Var,
    /// The node for each of the loop's variables.
    renamed: FxHashMap<Var, Var>,
    iteration: Iteration,
}

impl Flattener<'_, '_> {
    fn run(mut self) -> Option<Iteration> {
        let (blocks, function) = (self.blocks, self.function);
        let (header, latch) = (blocks[0], *blocks.last()?);
        let mut early_edges =
            blocks.iter().filter(|&&id| id != latch).flat_map(|&id| function.blocks[id].exit.edges());
        let may_leave = early_edges.any(|edge| !blocks.contains(&edge.target));
        for &id in blocks {
            if id != header {
                self.merge_parameters(id)?;
            }
            let is_speculative = may_leave || !self.graph.dominates(id, latch);
            for instruction in &function.blocks[id].instructions {
                self.add(instruction, id, is_speculative)?;
            }
        }
        let (no, yes) = (self.no, self.yes);
        let leaves = self.choose(header, latch, |edge| match edge.target {
            target if target == latch => Some(no),
            target => (!blocks.contains(&target)).then_some(yes),
        });
        let back_edge = function.blocks[latch].exit.edges().find(|edge| edge.target == header)?;
        let passes = back_edge.arguments.iter().map(|&var| self.node(var)).collect();
        Some(Iteration { leaves: leaves.filter(|&leaves| leaves != no), passes, ..self.iteration })
    }

    fn node(&self, var: Var) -> Var {
        self.renamed.get(&var).copied().unwrap_or(var)
    }

    fn merge_parameters(&mut self, id: BlockId) -> Option<()> {
        let fork = self.graph.dominator[id]?;
        for (position, &parameter) in self.function.blocks[id].parameters.iter().enumerate() {
            let value =
                self.choose(fork, id, |edge| (edge.target == id).then(|| edge.arguments[position]))?;
            self.renamed.insert(parameter, value);
        }
        Some(())
    }

    fn add(&mut self, instruction: &Instruction, block: BlockId, is_speculative: bool) -> Option<()> {
        let mut op = instruction.op.clone();
        op.map_uses(|var| self.node(var));
        let value = match op {
            Op::CheckNull(_) | Op::CheckBounds { .. } => {
                self.iteration.checks.push(op);
                return Some(());
            }
            Op::Store(access, value) if !access.volatile => return self.write(access, value, block),
            Op::Load(access) if !access.volatile => self.read(access, is_speculative),
            Op::Copy(value) => value,
            Op::Select { condition, if_true, if_false } => self.flow.select(condition, if_true, if_false),
            Op::Binary(op, left, right) if instruction.may_throw(&self.function.vars) => {
                divide(self.flow, op, left, right)?
            }
            Op::IsType(..) => return None,
            _ if op.depends_only_on_operands() => {
                self.flow.add(self.function.vars[instruction.results[0]], op)
            }
            _ => return None,
        };
        self.renamed.insert(instruction.results[0], value);
        Some(())
    }

    fn read(&mut self, access: Access, is_speculative: bool) -> Var {
        let Iteration { reads, writes, .. } = &mut self.iteration;
        let position = reads.iter().position(|read| is_same(read.access, access)).unwrap_or_else(|| {
            let value = self.flow.add(access.scalar.kind(), Op::Load(access));
            reads.push(Read { access, value, is_speculative, writes_before: 0 });
            reads.len() - 1
        });
        let read = &mut reads[position];
        read.is_speculative &= is_speculative;
        read.writes_before = writes.len();

        let Some(write) = writes.iter().find(|write| write.access.place == access.place) else {
            return read.value;
        };
        let stored = match access.scalar {
            to if to.size() < 4 => {
                self.flow.add(Kind::I32, Op::Convert { from: Scalar::I32, to, value: write.value })
            }
            _ => write.value,
        };
        self.flow.select(write.condition.unwrap_or(self.yes), stored, read.value)
    }

    fn write(&mut self, access: Access, value: Var, block: BlockId) -> Option<()> {
        let writes = &mut self.iteration.writes;
        let position =
            writes.iter().position(|write| write.access.place == access.place).unwrap_or_else(|| {
                writes.push(Write { access, value, condition: None, blocks: Vec::new() });
                writes.len() - 1
            });
        let blocks = [&writes[position].blocks[..], &[block]].concat();
        let is_here = self.passes_through(&[block])?;
        let value = self.flow.select(is_here, value, self.iteration.writes[position].value);
        let condition = Some(self.passes_through(&blocks)?).filter(|&condition| condition != self.yes);
        self.iteration.writes[position] = Write { access, value, condition, blocks };
        Some(())
    }

    /// The condition on which an iteration that stays in the loop runs any of these blocks, which are in order.
    fn passes_through(&mut self, some: &[BlockId]) -> Option<Var> {
        let (no, yes, blocks) = (self.no, self.yes, self.blocks);
        if some[0] == blocks[0] {
            return Some(yes);
        }
        let last = *some.last()?;
        let later = &blocks[blocks.iter().position(|&id| id == last)?..];
        self.choose(blocks[0], last, |edge| match edge.target {
            target if some.contains(&target) => Some(yes),
            target => later.contains(&target).then_some(no),
        })
    }

    /// Follows each path from `start` until `outcome` gives a value for one of its edges, and selects among those
    /// values. A path that has found none by `end` does not matter.
    fn choose(
        &mut self,
        start: BlockId,
        end: BlockId,
        outcome: impl Fn(&Edge) -> Option<Var>,
    ) -> Option<Var> {
        let between = self.graph.position(start)..self.graph.position(end);
        let mut chosen = FxHashMap::default();
        for &id in self.blocks.iter().rev().filter(|&&id| between.contains(&self.graph.position(id))) {
            let along = |edge| outcome(edge).map(|var| self.node(var)).or(chosen.get(&edge.target).copied());
            let value = match &self.function.blocks[id].exit {
                Exit::Branch(condition, [one, other])
                    if let Some((one, other)) = along(one).zip(along(other)) =>
                {
                    Some(self.flow.select(self.node(*condition), one, other))
                }
                exit => exit.edges().find_map(along),
            };
            chosen.extend(value.map(|value| (id, value)));
        }
        chosen.get(&start).copied()
    }
}

fn is_same(one: Access, other: Access) -> bool {
    (one.place, one.scalar) == (other.place, other.scalar)
}
