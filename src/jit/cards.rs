//! The card-marking write barrier in CLIF. It is the same code whether it is inline or in a helper.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, Value, types};
use cranelift_frontend::FunctionBuilder;

use super::machine::{self, POINTER, Region};
use super::symbols::Symbol;
use crate::gc::{Cards, WhileMarking};
use crate::ir::Program;
use crate::object::Address;

/// A store that has just been made, or under [`WhileMarking::KeepOverwritten`] is about to be.
pub struct Store {
    pub slot: Value,
    /// `None` if it is known to be outside the heap: null, or a string literal.
    pub value: Option<Value>,
    /// For a store through a `ref`, the object of that. It is null for a local or a static, which have no card.
    pub object: Option<Value>,
    /// Whether the value is known to come straight from `new`.
    pub is_value_new: bool,
}

pub struct CardBarrier<'a, 'function> {
    pub builder: &'a mut FunctionBuilder<'function>,
    pub program: &'a Program,
    pub cards: &'a Cards,
    /// Whether the store is in rarely run code, so that all of the barrier is too.
    pub is_cold: bool,
}

impl CardBarrier<'_, '_> {
    /// Marks the slot's card if it now points at a younger object, and jumps to `done`. Most stores
    /// leave at the first test.
    pub fn emit(&mut self, Store { slot, value, object, is_value_new }: Store, done: clif::Block) {
        if let Some(object) = object {
            self.go_on_if(object, done);
        }
        let cards = self.cards;
        let slot_rank = self.table_byte(cards.ranks, slot, cards.region_shift);
        self.go_on_if(slot_rank, done);

        // While the heap is marked in the background, every write to an old object counts.
        let flag = self.builder.ins().iconst(POINTER, cards.is_marking.0 as i64);
        let is_marking = self.load_byte(flag);
        self.rarely(is_marking, |this| this.tell_marker(slot));
        let Some(value) = value else {
            self.builder.ins().jump(done, &[]);
            return;
        };

        // A new object is younger than any old one, unless it has survived since. A needless card is harmless.
        if !is_value_new {
            let into_heap = self.builder.ins().iadd_imm_s(value, -(cards.heap_start.0 as i64));
            let is_in_heap =
                self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, into_heap, cards.heap_size as i64);
            self.go_on_if(is_in_heap, done);
            let value_rank = self.table_byte(cards.ranks, value, cards.region_shift);
            let is_younger = self.builder.ins().icmp(IntCC::UnsignedLessThan, value_rank, slot_rank);
            self.go_on_if(is_younger, done);
        }

        // Reading first keeps threads from fighting over a cache line of cards that are set already.
        let card = self.table_byte(cards.cards, slot, cards.card_shift);
        let is_unmarked = self.builder.ins().icmp_imm_u(IntCC::NotEqual, card, 1);
        self.rarely(is_unmarked, |this| {
            this.set_table_byte(cards.cards, slot, cards.card_shift);
            this.set_table_byte(cards.bundles, slot, cards.bundle_shift);
        });
        self.builder.ins().jump(done, &[]);
    }

    fn tell_marker(&mut self, slot: Value) {
        match self.cards.while_marking {
            WhileMarking::Watch { table, shift } => self.set_table_byte(table, slot, shift),
            WhileMarking::KeepOverwritten => {
                let stub = Symbol::KeepOverwritten.import(self.program, self.builder.func);
                self.builder.ins().call(stub, &[slot]);
            }
        }
    }

    fn go_on_if(&mut self, condition: Value, otherwise: clif::Block) {
        let next = self.new_block(self.is_cold);
        self.builder.ins().brif(condition, next, &[], otherwise, &[]);
        self.builder.switch_to_block(next);
    }

    fn rarely(&mut self, condition: Value, action: impl FnOnce(&mut Self)) {
        let rare = self.new_block(true);
        let next = self.new_block(self.is_cold);
        self.builder.ins().brif(condition, rare, &[], next, &[]);
        self.builder.switch_to_block(rare);
        action(self);
        self.builder.ins().jump(next, &[]);
        self.builder.switch_to_block(next);
    }

    fn new_block(&mut self, is_cold: bool) -> clif::Block {
        let block = self.builder.create_block();
        if is_cold {
            self.builder.set_cold_block(block);
        }
        block
    }

    /// The address of `table[address >> shift]`.
    fn table_entry(&mut self, table: Address, address: Value, shift: u8) -> Value {
        let index = self.builder.ins().ushr_imm_u(address, i64::from(shift));
        self.builder.ins().iadd_imm_u(index, table.0 as i64)
    }

    fn table_byte(&mut self, table: Address, address: Value, shift: u8) -> Value {
        let entry = self.table_entry(table, address, shift);
        self.load_byte(entry)
    }

    fn load_byte(&mut self, address: Value) -> Value {
        let flags = machine::memory_flags(self.builder.func, Region::Tables);
        self.builder.ins().load(types::I8, flags, address, 0)
    }

    fn set_table_byte(&mut self, table: Address, address: Value, shift: u8) {
        let entry = self.table_entry(table, address, shift);
        let one = self.builder.ins().iconst(types::I8, 1);
        let flags = machine::memory_flags(self.builder.func, Region::Tables);
        self.builder.ins().store(flags, one, entry, 0);
    }
}
