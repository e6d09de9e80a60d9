//! Gives consecutive allocations one limit check between them.
//!
//! Besides the saved compare, the first object is then still new when the second is stored into it, so
//! `young_stores` can drop that barrier too.

use cranelift_entity::PrimaryMap;

use crate::ir::{Function, HeapType, Instruction, Op, TypeId};

/// More would save little, and make each group wait longer for its room.
const MOST_OBJECTS: usize = 8;

/// A group has up to `most_bytes` of fields.
pub fn merge(function: &mut Function, types: &PrimaryMap<TypeId, HeapType>, most_bytes: usize) {
    for block in function.blocks.values_mut() {
        let mut remaining = std::mem::take(&mut block.instructions).into_iter();
        let mut reserved = 0;
        while let Some(instruction) = remaining.as_slice().first() {
            if reserved == 0 && matches!(instruction.op, Op::New(_)) {
                let group = group_at_start(remaining.as_slice(), types, most_bytes);
                if group.len() > 1 {
                    reserved = group.len();
                    block.instructions.push(Instruction::new([], Op::Reserve(group), instruction.origin));
                }
            }
            block.instructions.extend(remaining.next().map(|instruction| match instruction.op {
                Op::New(id) if reserved > 0 => {
                    reserved -= 1;
                    Instruction { op: Op::NewReserved(id), ..instruction }
                }
                _ => instruction,
            }));
        }
    }
}

/// The types allocated before any other kind of safe point, which could take the buffer away.
fn group_at_start(
    instructions: &[Instruction],
    types: &PrimaryMap<TypeId, HeapType>,
    most_bytes: usize,
) -> Vec<TypeId> {
    let mut bytes = 0;
    let safe_points = instructions.iter().filter(|instruction| instruction.op.is_safe_point());
    let group = safe_points.map_while(|instruction| match instruction.op {
        Op::New(id) => {
            bytes += types[id].layout.size as usize;
            (bytes <= most_bytes).then_some(id)
        }
        _ => None,
    });
    group.take(MOST_OBJECTS).collect()
}
