//! Hoists what does not change out of a loop, by giving the first turn a copy of its own.
//!
//! Moving a null check or a load in front of a loop could raise a fault too early, or one that would never
//! have happened. Peeling cannot: the first turn runs exactly as written. It then dominates all later
//! turns, so `redundancy` removes their invariant loads and checks with no further reasoning.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use crate::ir::analysis::{Definitions, Graph, Locations, Loop, Summaries, find_loops};
use crate::ir::{BlockId, Function, Op};

/// The largest loop that is copied, in instructions. In a longer one, a few saved loads hardly show.
const LARGEST_LOOP: usize = 120;

/// Says whether the function changed. It then needs converting to SSA form again.
pub fn run(function: &mut Function, summaries: &Summaries) -> bool {
    let graph = Graph::of(function);
    let mut loops = find_loops(&graph);
    if loops.is_empty() {
        return false;
    }
    let definitions = Definitions::of(function, &graph);
    loops.retain(|candidate| {
        candidate.instructions(function).nth(LARGEST_LOOP).is_none()
            && candidate.is_innermost(&graph)
            && repeats_work(candidate, function, &graph, &definitions, summaries)
    });
    // Last loop first: if one loop exits straight into the next, its copy then inherits the redirected edge.
    loops.iter().rev().for_each(|chosen| peel(function, &graph, chosen));
    !loops.is_empty()
}

/// Whether every turn makes the same load or check again.
fn repeats_work(
    body: &Loop,
    function: &Function,
    graph: &Graph,
    definitions: &Definitions,
    summaries: &Summaries,
) -> bool {
    // Next to a call, a load costs little, and a hoisted value would only be spilled around it.
    let is_call = |op: &Op| matches!(op, Op::Call(..));
    let written = body.blocks.iter().map(|&id| summaries.written_in(&function.blocks[id]));
    let written = written.fold(Locations::NONE, Locations::union);
    let is_invariant = |op: &Op| {
        let mut invariant = match op {
            Op::Load(access) => !written.overlaps(Locations::of(access)),
            _ => matches!(op, Op::Length(_) | Op::CheckNull(_) | Op::CheckBounds { .. }),
        };
        op.for_each_use(|var| {
            invariant &= definitions.block(var).is_some_and(|id| !body.blocks.contains(&id))
        });
        invariant
    };
    graph.latches(body.header).all(|latch| {
        let always = || body.always_before(latch, function, graph).map(|instruction| &instruction.op);
        always().any(is_invariant) && !always().any(is_call)
    })
}

fn peel(function: &mut Function, graph: &Graph, body: &Loop) {
    let mut originals: Vec<BlockId> = body.blocks.iter().copied().collect();
    originals.sort();
    let numbers = (function.blocks.len()..).map(BlockId::new);
    let copies: FxHashMap<BlockId, BlockId> = originals.iter().copied().zip(numbers).collect();
    for original in originals {
        // The copy's back edges stay as they are, and so lead into the real loop.
        let mut block = function.blocks[original].clone();
        for edge in block.exit.edges_mut().filter(|edge| edge.target != body.header) {
            edge.target = copies.get(&edge.target).copied().unwrap_or(edge.target);
        }
        function.blocks.push(block);
    }
    for &outside in graph.predecessors[body.header].iter().filter(|from| !body.blocks.contains(from)) {
        for edge in function.blocks[outside].exit.edges_mut().filter(|edge| edge.target == body.header) {
            edge.target = copies[&body.header];
        }
    }
}
