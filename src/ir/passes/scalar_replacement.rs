//! Scalar replacement: splits a stack slot into one variable for each of its scalars.
//!
//! A local lives in a slot because its address was taken, usually just to call a method of its struct.
//! Once those calls are inlined no `ref` to it is left, and its fields can live in registers.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ir::{Access, Base, Function, Op, Place, SlotId, TryRegion};

/// Says whether the function changed. It then needs converting to SSA form again.
pub fn split(function: &mut Function) -> bool {
    let mut must_stay = SecondaryMap::<SlotId, bool>::new();
    // The runtime finds a filter's environments by their address.
    for filter in function.regions.values().flat_map(TryRegion::filters) {
        must_stay[filter.environments] = true;
    }
    for instruction in function.instructions() {
        if let Some(Place { base: Base::Slot(slot), .. }) = instruction.op.place() {
            must_stay[slot] |= !matches!(instruction.op, Op::Load(_) | Op::Store(..));
        }
    }
    let mut variables = FxHashMap::default();
    let mut variable_for = |access: Access| match access.place.base {
        Base::Slot(slot) if !must_stay[slot] => {
            Some(*variables.entry(access.place).or_insert_with(|| function.vars.push(access.scalar.kind())))
        }
        _ => None,
    };
    for instruction in function.blocks.values_mut().flat_map(|block| &mut block.instructions) {
        match instruction.op {
            Op::Load(access) if let Some(variable) = variable_for(access) => {
                instruction.op = Op::Copy(variable)
            }
            Op::Store(access, value) if let Some(variable) = variable_for(access) => {
                instruction.results.push(variable);
                instruction.op = Op::Copy(value);
            }
            _ => {}
        }
    }
    !variables.is_empty()
}
