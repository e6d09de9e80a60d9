//! A function's total register pressure, which is what makes it slow to compile beyond its size.
//!
//! Each value counts once for every jump that it is live across, since the register allocator follows it there.
//! A reference also counts once for every safe point, whose stack map lists it. So N values that all stay live
//! across N branches or calls count N². Whatever may throw in a try region is a jump to its handler.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::{Graph, Occurrences};
use crate::ir::{Block, BlockId, Exit, Function, Kind, RegionId, Var};

/// Takes time in proportion to the function's size and `limit`, however great the pressure is. The function need
/// not be in SSA form.
pub fn pressure_exceeds(function: &Function, limit: usize) -> bool {
    // The references in a local whose address is taken are in every stack map.
    let in_slots: usize = function.slots.values().map(|slot| slot.references().count()).sum();
    let safe_points = function.instructions().filter(|it| it.op.is_safe_point()).count();
    let jumps: usize = function.blocks.values().map(|block| block.exit.edges().count()).sum();
    let mut throws = SecondaryMap::<RegionId, usize>::new();
    for instruction in function.instructions().filter(|it| it.may_throw(&function.vars)) {
        instruction.origin.region.into_iter().for_each(|region| throws[region] += 1);
    }
    let jumps = jumps + throws.values().sum::<usize>();
    // Nearly every function would pass even if all its values were live everywhere.
    if (function.vars.len() + in_slots) * (safe_points + jumps) <= limit {
        return false;
    }

    let graph = Graph::of(function);
    let mut total = in_slots * safe_points;
    let mut references_on_exit = SecondaryMap::<BlockId, Vec<Var>>::new();
    // The last variable for which each was true of a block, so that nothing has to be cleared.
    let mut assigns = SecondaryMap::<BlockId, Option<Var>>::new();
    let mut needs_on_entry = SecondaryMap::<BlockId, Option<Var>>::new();
    for (var, occurrences) in Occurrences::of(function, &graph).iter() {
        occurrences.assigned_in.iter().for_each(|&block| assigns[block] = Some(var));
        // Walks backwards from the reads to the assignments.
        let mut pending = occurrences.read_on_entry_to.to_vec();
        while let Some(block) = pending.pop() {
            if needs_on_entry[block].replace(var) == Some(var) {
                continue;
            }
            for &from in &graph.predecessors[block] {
                total += match &function.blocks[from].exit {
                    // A region may have several ways in, but its throws count once.
                    Exit::Try(region, [_, handler])
                        if handler.target == block && from == graph.predecessors[block][0] =>
                    {
                        throws[*region]
                    }
                    _ => 1,
                };
                if function.vars[var] == Kind::Ref {
                    references_on_exit[from].push(var);
                }
                if assigns[from] != Some(var) {
                    pending.push(from);
                }
            }
        }
        if total > limit {
            return true;
        }
    }
    for &id in &graph.order {
        total += stack_map_entries(&function.blocks[id], &references_on_exit[id], function);
    }
    total > limit
}

/// How many references are live across each safe point of a block, in sum.
fn stack_map_entries(block: &Block, live_on_exit: &[Var], function: &Function) -> usize {
    let as_reference = |var: Var| (function.vars[var] == Kind::Ref).then_some(var);
    let mut live: FxHashSet<Var> = live_on_exit.iter().copied().collect();
    block.exit.for_each_use(|var| live.extend(as_reference(var)));
    let mut entries = 0;
    for instruction in block.instructions.iter().rev() {
        for result in &instruction.results {
            live.remove(result);
        }
        if instruction.op.is_safe_point() {
            entries += live.len();
        }
        instruction.op.for_each_use(|var| live.extend(as_reference(var)));
    }
    entries
}
