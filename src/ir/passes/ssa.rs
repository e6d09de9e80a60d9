//! Puts a function into static single assignment (SSA) form.
//!
//! Each assignment gets a variable of its own. Where two assignments of one source variable meet and the
//! value is still needed, the block gets a parameter. Those places are the *dominance frontiers* of the
//! assignments: the first blocks that can also be reached some other way.
//!
//! The input may be partly in SSA form already. So a pass that copies code can simply assign the same
//! variables again, and leave the repair to this one.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::ir::analysis::{Graph, Occurrences, table_for};
use crate::ir::{BlockId, Constant, Function, Instruction, Op, SourceLine, Var};

type Blocks = SmallVec<[BlockId; 2]>;

pub fn convert(function: &mut Function) {
    let graph = Graph::of(function);
    let occurrences = Occurrences::of(function, &graph);
    let frontiers = dominance_frontiers(&graph);

    let mut renamed = table_for::<Var, bool>(function.vars.len());
    let mut added = SecondaryMap::<BlockId, Vec<Var>>::new();
    let mut marks = SecondaryMap::new();
    let mut zeroes = Vec::new();
    for (var, occurrences) in occurrences.iter().filter(|(_, found)| !found.is_single_assignment(&graph)) {
        renamed[var] = true;
        mark_live_blocks(var, occurrences, &graph, &mut marks);
        if marks[Function::ENTRY].live == Some(var) {
            let zero = Op::Constant(Constant::zero(function.vars[var]));
            zeroes.push(Instruction::new([var], zero, SourceLine::default()));
        }
        let mut pending = occurrences.assigned_in.clone();
        while let Some(block) = pending.pop() {
            for &meeting in &frontiers[block] {
                if marks[meeting].met.replace(var) != Some(var) {
                    pending.push(meeting);
                    added[meeting].extend((marks[meeting].live == Some(var)).then_some(var));
                }
            }
        }
    }

    function.blocks[Function::ENTRY].instructions.splice(0..0, zeroes);
    for &id in &graph.order {
        let block = &mut function.blocks[id];
        block.parameters.extend(&added[id]);
        block.exit.edges_mut().for_each(|edge| edge.arguments.extend(added[edge.target].iter().copied()));
    }
    rename(function, &graph, &renamed);
}

fn dominance_frontiers(graph: &Graph) -> SecondaryMap<BlockId, Blocks> {
    let mut frontiers = SecondaryMap::<BlockId, Blocks>::new();
    for &meeting in &graph.order {
        for &predecessor in &graph.predecessors[meeting] {
            for block in graph.dominators(predecessor) {
                if Some(block) == graph.dominator[meeting] || frontiers[block].last() == Some(&meeting) {
                    break;
                }
                frontiers[block].push(meeting);
            }
        }
    }
    frontiers
}

/// The last variable for which each of these was true of a block, so that nothing has to be cleared.
#[derive(Clone, Default)]
struct Marks {
    assigned: Option<Var>,
    live: Option<Var>,
    met: Option<Var>,
}

/// Marks the blocks that need `var`'s value when they start.
fn mark_live_blocks(
    var: Var,
    occurrences: &Occurrences,
    graph: &Graph,
    marks: &mut SecondaryMap<BlockId, Marks>,
) {
    occurrences.assigned_in.iter().for_each(|&block| marks[block].assigned = Some(var));
    let mut pending = occurrences.read_on_entry_to.clone();
    while let Some(block) = pending.pop() {
        if marks[block].live.replace(var) != Some(var) {
            pending.extend(
                graph.predecessors[block].iter().copied().filter(|&from| marks[from].assigned != Some(var)),
            );
        }
    }
}

/// Gives each assignment a new variable, and each read the nearest assignment that dominates it.
fn rename(function: &mut Function, graph: &Graph, renamed: &SecondaryMap<Var, bool>) {
    type Versions = SecondaryMap<Var, Vec<(BlockId, Var)>>;
    let Function { blocks, vars, names, .. } = function;
    let mut versions = Versions::new();
    for &id in &graph.order {
        let mut assign = |var: &mut Var, versions: &mut Versions| {
            if renamed[*var] {
                let version = vars.push(vars[*var]);
                names.pass_on(*var, version);
                versions[*var].push((id, version));
                *var = version;
            }
        };
        let read = |var: Var, versions: &mut Versions| {
            if !renamed[var] {
                return var;
            }
            while versions[var].pop_if(|(block, _)| !graph.dominates(*block, id)).is_some() {}
            versions[var].last().expect("a variable that is live on entry was given a zero").1
        };
        let block = &mut blocks[id];
        block.parameters.iter_mut().for_each(|var| assign(var, &mut versions));
        for instruction in &mut block.instructions {
            instruction.op.map_uses(|var| read(var, &mut versions));
            instruction.results.iter_mut().for_each(|var| assign(var, &mut versions));
        }
        block.exit.map_uses(|var| read(var, &mut versions));
    }
}
