//! The small functions through which control passes between managed code and the runtime.
//!
//! Rust code keeps no reliable frame pointers, so a stack walk cannot start there. Each stub on the way out
//! therefore leaves its own frame pointer in the thread's context, and the walk starts from that.

use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::machine::{self, MANAGED_CALL, POINTER, Region};
use super::symbols::Symbol;
use super::{Job, helpers};
use crate::gc::Barrier;
use crate::ir::{Kind, Signature};
use crate::runtime::entries;
use crate::threads::ThreadContext;

/// The CLIF of a symbol that is not a managed function.
pub fn build(job: &Job, symbol: Symbol) -> clif::Function {
    let mut function = clif::Function::new();
    function.signature = symbol.signature(job.program);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    let arguments = builder.block_params(block).to_vec();

    let results = match symbol {
        Symbol::Function(_) => unreachable!("a managed function is translated from its IR"),
        Symbol::Enter => enter(&mut builder, &arguments),
        Symbol::Poll => leave(&mut builder, entries::poll as *const (), &arguments, &[]),
        Symbol::Unwind => leave(&mut builder, entries::unwind as *const (), &arguments, &[]),
        Symbol::CountStore => leave(&mut builder, entries::count_store as *const (), &arguments, &[]),
        Symbol::KeepOverwritten => {
            leave(&mut builder, entries::keep_overwritten as *const (), &arguments, &[])
        }
        Symbol::Refill => leave(&mut builder, entries::refill as *const (), &arguments, &[]),
        Symbol::Allocate if job.is_observed => {
            leave(&mut builder, entries::allocate_observed as *const (), &arguments, &[Kind::Ref])
        }
        Symbol::Allocate => leave(&mut builder, entries::allocate as *const (), &arguments, &[Kind::Ref]),
        Symbol::NewObject | Symbol::NewArray => {
            let descriptor = arguments[0];
            let length = arguments.get(1).copied();
            let context =
                call_runtime(&mut builder, entries::current_context as *const (), &[], &[Kind::I64])[0];
            helpers::return_from_buffer(&mut builder, context, descriptor, length);
            let length = length.unwrap_or_else(|| builder.ins().iconst(clif::types::I32, 0));
            leave(&mut builder, entries::allocate as *const (), &[descriptor, length], &[Kind::Ref])
        }
        Symbol::WriteBarrier | Symbol::WriteBarrierThroughRef => {
            let Barrier::Cards(cards) = job.fast_paths.barrier() else {
                unreachable!("only the card barrier has a helper")
            };
            helpers::mark_card(
                &mut builder,
                job.program,
                &cards,
                arguments[0],
                arguments[1],
                arguments.get(2).copied(),
            );
            Vec::new()
        }
        Symbol::AllocateRarely => {
            // This stub restores every register, so the result has to travel through memory.
            let array = leave(&mut builder, entries::allocate as *const (), &arguments, &[Kind::Ref])[0];
            store_to_context(&mut builder, array, ThreadContext::RESULT_OFFSET);
            Vec::new()
        }
        Symbol::Native(id) => leave(
            &mut builder,
            job.natives[id].function(),
            &arguments,
            &job.program.natives[id].signature.results,
        ),
    };
    builder.ins().return_(&results);
    builder.seal_all_blocks();
    builder.finalize(job.isa.frontend_config());
    function
}

/// Pins the thread's context in its register and calls a managed function. Rust expects that register to
/// be preserved, and Cranelift does not save a pinned one.
fn enter(builder: &mut FunctionBuilder, arguments: &[Value]) -> Vec<Value> {
    let &[context, function, argument] = arguments else {
        unreachable!("the signature has three parameters")
    };
    let callers_register = builder.ins().get_pinned_reg(POINTER);
    let slot = builder.create_sized_stack_slot(machine::word_slot());
    let flags = machine::memory_flags(builder.func, Region::Spills);
    let saved = builder.ins().stack_addr(POINTER, slot, 0);
    builder.ins().store(flags, callers_register, saved, 0);

    builder.ins().set_pinned_reg(context);
    let signature = Signature { parameters: vec![Kind::Ref], results: vec![Kind::I32] };
    let signature = builder.import_signature(machine::signature(MANAGED_CALL, &signature));
    let call = builder.ins().call_indirect(signature, function, &[argument]);

    let callers_register = builder.ins().load(POINTER, flags, saved, 0);
    builder.ins().set_pinned_reg(callers_register);
    builder.inst_results(call).to_vec()
}

fn leave(
    builder: &mut FunctionBuilder,
    target: *const (),
    arguments: &[Value],
    results: &[Kind],
) -> Vec<Value> {
    let frame = builder.ins().get_frame_pointer(POINTER);
    store_to_context(builder, frame, ThreadContext::EXIT_FRAME_OFFSET);
    call_runtime(builder, target, arguments, results)
}

/// Calls a Rust function, which takes the current thread before its other arguments.
pub fn call_runtime(
    builder: &mut FunctionBuilder,
    target: *const (),
    arguments: &[Value],
    results: &[Kind],
) -> Vec<Value> {
    let arguments = [&[builder.ins().get_pinned_reg(POINTER)], arguments].concat();
    let signature = clif::Signature {
        params: arguments.iter().map(|&value| AbiParam::new(builder.func.dfg.value_type(value))).collect(),
        returns: results.iter().map(|&kind| AbiParam::new(machine::type_of(kind))).collect(),
        call_conv: machine::native_call(),
    };
    let signature = builder.import_signature(signature);
    let target = builder.ins().iconst(POINTER, target.addr() as i64);
    let call = builder.ins().call_indirect(signature, target, &arguments);
    builder.inst_results(call).to_vec()
}

fn store_to_context(builder: &mut FunctionBuilder, value: Value, offset: usize) {
    let flags = machine::memory_flags(builder.func, Region::ThreadContext);
    let context = builder.ins().get_pinned_reg(POINTER);
    builder.ins().store(flags, value, context, offset as i32);
}
