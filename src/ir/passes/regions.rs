//! Removes the try regions that make no difference.
//!
//! Nothing in the region may be able to throw. Or it is that of a `finally` which does nothing, as inlining shows
//! of most `foreach` loops. Or it is that of a `finally` with no `catch` anywhere around it, in a program with
//! no cleanup of its own: an exception there ends the program, which cannot tell that the block was skipped.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::analysis::{Definitions, Graph, can_throw, handlers};
use crate::ir::{Block, Exit, Function, Op, RegionId};

/// Says whether a region went. Afterwards, no instruction names a region that is never entered.
/// `is_unwound` is whether an exception that leaves the function must run its `finally` blocks.
pub fn prune(function: &mut Function, is_unwound: bool) -> bool {
    if function.regions.is_empty() {
        return false;
    }
    let needed = find_needed(function, is_unwound);
    let mut replacement = SecondaryMap::<RegionId, Option<RegionId>>::new();
    for id in function.regions.keys() {
        replacement[id] = function.regions_around(Some(id)).find(|&around| needed.contains(around));
    }
    let replace = |region: &mut Option<RegionId>| *region = region.and_then(|id| replacement[id]);

    let mut changed = false;
    function.regions.values_mut().for_each(|region| replace(&mut region.outer));
    for block in function.blocks.values_mut() {
        block.instructions.iter_mut().for_each(|instruction| replace(&mut instruction.origin.region));
        replace(&mut block.exit_origin.region);
        if let Exit::Try(region, [body, _]) = &block.exit
            && !needed.contains(*region)
        {
            block.exit = Exit::Jump(body.clone());
            changed = true;
        }
    }
    if function.regions.keys().all(|id| !needed.contains(id)) {
        function.regions.clear();
    }
    remove_unread_saves(function);
    changed
}

fn find_needed(function: &Function, is_unwound: bool) -> EntitySet<RegionId> {
    let graph = Graph::of(function);
    let definitions = Definitions::of(function, &graph);
    let mut throwing = EntitySet::new();
    for instruction in graph.order.iter().flat_map(|&id| &function.blocks[id].instructions) {
        if can_throw(instruction, function, &definitions) {
            throwing.extend(function.regions_around(instruction.origin.region));
        }
    }
    let mut needed = EntitySet::new();
    for (id, &handler) in handlers(function, &graph.order).iter() {
        let Some(handler) = handler else { continue };
        let is_entered = throwing.contains(id) && (is_unwound || function.has_catch_around(Some(id)));
        if is_entered && !only_passes_on(&function.blocks[handler]) {
            needed.insert(id);
        }
    }
    needed
}

fn only_passes_on(handler: &Block) -> bool {
    matches!(&handler.instructions[..], [first, second]
        if first.op == Op::Caught && matches!(second.op, Op::Unwind { .. }))
}

fn remove_unread_saves(function: &mut Function) {
    let mut restored = EntitySet::new();
    for instruction in Graph::of(function).order.iter().flat_map(|&id| &function.blocks[id].instructions) {
        if let Op::Restore(slot) = instruction.op {
            restored.insert(slot);
        }
    }
    for block in function.blocks.values_mut() {
        block.instructions.retain(|it| !matches!(it.op, Op::Save(slot, _) if !restored.contains(slot)));
    }
}
