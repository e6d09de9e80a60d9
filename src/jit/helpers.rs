//! Fast paths as functions of their own, for a collector that asks for [`Placement::Helper`].
//!
//! A helper does what the inline code would. But its caller loses the registers that any call may change,
//! and one that serves every type has to read the size from the type's descriptor. Like a helper in a
//! shared library, it finds its thread's buffer by asking for a thread-local variable.
//!
//! [`Placement::Helper`]: crate::gc::Placement::Helper

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use cranelift_frontend::FunctionBuilder;

use super::cards::{CardBarrier, Store};
use super::machine::{self, POINTER, Region};
use crate::gc::Cards;
use crate::ir::Program;
use crate::object::TypeDescriptor;
use crate::object::layout::{DESCRIPTOR_OFFSET, ELEMENTS_OFFSET, LENGTH_OFFSET, WORD};
use crate::threads::ThreadContext;

/// The barrier for a store of `value` into `slot`. A store through a `ref` comes with the `object` of that
/// `ref`, which is null for a local or a static.
pub fn mark_card(
    builder: &mut FunctionBuilder,
    program: &Program,
    cards: &Cards,
    slot: Value,
    value: Value,
    object: Option<Value>,
) {
    let done = builder.create_block();
    CardBarrier { builder, program, cards, is_cold: false }
        .emit(Store { slot, value: Some(value), object, is_value_new: false }, done);
    builder.switch_to_block(done);
}

/// Returns a new object, or array of `length`, from the thread's buffer. What is emitted next is the
/// slow path, for one that does not fit. No large object does, since no buffer is that long.
pub fn return_from_buffer(
    builder: &mut FunctionBuilder,
    context: Value,
    descriptor: Value,
    length: Option<Value>,
) {
    let in_context = machine::memory_flags(builder.func, Region::ThreadContext);
    let in_object = machine::memory_flags(builder.func, Region::Program);
    let size = match length {
        None => descriptor_field(builder, descriptor, TypeDescriptor::BASE_SIZE_OFFSET),
        Some(length) => {
            let element_size = descriptor_field(builder, descriptor, TypeDescriptor::ELEMENT_SIZE_OFFSET);
            array_size(builder, element_size, length)
        }
    };
    let object = builder.ins().load(POINTER, in_context, context, ThreadContext::CURSOR_OFFSET as i32);
    let limit = builder.ins().load(POINTER, in_context, context, ThreadContext::LIMIT_OFFSET as i32);
    let end = builder.ins().iadd(object, size);
    let is_full = builder.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
    let fast = builder.create_block();
    let slow = builder.create_block();
    builder.set_cold_block(slow);
    builder.ins().brif(is_full, slow, &[], fast, &[]);

    builder.switch_to_block(fast);
    builder.ins().store(in_context, end, context, ThreadContext::CURSOR_OFFSET as i32);
    builder.ins().store(in_object, descriptor, object, DESCRIPTOR_OFFSET as i32);
    if let Some(length) = length {
        builder.ins().store(in_object, length, object, LENGTH_OFFSET as i32);
    }
    builder.ins().return_(&[object]);
    builder.switch_to_block(slow);
}

/// The bytes that an array takes: its header and its elements, rounded up to whole words.
pub fn array_size(builder: &mut FunctionBuilder, element_size: Value, length: Value) -> Value {
    let count = builder.ins().uextend(POINTER, length);
    let bytes = builder.ins().imul(count, element_size);
    let padded = builder.ins().iadd_imm_u(bytes, (ELEMENTS_OFFSET + WORD - 1) as i64);
    builder.ins().band_imm_s(padded, -(WORD as i64))
}

fn descriptor_field(builder: &mut FunctionBuilder, descriptor: Value, offset: usize) -> Value {
    let flags = machine::memory_flags(builder.func, Region::Tables);
    let field = builder.ins().load(types::I32, flags, descriptor, offset as i32);
    builder.ins().uextend(POINTER, field)
}
