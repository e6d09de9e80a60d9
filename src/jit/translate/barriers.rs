//! Write barriers: the code after a store of a reference that tells the collector where to look again.
//!
//! A collector that traces only part of the heap, or traces while the program runs, would otherwise miss
//! a reference that was put into an object it is not going to visit.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, Value, types};

use super::Translator;
use crate::gc::{Barrier, Cards, DirtyPages};
use crate::ir::{Access, Base, Op, Scalar, Var};
use crate::jit::machine::{self, Region};
use crate::jit::sites::Purpose;
use crate::jit::stubs;
use crate::runtime::entries;
use crate::threads::ThreadContext;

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
        // Statics and stacks are roots, which every collection scans whole.
        let is_root = matches!(access.place.base, Base::Statics | Base::ThreadStatics | Base::Slot(_));
        if access.scalar != Scalar::Ref || is_root {
            return write(self);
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
        match &self.job.fast_paths.barrier {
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
            Barrier::Cards(cards) => {
                let result = write(self);
                // Null and string literals are not in the heap, so no collection needs to hear of them.
                if !matches!(self.definitions.op(value), Some(Op::Constant(_))) {
                    self.mark_card(cards, access, value);
                }
                result
            }
        }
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

    /// Marks the slot's card if it now points at a younger object. Most stores leave at the first test.
    fn mark_card(&mut self, cards: &Cards, access: Access, value: Var) {
        self.label(Purpose::Barrier);
        let is_new = matches!(self.definitions.op(value), Some(Op::New(_) | Op::NewReserved(_)));
        let (slot, value) = (self.address_of(access.place), self.value(value));
        let done = self.new_block();
        if let Base::Ref { object, .. } = access.place.base {
            let is_in_heap = self.value(object);
            self.go_on_if(is_in_heap, done);
        }
        let slot_generation = self.table_byte(cards.generations.0, slot, cards.region_shift);
        self.go_on_if(slot_generation, done);

        // While the heap is marked in the background, every write to an old object counts.
        let flag = self.address(cards.watching.0);
        let is_watching = self.load(Region::Tables, types::I8, flag, 0);
        self.rarely(is_watching, |this| this.set_table_byte(cards.watch.0, slot, cards.watch_shift));

        // A new object is younger than any old one, unless it has survived since. A needless card is harmless.
        if !is_new {
            let into_heap = self.builder.ins().iadd_imm_s(value, -(cards.heap_start.0 as i64));
            let is_in_heap =
                self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, into_heap, cards.heap_size as i64);
            self.go_on_if(is_in_heap, done);
            let value_generation = self.table_byte(cards.generations.0, value, cards.region_shift);
            let is_younger =
                self.builder.ins().icmp(IntCC::UnsignedLessThan, value_generation, slot_generation);
            self.go_on_if(is_younger, done);
        }

        // Reading first keeps threads from fighting over a cache line of cards that are set already.
        let card = self.table_byte(cards.cards.0, slot, cards.card_shift);
        let is_unmarked = self.builder.ins().icmp_imm_u(IntCC::NotEqual, card, 1);
        self.rarely(is_unmarked, |this| {
            this.set_table_byte(cards.cards.0, slot, cards.card_shift);
            this.set_table_byte(cards.bundles.0, slot, cards.bundle_shift);
        });
        self.builder.ins().jump(done, &[]);
        self.builder.switch_to_block(done);
    }

    fn go_on_if(&mut self, condition: Value, otherwise: clif::Block) {
        let next = self.new_block();
        self.builder.ins().brif(condition, next, &[], otherwise, &[]);
        self.builder.switch_to_block(next);
    }

    fn rarely(&mut self, condition: Value, action: impl FnOnce(&mut Self)) {
        let (rare, next) = (self.new_cold_block(), self.new_block());
        self.builder.ins().brif(condition, rare, &[], next, &[]);
        self.builder.switch_to_block(rare);
        action(self);
        self.builder.ins().jump(next, &[]);
        self.builder.switch_to_block(next);
    }

    /// The address of `table[address >> shift]`.
    fn table_entry(&mut self, table: usize, address: Value, shift: u8) -> Value {
        let index = self.builder.ins().ushr_imm_u(address, i64::from(shift));
        self.builder.ins().iadd_imm_u(index, table as i64)
    }

    fn table_byte(&mut self, table: usize, address: Value, shift: u8) -> Value {
        let entry = self.table_entry(table, address, shift);
        self.load(Region::Tables, types::I8, entry, 0)
    }

    fn set_table_byte(&mut self, table: usize, address: Value, shift: u8) {
        let (entry, one) = (self.table_entry(table, address, shift), self.builder.ins().iconst(types::I8, 1));
        self.store(Region::Tables, one, entry, 0);
    }
}
