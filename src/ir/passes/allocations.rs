//! Gives consecutive allocations one limit check between them.
//!
//! Besides the saved compare, the first object is then still new when the second is stored into it, so
//! `young_stores` can drop that barrier too.

use cranelift_entity::PrimaryMap;

use crate::ir::{Exit, Function, HeapType, Instruction, Op, TypeId};

/// More would save little, and make each group wait longer for its room.
const MOST_OBJECTS: usize = 8;

/// A group has up to `most_bytes` of fields.
pub fn merge(function: &mut Function, types: &PrimaryMap<TypeId, HeapType>, most_bytes: usize) {
    for block in function.blocks.values_mut() {
        // An allocation that has a handler must be the one to find that there is no memory.
        let guarded = block.instructions.pop_if(|_| matches!(block.exit, Exit::Invoke(_)));
        let mut remaining = std::mem::take(&mut block.instructions).into_iter();
        // How many of the `new`s ahead have room reserved already.
        let mut reserved = 0;
        while let Some(mut instruction) = remaining.next() {
            if let Op::New(id) = instruction.op {
                if reserved == 0 {
                    let group = group_from(&instruction, remaining.as_slice(), types, most_bytes);
                    if group.len() > 1 {
                        reserved = group.len();
                        block.instructions.push(Instruction::new([], Op::Reserve(group), instruction.origin));
                    }
                }
                if reserved > 0 {
                    instruction.op = Op::NewReserved(id);
                    reserved -= 1;
                }
            }
            block.instructions.push(instruction);
        }
        block.instructions.extend(guarded);
    }
}

/// The types allocated from `first` on, until any other kind of safe point, which could take the buffer away.
fn group_from(
    first: &Instruction,
    following: &[Instruction],
    types: &PrimaryMap<TypeId, HeapType>,
    most_bytes: usize,
) -> Vec<TypeId> {
    let mut group = Vec::new();
    let mut bytes = 0;
    let safe_points = std::iter::once(first).chain(following).filter(|it| it.op.is_safe_point());
    for instruction in safe_points.take(MOST_OBJECTS) {
        let Op::New(id) = instruction.op else { break };
        bytes += types[id].layout.size as usize;
        if bytes > most_bytes {
            break;
        }
        group.push(id);
    }
    group
}
