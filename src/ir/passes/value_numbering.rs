//! Value numbering: removes an instruction when a dominating one has done the same already.
//!
//! That covers arithmetic, lengths, null and bounds checks, and loads. A load is the same as an earlier
//! load or store only if nothing in between may have written its location. To see that, each class of
//! locations carries the time of its last possible write, and that time is part of the load's identity.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::analysis::{Definitions, Fact, Graph, Locations, Summaries};
use crate::ir::{Access, BlockId, Comparison, Constant, Function, Instruction, Op, Var};

/// How many blocks are searched for writes before a meeting point. Past it, anything may have been written.
const WRITE_SEARCH_BLOCKS: usize = 200;

type Time = u32;
type LastWrites = [Time; Locations::CLASSES];

/// Says whether the function changed.
pub fn remove(function: &mut Function, summaries: &Summaries) -> bool {
    let graph = Graph::of(function);
    let not_null = non_null_on_entry(function, &graph);
    let written: Vec<Locations> = function.blocks.values().map(|block| summaries.written_in(block)).collect();
    let mut pass = Pass {
        graph: &graph,
        summaries,
        block: Function::ENTRY,
        available: FxHashMap::default(),
        replaced: SecondaryMap::new(),
        last_writes: [0; Locations::CLASSES],
        now: 0,
        changed: false,
    };
    // The state of memory at the end of each block on the way down the dominator tree.
    let mut ancestors: Vec<(BlockId, LastWrites)> = Vec::new();
    for &id in &graph.order {
        while ancestors.pop_if(|(ancestor, _)| !graph.dominates(*ancestor, id)).is_some() {}
        if let Some((_, last_writes)) = ancestors.last() {
            pass.last_writes = *last_writes;
        }
        pass.block = id;
        pass.write(written_since_dominator(id, &graph, &written));
        if let Some(object) = not_null[id] {
            pass.find_or_record(Op::CheckNull(pass.replaced[object].unwrap_or(object)), 0, None);
        }
        function.blocks[id].instructions.retain_mut(|instruction| pass.visit(instruction));
        ancestors.push((id, pass.last_writes));
    }
    pass.changed
}

/// The reference, if any, that a branch into each block has just found not to be null.
fn non_null_on_entry(function: &Function, graph: &Graph) -> SecondaryMap<BlockId, Option<Var>> {
    let definitions = Definitions::of(function, graph);
    let is_null = |var| matches!(definitions.op(var), Some(Op::Constant(Constant::Null)));
    let mut found = SecondaryMap::new();
    for &id in &graph.order {
        if let Some(Fact(Comparison::NotEqual, left, right)) = definitions.fact_on_entry(id) {
            found[id] = is_null(right).then_some(left).or(is_null(left).then_some(right));
        }
    }
    found
}

/// What may be written on some path from a block's dominator to the block. For a loop's header, those paths
/// include the whole loop.
fn written_since_dominator(id: BlockId, graph: &Graph, written: &[Locations]) -> Locations {
    let mut found = Locations::NONE;
    let mut seen = FxHashSet::default();
    let mut pending = graph.predecessors[id].to_vec();
    while let Some(block) = pending.pop() {
        if Some(block) != graph.dominator[id] && seen.insert(block) {
            if seen.len() > WRITE_SEARCH_BLOCKS {
                return Locations::ALL;
            }
            found = found.union(written[block.as_u32() as usize]);
            pending.extend(graph.predecessors[block].iter().copied());
        }
    }
    found
}

struct Pass<'a> {
    graph: &'a Graph,
    summaries: &'a Summaries,
    block: BlockId,
    /// Where each operation was last done, and its result.
    available: FxHashMap<(Op, Time), (BlockId, Option<Var>)>,
    replaced: SecondaryMap<Var, Option<Var>>,
    last_writes: LastWrites,
    now: Time,
    changed: bool,
}

impl Pass<'_> {
    /// Says whether the instruction stays. One with a result stays as a copy, which is cleaned up later.
    fn visit(&mut self, instruction: &mut Instruction) -> bool {
        instruction.op.map_uses(|var| self.replaced[var].unwrap_or(var));
        self.write(self.summaries.written_by(&instruction.op));
        let result = instruction.results.first().copied();
        let earlier = match instruction.op {
            Op::Load(access) if !access.volatile => self.find_or_record_load(access, result),
            // Storing a small integer cuts it, so the variable may not be what a load would give.
            Op::Store(access, value) if !access.volatile && access.scalar.size() >= 4 => {
                self.find_or_record_load(access, Some(value));
                None
            }
            ref op if op.depends_only_on_operands() => self.find_or_record(op.clone(), 0, result),
            _ => None,
        };
        self.changed |= earlier.is_some();
        match (earlier, result) {
            (Some(Some(value)), Some(result)) => {
                self.replaced[result] = Some(value);
                instruction.op = Op::Copy(value);
                true
            }
            _ => earlier.is_none(),
        }
    }

    fn write(&mut self, locations: Locations) {
        self.now += 1;
        locations.classes().for_each(|class| self.last_writes[class] = self.now);
    }

    fn find_or_record_load(&mut self, access: Access, value: Option<Var>) -> Option<Option<Var>> {
        let time = Locations::of(&access).classes().map(|class| self.last_writes[class]).max().unwrap_or(0);
        self.find_or_record(Op::Load(Access { label: None, ..access }), time, value)
    }

    /// Gives the result of a dominating twin of this operation, or else notes the operation for later ones.
    fn find_or_record(&mut self, op: Op, time: Time, result: Option<Var>) -> Option<Option<Var>> {
        let key = (op, time);
        match self.available.get(&key) {
            Some(&(block, earlier)) if self.graph.dominates(block, self.block) => Some(earlier),
            _ => {
                self.available.insert(key, (self.block, result));
                None
            }
        }
    }
}
