//! Drops the write barrier from a store into an object that was allocated since the last safe point.
//!
//! A generational barrier looks for old objects that point at young ones, and such an object cannot be old
//! yet. This is wrong for a collector that stops threads by signal: it can mark the object at any instant.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::ir::analysis::Graph;
use crate::ir::{Base, BlockId, Function, HeapType, Op, Scalar, TypeId, Var};

/// Well under the size at which any collector allocates straight into an old space.
const LARGEST_YOUNG_BYTES: u32 = 4096;

pub fn mark(function: &mut Function, types: &PrimaryMap<TypeId, HeapType>) {
    let graph = Graph::of(function);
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
            match instruction.op {
                Op::New(id) | Op::NewReserved(id) if types[id].layout.size <= LARGEST_YOUNG_BYTES => {
                    young.extend(&instruction.results);
                }
                Op::Store(access, value)
                    if access.scalar == Scalar::Ref
                        && matches!(access.place.base, Base::Object(object) if young.contains(&object)) =>
                {
                    instruction.op = Op::StoreYoung(access, value);
                }
                _ => {}
            }
        }
        young_on_exit[id] = young;
    }
}
