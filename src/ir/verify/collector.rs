//! What the collector relies on. Code that breaks these rules runs well until a collection comes at the wrong
//! moment.

use cranelift_entity::SecondaryMap;

use super::rule::{Rule, Violation};
use crate::ir::analysis::Graph;
use crate::ir::{Base, BlockId, Function, Instruction, Op, TypeId, Var};

/// A safe point may take the thread's buffer away, and with it the room that was reserved.
pub fn check_reservations(function: &Function, graph: &Graph) -> Result<(), Violation> {
    for &id in &graph.order {
        let block = &function.blocks[id];
        let mut reserved: &[TypeId] = &[];
        for instruction in &block.instructions {
            if instruction.op.is_safe_point() {
                Rule::Reservation.require(reserved.is_empty(), id, instruction)?;
            }
            match &instruction.op {
                Op::Reserve(types) => reserved = types,
                Op::NewReserved(made) => {
                    Rule::Reservation.require(reserved.split_off_first() == Some(made), id, instruction)?;
                }
                _ => {}
            }
        }
        Rule::Reservation.require(reserved.is_empty(), id, &block.exit)?;
    }
    Ok(())
}

/// An object that has lived through a safe point may be old, and a store into it needs its barrier.
pub fn check_young_stores(function: &Function, graph: &Graph) -> Result<(), Violation> {
    if !function.instructions().any(|instruction| matches!(instruction.op, Op::StoreYoung(..))) {
        return Ok(());
    }
    // A back edge has no entry yet when its loop is reached, so nothing is young there.
    let mut young_on_exit = SecondaryMap::<BlockId, Vec<Var>>::new();
    for &id in &graph.order {
        let mut ways_in = graph.predecessors[id].iter().map(|&from| &young_on_exit[from]);
        let mut young = ways_in.next().cloned().unwrap_or_default();
        ways_in.for_each(|other| young.retain(|object| other.contains(object)));
        for instruction in &function.blocks[id].instructions {
            if instruction.op.is_safe_point() {
                young.clear();
            }
            match instruction.op {
                Op::New(_) | Op::NewArray(..) | Op::NewReserved(_) => young.extend(&instruction.results),
                Op::StoreYoung(access, _) => {
                    let is_young = match access.place.base {
                        Base::Object(object) | Base::Element { array: object, .. } => young.contains(&object),
                        _ => false,
                    };
                    Rule::YoungStore.require(is_young, id, instruction)?;
                }
                _ => {}
            }
        }
        young_on_exit[id] = young;
    }
    Ok(())
}

/// A thread in a loop that neither polls nor allocates would keep a collection waiting for ever.
pub fn check_polls(function: &Function, graph: &Graph) -> Result<(), Violation> {
    let can_stop =
        |it: &Instruction| matches!(it.op, Op::Poll | Op::New(_) | Op::NewArray(..) | Op::Reserve(_));
    for &header in graph.order.iter().filter(|&&id| !function.blocks[id].is_strip_header) {
        for latch in graph.latches(header) {
            let in_every_iteration = graph.dominators(latch).take_while(|&id| graph.dominates(header, id));
            let mut instructions = in_every_iteration.flat_map(|id| &function.blocks[id].instructions);
            Rule::LoopPolls.require(instructions.any(can_stop), latch, &function.blocks[latch].exit)?;
        }
    }
    Ok(())
}
