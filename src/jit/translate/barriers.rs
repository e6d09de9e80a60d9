//! Write barriers: the code beside a store of a reference that tells the collector where to look again.
//!
//! A collector that traces only part of the heap, or traces while the program runs, would otherwise miss
//! a reference that was put into an object it is not going to visit.

use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, Value, types};

use super::Translator;
use crate::gc::{Barrier, Cards, DirtyPages, Placement, WhileMarking};
use crate::ir::analysis::Definitions;
use crate::ir::{Access, Base, Instruction, Op, Scalar, Var};
use crate::jit::cards::{CardBarrier, Store};
use crate::jit::machine::{self, Region};
use crate::jit::sites::Purpose;
use crate::jit::stubs;
use crate::jit::symbols::Symbol;
use crate::runtime::entries;
use crate::threads::ThreadContext;

/// The most references that are stored in a row with their barriers inline.
const MOST_INLINE_BARRIERS: usize = 64;

pub fn is_store(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Store(..) | Op::StoreYoung(..))
}

/// Whether a run of stores should call a helper for its card barriers. An inline barrier has several blocks, and
/// all the values that are still to be stored are live in each, so allocating registers would take quadratic time.
pub fn is_bulk_copy(run: &[Instruction]) -> bool {
    let has_barrier = |it: &&Instruction| matches!(it.op, Op::Store(Access { scalar: Scalar::Ref, .. }, _));
    run.iter().filter(has_barrier).count() > MOST_INLINE_BARRIERS
}

/// Whether the collector needs code beside a store of `value`.
pub fn needs_barrier(barrier: Barrier, access: Access, value: Var, definitions: &Definitions) -> bool {
    if !is_reference_in_object(access) {
        return false;
    }
    match barrier {
        Barrier::None => false,
        Barrier::DirtyPages(_) => true,
        Barrier::Cards(cards) => {
            cards.while_marking == WhileMarking::KeepOverwritten || may_be_in_heap(value, definitions)
        }
    }
}

/// Statics and stacks are roots, which every collection scans whole.
fn is_reference_in_object(access: Access) -> bool {
    let is_root = matches!(access.place.base, Base::Statics | Base::ThreadStatics | Base::Slot(_));
    access.scalar == Scalar::Ref && !is_root
}

/// Null and string literals are not, so no collection needs to hear that they have been stored.
pub(super) fn may_be_in_heap(value: Var, definitions: &Definitions) -> bool {
    !matches!(definitions.op(value), Some(Op::Constant(_)))
}

impl Translator<'_> {
    pub(super) fn store_with_barrier(&mut self, access: Access, value: Var) {
        self.with_barrier(access, value, |this| this.store_without_barrier(access, value));
    }

    /// Wraps `write`, which stores `value`, in whatever the collector needs.
    pub(super) fn with_barrier<T>(
        &mut self,
        access: Access,
        value: Var,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if !is_reference_in_object(access) {
            return write(self);
        }
        if self.job.counts_stores {
            self.count_store(access, value);
        }
        let write = |this: &mut Self| {
            let result = write(this);
            if this.job.widens_races {
                stubs::call_runtime(
                    &mut this.builder,
                    entries::between_store_and_barrier as *const (),
                    &[],
                    &[],
                );
            }
            result
        };
        let barrier = self.job.fast_paths.barrier();
        if !needs_barrier(barrier, access, value, &self.definitions) {
            return write(self);
        }
        match &barrier {
            Barrier::None => write(self),
            Barrier::DirtyPages(pages) => {
                // A signal may stop the thread between the store and the dirty bit. This root covers the gap.
                self.label(Purpose::Barrier);
                let value = self.value(value);
                self.store_to_context(value, ThreadContext::PENDING_STORE_OFFSET);
                self.label(Purpose::Program);
                let result = write(self);
                self.dirty_page(pages, access);
                result
            }
            Barrier::Cards(cards) if cards.while_marking == WhileMarking::KeepOverwritten => {
                // No safe point comes between the two, so the card may be marked ahead of the store.
                self.mark_card(cards, access, value);
                self.label(Purpose::Program);
                write(self)
            }
            Barrier::Cards(cards) => {
                let result = write(self);
                self.mark_card(cards, access, value);
                result
            }
        }
    }

    /// It comes before the barrier, so that the runtime sees what was clean. It is no safe point.
    fn count_store(&mut self, access: Access, value: Var) {
        let slot = self.address_of(access.place);
        let value = self.value(value);
        let stub = self.import(Symbol::CountStore);
        self.builder.ins().call(stub, &[slot, value]);
    }

    /// Sets the page's bit, whatever was stored. Threads share each word of bits, so it takes an atomic.
    fn dirty_page(&mut self, pages: &DirtyPages, access: Access) {
        self.label(Purpose::Barrier);
        let slot = self.address_of(access.place);
        let page = self.builder.ins().ushr_imm_u(slot, i64::from(pages.page_shift));
        let index = self.builder.ins().band_imm_u(page, pages.index_mask as i64);
        let word_index = self.builder.ins().ushr_imm_u(index, i64::from(u64::BITS.ilog2()));
        let word_offset = self.builder.ins().imul_imm_u(word_index, size_of::<u64>() as i64);
        let word = self.builder.ins().iadd_imm_u(word_offset, pages.table.0 as i64);
        let one = self.builder.ins().iconst(types::I64, 1);
        let bit = self.builder.ins().ishl(one, index);
        let flags = machine::memory_flags(self.builder.func, Region::Tables);
        self.builder.ins().atomic_rmw(types::I64, flags, AtomicRmwOp::Or, word, bit);
    }

    fn mark_card(&mut self, cards: &Cards, access: Access, value: Var) {
        self.label(Purpose::Barrier);
        let is_value_new = cards.born_young_up_to.is_some()
            && matches!(self.definitions.op(value), Some(Op::New(_) | Op::NewReserved(_)));
        let slot = self.address_of(access.place);
        let may_be_in_heap = may_be_in_heap(value, &self.definitions);
        let value = self.value(value);
        let object = match access.place.base {
            Base::Ref { object, .. } => Some(self.value(object)),
            _ => None,
        };
        if self.is_in_bulk_copy || self.is_hasty || cards.placement == Placement::Helper {
            return self.call_barrier_helper(slot, value, object);
        }
        let store = Store { slot, value: may_be_in_heap.then_some(value), object, is_value_new };
        let done = self.new_block();
        CardBarrier { builder: &mut self.builder, program: self.job.program, cards, is_cold: self.is_cold }
            .emit(store, done);
        self.builder.switch_to_block(done);
    }

    /// A barrier that adds no block to its caller.
    fn call_barrier_helper(&mut self, slot: Value, value: Value, object: Option<Value>) {
        let helper =
            self.import(if object.is_some() { Symbol::WriteBarrierThroughRef } else { Symbol::WriteBarrier });
        let arguments = Vec::from_iter([slot, value].into_iter().chain(object));
        self.builder.ins().call(helper, &arguments);
    }
}
