//! Lets a handler see the variables that its region assigns.
//!
//! The graph shows a handler as entered before its region has done anything, so SSA form would give it the old
//! value. Such a variable is therefore *written through* to a slot: saved after every assignment, and restored in
//! the handler. All other code goes on reading the variable. [`landings`](super::landings) removes the slot again.

use std::mem::take;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::ir::analysis::{Graph, Occurrences, handlers};
use crate::ir::{BlockId, Function, Instruction, Layout, Op, RegionId, SlotId, Var};

/// It comes just before `ssa`, while a variable still stands for all its assignments.
pub fn run(function: &mut Function) {
    if function.regions.is_empty() {
        return;
    }
    let mut slots = SecondaryMap::<Var, Option<SlotId>>::new();
    let mut restores = SecondaryMap::<BlockId, Vec<Instruction>>::new();
    for (var, handler) in needed_by_handlers(function) {
        let slot = *slots[var].get_or_insert_with(|| function.slots.push(Layout::default()));
        restores[handler].push(Instruction::new([var], Op::Restore(slot), Default::default()));
    }
    let save =
        |var: Var| slots[var].map(|slot| Instruction::new([], Op::Save(slot, var), Default::default()));
    for (id, block) in function.blocks.iter_mut() {
        let mut instructions = Vec::from_iter(block.parameters.iter().copied().filter_map(save));
        instructions.append(&mut restores[id]);
        for instruction in take(&mut block.instructions) {
            let results = instruction.results.clone();
            instructions.push(instruction);
            instructions.extend(results.into_iter().filter_map(save));
        }
        block.instructions = instructions;
    }
}

/// Each variable that is live in a handler and assigned in its region, with that handler.
fn needed_by_handlers(function: &Function) -> Vec<(Var, BlockId)> {
    let graph = Graph::of(function);
    let handlers = handlers(function, &graph.order);
    let mut assigned_in = SecondaryMap::<Var, Vec<RegionId>>::new();
    for instruction in graph.order.iter().flat_map(|&id| &function.blocks[id].instructions) {
        instruction.results.iter().for_each(|&var| assigned_in[var].extend(instruction.origin.region));
    }

    let mut needed = Vec::new();
    for (var, occurrences) in Occurrences::of(function, &graph).iter() {
        if assigned_in[var].is_empty() || occurrences.is_single_assignment(&graph) {
            continue;
        }
        let mut live_in = live_blocks(occurrences, &graph);
        for region in assigned_in[var].iter().flat_map(|&region| function.regions_around(Some(region))) {
            let handler = handlers[region].filter(|handler| live_in.remove(handler));
            needed.extend(handler.map(|handler| (var, handler)));
        }
    }
    needed
}

/// The blocks that need a variable's value when they start.
fn live_blocks(occurrences: &Occurrences, graph: &Graph) -> FxHashSet<BlockId> {
    let assigning = FxHashSet::from_iter(&occurrences.assigned_in);
    let mut live = FxHashSet::default();
    let mut pending = occurrences.read_on_entry_to.clone();
    while let Some(block) = pending.pop() {
        if live.insert(block) {
            pending
                .extend(graph.predecessors[block].iter().copied().filter(|from| !assigning.contains(from)));
        }
    }
    live
}
