//! Safe points and stack maps: how a moving collector finds and updates the references in a frame.
//!
//! Just before a safe point, each live reference is saved to a stack slot, and the stack map lists those
//! slots. Afterwards it is loaded again, perhaps with a new address. For an allocation or a poll, all of that
//! happens on the slow path, and the fast path keeps its registers. [`roots`](super::roots) does the
//! bookkeeping.
//!
//! Under a conservative collector there are no roots to follow, and a safe point is a plain call.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, Value, types};

use super::Translator;
use super::calls::Target;
use crate::ir::Var;
use crate::jit::machine::POINTER;
use crate::jit::sites::Purpose;
use crate::jit::symbols::Symbol;
use crate::threads::ThreadContext;

impl Translator<'_> {
    /// Makes a call during which the collector may run, and gives its results.
    pub(super) fn safe_point(&mut self, target: Target, arguments: &[Value], live: &[Var]) -> Vec<Value> {
        let spill_slots = live.iter().filter_map(|&var| self.spill(var));
        // A stack map lists each reference as a slot and an offset within it.
        let saved: Vec<_> = spill_slots.map(|slot| (slot, 0)).collect();
        self.roots.iter_mut().for_each(|roots| roots.keep_only_slots_of(live));
        let (call, results) = match self.handler {
            Some(handler) => self.try_call(target, arguments, handler),
            None => self.plain_call(target, arguments),
        };
        if let Some(roots) = &self.roots {
            for &(slot, offset) in saved.iter().chain(&roots.permanent) {
                let entry = clif::UserStackMapEntry { ty: POINTER, slot, offset };
                self.builder.func.dfg.append_user_stack_map_entry(call, entry);
            }
        }
        self.map_shadows(call, live);
        if self.job.names_roots {
            self.name_roots(call, live);
        }
        results
    }

    /// Runs `slow` if any of the conditions holds and `fast` if not, and gives the addresses that either produces.
    ///
    /// The slow side is a safe point, which leaves every reference in its stack slot. It ends by loading them back
    /// to where the fast side has them, so the code that follows is the same for both, and the fast side pays
    /// nothing.
    pub(super) fn fast_or_slow(
        &mut self,
        conditions: &[Value],
        live: &[Var],
        fast: impl FnOnce(&mut Self) -> Vec<Value>,
        slow: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let slow_block = self.new_cold_block();
        let after = self.new_block();
        let wanted = self.locations_of(live);
        for &is_slow in conditions {
            let fast_block = self.new_block();
            self.builder.ins().brif(is_slow, slow_block, &[], fast_block, &[]);
            self.builder.switch_to_block(fast_block);
        }

        let rejoin = |this: &mut Self, results: Vec<Value>| {
            let arguments: Vec<_> =
                results.iter().copied().chain(this.move_roots_to(&wanted)).map(BlockArg::Value).collect();
            this.builder.ins().jump(after, &arguments);
            results.len()
        };
        let results = fast(self);
        rejoin(self, results);
        self.builder.switch_to_block(slow_block);
        // The slow side reads the pinned register anew, so that no copy has to outlive its call.
        let context = self.context.take();
        let results = slow(self);
        let count = rejoin(self, results);
        self.context = context;

        let results = (0..count).map(|_| self.builder.append_block_param(after, POINTER)).collect();
        let locations = self.as_parameters_of(after, wanted);
        self.resume_with(locations);
        self.builder.switch_to_block(after);
        results
    }

    pub(super) fn poll(&mut self, live: &[Var]) {
        self.label(Purpose::Poll);
        let requested = self.load_from_context(types::I32, ThreadContext::POLL_OFFSET);
        let stop = |this: &mut Self| {
            this.label(Purpose::PollSlowPath);
            this.safe_point(Target::Symbol(Symbol::Poll), &[], live);
            Vec::new()
        };
        self.fast_or_slow(&[requested], live, |_| Vec::new(), stop);
    }

    /// With stack maps, being an operand has kept the object alive. A conservative collector needs the
    /// address to really be somewhere until now, and Cranelift keeps only values that are used.
    pub(super) fn keep_alive(&mut self, object: Var) {
        if self.roots.is_none() {
            let object = self.value(object);
            let null = self.address(0);
            self.store_to_context(object, ThreadContext::PENDING_STORE_OFFSET);
            self.builder.ins().sequence_point();
            self.store_to_context(null, ThreadContext::PENDING_STORE_OFFSET);
        }
    }
}
