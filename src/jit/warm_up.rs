//! Gets Cranelift ready while the program is still being checked.
//!
//! Its first function takes many times as long as the next, because the system has to map in the pages of
//! Cranelift's own code. So a core that would be idle compiles a function that nobody wants.

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::InstBuilder;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::machine::{self, Effort, MANAGED_CALL, POINTER, Region};
use super::stubs;
use crate::ir::{Kind, Signature};

pub fn warm_up() {
    let isa = machine::host(Effort::Full, false);
    let mut context = Context::new();
    let signature = Signature { parameters: vec![Kind::Ref], results: vec![Kind::I64] };
    context.func.signature = machine::signature(MANAGED_CALL, &signature);
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);

    // A load, a sum and a call, as most functions have.
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    let object = builder.block_params(block)[0];
    let flags = machine::memory_flags(builder.func, Region::Program);
    let field = builder.ins().load(POINTER, flags, object, 0);
    let sum = builder.ins().iadd_imm_u(field, 1);
    let results = stubs::call_runtime(&mut builder, std::ptr::null(), &[sum], &signature.results);
    builder.ins().return_(&results);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
    _ = context.compile(&*isa, &mut ControlPlane::default());
}
