//! Stack maps under a conservative collector, for `mini heap` alone.
//!
//! To tell a stale word from a needed reference, a snapshot must know which references are live. The usual
//! stack maps would spoil the experiment: their slots are new places for stale words to lie in. So each
//! reference gets a *shadow* slot instead, which holds it with every bit flipped. The collector does not
//! take that for a pointer, and the code never reads it back.
//!
//! A shadow outlasts its reference, so it also tells which method once held a word that has gone stale.

use std::collections::BTreeMap;

use cranelift_codegen::ir::{self as clif, InstBuilder, Value};

use super::Translator;
use crate::ir::analysis::{Graph, Liveness};
use crate::ir::{BlockId, Function, Var};
use crate::jit::machine::{self, POINTER, Region};

pub struct Shadows {
    pub liveness: Liveness,
    /// One for each reference that is live across a safe point.
    slots: BTreeMap<Var, clif::StackSlot>,
    /// The references in locals whose address is taken. They are in every stack map, and not flipped.
    pub permanent: Vec<(clif::StackSlot, u32)>,
    /// What is live across each of the current block's remaining safe points, last first.
    pub upcoming: Vec<Vec<Var>>,
}

impl Shadows {
    pub fn new(function: &Function, graph: &Graph) -> Shadows {
        Shadows {
            liveness: Liveness::of_references(function, graph),
            slots: BTreeMap::new(),
            permanent: Vec::new(),
            upcoming: Vec::new(),
        }
    }
}

impl Translator<'_> {
    pub(super) fn enter_with_shadows(&mut self, id: BlockId) {
        let Some(shadows) = &mut self.shadows else { return };
        shadows.upcoming = shadows.liveness.across_safe_points(self.function, id);
        if id != Function::ENTRY {
            return;
        }
        let across = |&block| shadows.liveness.across_safe_points(self.function, block);
        // A check that fails in a try region becomes a call.
        let to_handlers = self.function.blocks.values().filter_map(|block| block.exit.to_handler());
        let across_checks = to_handlers.map(|edge| shadows.liveness.along(edge));
        for var in self.graph.order.iter().flat_map(across).chain(across_checks).flatten() {
            let create = || self.builder.create_sized_stack_slot(machine::word_slot());
            shadows.slots.entry(var).or_insert_with(create);
        }
        // A shadow left by an earlier call would pass for one of this call's.
        for slot in Vec::from_iter(shadows.slots.values().copied()) {
            let zero = self.address(0);
            self.store_shadow(zero, slot);
        }
    }

    /// Nothing moves, so one store where the reference is defined serves every safe point.
    pub(super) fn cast_shadow(&mut self, var: Var, value: Value) {
        if let Some(&slot) = self.shadows.as_ref().and_then(|shadows| shadows.slots.get(&var)) {
            let flipped = self.builder.ins().bnot(value);
            self.store_shadow(flipped, slot);
        }
    }

    pub(super) fn map_shadows(&mut self, call: clif::Inst, live: &[Var]) {
        let Some(shadows) = &self.shadows else { return };
        let slots = live.iter().map(|var| (shadows.slots[var], 0));
        for (slot, offset) in slots.chain(shadows.permanent.iter().copied()) {
            let entry = clif::UserStackMapEntry { ty: POINTER, slot, offset };
            self.builder.func.dfg.append_user_stack_map_entry(call, entry);
        }
    }

    fn store_shadow(&mut self, value: Value, slot: clif::StackSlot) {
        let address = self.builder.ins().stack_addr(POINTER, slot, 0);
        self.store(Region::Spills, value, address, 0);
    }
}
