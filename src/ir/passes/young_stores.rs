//! Drops the write barrier from a store into an object that was allocated since the last safe point.
//!
//! A generational barrier looks for old objects that point at young ones, and such an object cannot be old
//! yet. This is wrong for a collector that stops threads by signal: it can mark the object at any instant.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};

use crate::ir::analysis::{Definitions, Graph};
use crate::ir::{Base, BlockId, Function, HeapType, Instruction, Op, Scalar, TypeId, Var};

/// An object with more than `largest` bytes of fields or elements may be born old.
pub fn mark(function: &mut Function, types: &PrimaryMap<TypeId, HeapType>, largest: usize) {
    let graph = Graph::of(function);
    let definitions = Definitions::of(function, &graph);
    let is_small = |instruction: &&Instruction| {
        let (id, count) = match instruction.op {
            Op::New(id) | Op::NewReserved(id) => (id, 1),
            Op::NewArray(id, length) if let Some(count) = definitions.int(length) => (id, count as u32),
            _ => return false,
        };
        types[id].layout.size.saturating_mul(count) as usize <= largest
    };
    let mut small = EntitySet::new();
    small.extend(function.instructions().filter(is_small).map(|it| it.results[0]));
    // An object is young at the start of a block if it is so at the end of every predecessor.
    // A back edge has no entry yet when its loop is reached, so nothing counts as young there.
    let mut young_on_exit = SecondaryMap::<BlockId, Vec<Var>>::new();
    for &id in &graph.order {
        let predecessors = &graph.predecessors[id];
        let mut young = predecessors.first().map_or(Vec::new(), |&from| young_on_exit[from].clone());
        young.retain(|object| predecessors.iter().all(|&from| young_on_exit[from].contains(object)));

        for instruction in &mut function.blocks[id].instructions {
            if instruction.op.is_safe_point() {
                young.clear();
            }
            young.extend(instruction.results.iter().filter(|&&var| small.contains(var)));
            if let Op::Store(access, value) = instruction.op
                && let Base::Object(object) | Base::Element { array: object, .. } = access.place.base
                && access.scalar == Scalar::Ref
                && young.contains(&object)
            {
                instruction.op = Op::StoreYoung(access, value);
            }
        }
        young_on_exit[id] = young;
    }
}
