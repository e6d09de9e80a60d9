//! Gives consecutive allocations one limit check between them.
//!
//! Besides the saved compare, the first object is then still new when the second is stored into it, so
//! `young_stores` can drop that barrier too.

use cranelift_entity::PrimaryMap;

use crate::ir::{Function, HeapType, Instruction, Op, TypeId};

/// The most field bytes and objects in one group, so that a group always fits a freshly filled buffer.
const LARGEST_GROUP_BYTES: u32 = 384;
const LARGEST_GROUP: usize = 8;

pub fn merge(function: &mut Function, types: &PrimaryMap<TypeId, HeapType>) {
    for block in function.blocks.values_mut() {
        let mut remaining = std::mem::take(&mut block.instructions).into_iter();
        let mut reserved = 0;
        while let Some(instruction) = remaining.as_slice().first() {
            if reserved == 0 && matches!(instruction.op, Op::New(_)) {
                let group = group_at_start(remaining.as_slice(), types);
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
fn group_at_start(instructions: &[Instruction], types: &PrimaryMap<TypeId, HeapType>) -> Vec<TypeId> {
    let mut bytes = 0;
    let safe_points = instructions.iter().filter(|instruction| instruction.op.is_safe_point());
    let group = safe_points.map_while(|instruction| match instruction.op {
        Op::New(id) => {
            bytes += types[id].layout.size;
            (bytes <= LARGEST_GROUP_BYTES).then_some(id)
        }
        _ => None,
    });
    group.take(LARGEST_GROUP).collect()
}
