//! Failed checks, and throwing into a handler of the function being translated.
//!
//! Only a call can have a handler, as Cranelift's `try_call`. So in a try region a failed check calls the library
//! instead of trapping. The runtime jumps to the handler with no register intact but the frame's own, and the
//! exception in the thread's context.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, Value, types};

use super::Translator;
use super::calls::Target;
use crate::code::Trap;
use crate::ir::{Edge, Var};
use crate::jit::machine::POINTER;
use crate::jit::symbols::Symbol;
use crate::jit::traps;
use crate::threads::ThreadContext;

impl<'a> Translator<'a> {
    /// Whether a failed check calls the library. If not it traps, which takes less code but microseconds to throw.
    pub(super) fn faults_by_call(&self) -> bool {
        self.handler.is_some() || self.function.may_fault_often
    }

    /// Raises a fault if `condition` is not zero. The runtime recognises a trap by its address.
    pub(super) fn fault_if(&mut self, condition: Value, trap: Trap) {
        if !self.faults_by_call() {
            self.builder.ins().trapnz(condition, traps::code_for(trap));
            return;
        }
        let failed = self.new_cold_block();
        let passed = self.new_block();
        self.builder.ins().brif(condition, failed, &[], passed, &[]);

        self.builder.switch_to_block(failed);
        let raise = self.job.program.raise_fault.expect("the program has a `catch`");
        let raise = Target::Symbol(Symbol::Function(raise));
        let kind = self.builder.ins().iconst(types::I32, trap as i64);
        if let Some(handler) = self.handler {
            let references = self.all_locations();
            self.safe_point(raise, &[kind], &self.live_along(handler));
            self.resume_with(references);
        } else {
            // Nothing comes back to this frame, so it needs no stack map.
            self.plain_call(raise, &[kind]);
        }
        self.builder.ins().trap(traps::UNREACHABLE);
        self.builder.switch_to_block(passed);
    }

    /// Makes a call that goes along `handler` if it throws. Gives the instruction and its results.
    pub(super) fn try_call(
        &mut self,
        target: Target,
        arguments: &[Value],
        handler: &'a Edge,
    ) -> (clif::Inst, Vec<Value>) {
        let call = match target {
            Target::Symbol(symbol) => {
                let callee = self.import(symbol);
                let table = self.exception_table(self.builder.func.dfg.ext_funcs[callee].signature, handler);
                self.builder.ins().try_call(callee, arguments, table)
            }
            Target::Address(address, signature) => {
                let table = self.exception_table(signature, handler);
                self.builder.ins().try_call_indirect(address, arguments, table)
            }
        };
        let dfg = &self.builder.func.dfg;
        let table = dfg.insts[call].exception_table().expect("a `try_call` has one");
        let returned = dfg.exception_tables[table].normal_return().block(&dfg.value_lists);
        self.builder.switch_to_block(returned);
        (call, self.builder.block_params(returned).to_vec())
    }

    /// The two ways out of a call. The handler is tagged with its region, which the runtime's tables read back.
    fn exception_table(&mut self, signature: clif::SigRef, handler: &'a Edge) -> clif::ExceptionTable {
        let is_cold =
            self.builder.current_block().is_some_and(|block| self.builder.func.layout.is_cold(block));
        let returned = if is_cold { self.new_cold_block() } else { self.new_block() };
        let mut results = Vec::new();
        for result in self.builder.func.dfg.signatures[signature].returns.clone() {
            self.builder.append_block_param(returned, result.value_type);
            results.push(BlockArg::TryCallRet(results.len() as u32));
        }
        let landing = self.split_edge(handler);
        let region = self.origin.region.expect("an instruction that has a handler is in its region");

        let dfg = &mut self.builder.func.dfg;
        let on_return = clif::BlockCall::new(returned, results, &mut dfg.value_lists);
        let on_throw = clif::BlockCall::new(landing, [], &mut dfg.value_lists);
        let item = clif::ExceptionTableItem::Tag(clif::ExceptionTag::from_u32(region.as_u32()), on_throw);
        dfg.exception_tables.push(clif::ExceptionTableData::new(signature, on_return, [item]))
    }

    /// The exception and its route.
    pub(super) fn caught(&mut self) -> [Value; 2] {
        let exception = self.load_from_context(POINTER, ThreadContext::RESULT_OFFSET);
        let route = self.load_from_context(types::I64, ThreadContext::ROUTE_OFFSET);
        // A conservative collector scans that word, and would keep the exception for as long as it stayed.
        let null = self.address(0);
        self.store_to_context(null, ThreadContext::RESULT_OFFSET);
        [exception, route]
    }

    pub(super) fn unwind(&mut self, exception: Var, route: Var, live: &[Var]) {
        let arguments = self.values_of(&[exception, route]);
        self.safe_point(Target::Symbol(Symbol::Unwind), &arguments, live);
    }
}
