//! What `new` compiles to.
//!
//! With [`Allocation::Call`] it is a call to the collector. With [`Allocation::Bump`] the thread owns a
//! zeroed buffer, and `new` is: add the size to the cursor, compare with the limit, store the cursor, store
//! the type. Only when the buffer is used up does the slow path ask the collector for another.
//!
//! ```text
//! object = thread.cursor
//! if object + size > thread.limit:  refill(size); object = thread.cursor      the slow path
//! thread.cursor = object + size
//! object.descriptor = the type's
//! ```
//!
//! Each of these may start a collection, so each is given `live`: the references that are still needed
//! afterwards, and that its stack map must list.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::Translator;
use super::calls::Target;
use crate::code::Trap;
use crate::gc::{Allocation, Bump, Placement};
use crate::ir::{TypeId, Var};
use crate::jit::helpers::array_size;
use crate::jit::machine::{POINTER, Region};
use crate::jit::sites::Purpose;
use crate::jit::symbols::Symbol;
use crate::object::Address;
use crate::object::layout::{DESCRIPTOR_OFFSET, LENGTH_OFFSET};
use crate::threads::ThreadContext;

impl Translator<'_> {
    pub(super) fn new_object(&mut self, id: TypeId, live: &[Var]) -> Value {
        let size = self.size_of(id);
        match self.job.fast_paths.allocation() {
            Allocation::Bump(Bump { placement: Placement::Helper, .. }) => {
                self.label(Purpose::AllocationHelper);
                self.call_allocator(Symbol::NewObject, id, None, live)
            }
            Allocation::Bump(bump) if size < bump.large_from && !self.is_hasty => {
                let object = self.make_room(size, live);
                self.bump_by_constant(object, id);
                object
            }
            // The collector has no buffers, this object is too large for one, or speed does not matter.
            _ => {
                let no_elements = self.builder.ins().iconst(types::I32, 0);
                self.allocate_by_call(id, no_elements, live)
            }
        }
    }

    /// One limit check for a group of objects. Each then comes from [`Self::new_reserved`].
    pub(super) fn reserve(&mut self, ids: &[TypeId], live: &[Var]) {
        let total_size = ids.iter().map(|&id| self.size_of(id)).sum();
        self.reserved = Some(self.make_room(total_size, live));
    }

    pub(super) fn new_reserved(&mut self, id: TypeId) -> Value {
        self.label(Purpose::AllocationFastPath);
        let object = self.reserved.expect("room was reserved earlier in the block");
        self.reserved = Some(self.bump_by_constant(object, id));
        object
    }

    pub(super) fn new_array(&mut self, id: TypeId, length: Var, live: &[Var]) -> Value {
        let length = self.value(length);
        let is_negative = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, length, 0);
        self.fault_if(is_negative, Trap::NegativeSize);
        let Allocation::Bump(Bump { large_from, placement, .. }) = self.job.fast_paths.allocation() else {
            return self.allocate_by_call(id, length, live);
        };
        if placement == Placement::Helper {
            self.label(Purpose::AllocationHelper);
            return self.call_allocator(Symbol::NewArray, id, Some(length), live);
        }
        if self.is_hasty {
            return self.allocate_by_call(id, length, live);
        }

        self.label(Purpose::AllocationFastPath);
        let element_size =
            self.builder.ins().iconst(POINTER, i64::from(self.job.data.descriptors[id].element_size));
        let size = array_size(&mut self.builder, element_size, length);
        let (array, end, is_full) = self.compare_with_limit(size);
        let is_large =
            self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, size, large_from as i64);
        let fast = |this: &mut Self| {
            this.store(Region::Program, length, array, LENGTH_OFFSET);
            this.bump(array, end, id);
            vec![array]
        };
        let slow = |this: &mut Self| {
            this.label(Purpose::AllocationSlowPath);
            let descriptor = this.descriptor(id);
            this.safe_point(Target::Symbol(Symbol::AllocateRarely), &[descriptor, length], live);
            // A slow path restores every register, so its result comes through the thread's context.
            vec![this.load_from_context(POINTER, ThreadContext::RESULT_OFFSET)]
        };
        self.fast_or_slow(&[is_large, is_full], live, fast, slow)[0]
    }

    fn allocate_by_call(&mut self, id: TypeId, length: Value, live: &[Var]) -> Value {
        self.label(Purpose::AllocationCall);
        self.call_allocator(Symbol::Allocate, id, Some(length), live)
    }

    fn call_allocator(&mut self, symbol: Symbol, id: TypeId, length: Option<Value>, live: &[Var]) -> Value {
        let mut arguments = vec![self.descriptor(id)];
        arguments.extend(length);
        self.safe_point(Target::Symbol(symbol), &arguments, live)[0]
    }

    /// Makes sure that the buffer has `size` bytes left, and gives its cursor.
    fn make_room(&mut self, size: usize, live: &[Var]) -> Value {
        self.label(Purpose::AllocationFastPath);
        let size = self.builder.ins().iconst(POINTER, size as i64);
        let (cursor, _, is_full) = self.compare_with_limit(size);
        let refill = |this: &mut Self| {
            this.label(Purpose::AllocationSlowPath);
            this.safe_point(Target::Symbol(Symbol::Refill), &[size], live);
            vec![this.load_from_context(POINTER, ThreadContext::CURSOR_OFFSET)]
        };
        let keep_cursor = |_: &mut Self| vec![cursor];
        let cursor = self.fast_or_slow(&[is_full], live, keep_cursor, refill)[0];
        self.label(Purpose::AllocationFastPath);
        cursor
    }

    /// Gives the cursor, where an object of `size` bytes there would end, and whether that is too far.
    fn compare_with_limit(&mut self, size: Value) -> (Value, Value, Value) {
        let cursor = self.load_from_context(POINTER, ThreadContext::CURSOR_OFFSET);
        let end = self.builder.ins().iadd(cursor, size);
        let limit = self.load_from_context(POINTER, ThreadContext::LIMIT_OFFSET);
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        (cursor, end, is_full)
    }

    /// Makes an object of a fixed size at the cursor, which is `object`, and gives the new cursor.
    fn bump_by_constant(&mut self, object: Value, id: TypeId) -> Value {
        let size = self.size_of(id);
        let end = self.builder.ins().iadd_imm_u(object, size as i64);
        self.bump(object, end, id);
        end
    }

    /// Moves the cursor to `end`, and writes the header. The buffer was zeroed, so the fields need no store.
    fn bump(&mut self, object: Value, end: Value, id: TypeId) {
        self.store_to_context(end, ThreadContext::CURSOR_OFFSET);
        let descriptor = self.descriptor(id);
        self.store(Region::Program, descriptor, object, DESCRIPTOR_OFFSET);
    }

    pub(super) fn descriptor(&mut self, id: TypeId) -> Value {
        self.address(Address::of(self.job.data.descriptors[id]).0)
    }

    fn size_of(&self, id: TypeId) -> usize {
        self.job.data.descriptors[id].base_size as usize
    }
}
