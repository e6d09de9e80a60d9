//! Calls, and the type tests that share their table lookups.
//!
//! A type's virtual methods lie just below its descriptor, so a virtual call is two loads, for interfaces and
//! delegates too. A cast looks up the type's id in a table of bytes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, Value, types};

use super::Translator;
use crate::ir::{Callee, TypeSetId, Var};
use crate::jit::machine::{self, MANAGED_CALL, POINTER, Region};
use crate::jit::stubs;
use crate::jit::symbols::Symbol;
use crate::object::TypeDescriptor;
use crate::object::layout::DESCRIPTOR_OFFSET;

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: Callee, arguments: &[Var], live: &[Var]) -> Vec<Value> {
        let arguments = self.values_of(arguments);
        let call = match callee {
            Callee::Direct(id) => self.call_symbol(Symbol::Function(id), &arguments, live),
            Callee::Virtual(id) => {
                let descriptor = self.load(Region::Program, POINTER, arguments[0], DESCRIPTOR_OFFSET);
                let entry = self.builder.ins().iadd_imm_s(descriptor, self.job.data.dispatch.offset_of(id));
                let target = self.load(Region::Tables, POINTER, entry, 0);
                let signature = machine::signature(MANAGED_CALL, &self.job.program.selectors[id].signature);
                self.safe_point(live, |this| this.call_address(target, signature, &arguments))
            }
            // A block copy is charged to its line, and only a stub lets the runtime walk the stack.
            Callee::Native(id) if self.job.natives[id].is_leaf && self.job.counts_stores => {
                let stub = self.import(Symbol::Native(id));
                self.builder.ins().call(stub, &arguments)
            }
            Callee::Native(id) if self.job.natives[id].is_leaf => {
                let results = &self.job.program.natives[id].signature.results;
                return stubs::call_runtime(
                    &mut self.builder,
                    self.job.natives[id].function(),
                    &arguments,
                    results,
                );
            }
            Callee::Native(id) => self.call_symbol(Symbol::Native(id), &arguments, live),
        };
        self.builder.inst_results(call).to_vec()
    }

    fn call_symbol(&mut self, symbol: Symbol, arguments: &[Value], live: &[Var]) -> clif::Inst {
        let callee = self.import(symbol);
        self.safe_point(live, |this| this.builder.ins().call(callee, arguments))
    }

    pub(super) fn call_address(
        &mut self,
        target: Value,
        signature: clif::Signature,
        arguments: &[Value],
    ) -> clif::Inst {
        let signature = self.builder.import_signature(signature);
        self.builder.ins().call_indirect(signature, target, arguments)
    }

    pub(super) fn import(&mut self, symbol: Symbol) -> clif::FuncRef {
        *self.imports.entry(symbol).or_insert_with(|| symbol.import(self.job.program, self.builder.func))
    }

    pub(super) fn is_type(&mut self, object: Var, set: TypeSetId) -> Value {
        let object = self.value(object);
        let matches = match self.job.program.type_sets[set].members[..] {
            [] => self.builder.ins().iconst(types::I8, 0),
            [only] => {
                let actual = self.load(Region::Program, POINTER, object, DESCRIPTOR_OFFSET);
                let expected = self.descriptor(only);
                self.builder.ins().icmp(IntCC::Equal, actual, expected)
            }
            _ => {
                let type_id = self.type_id(object);
                let entry = self
                    .builder
                    .ins()
                    .iadd_imm_u(type_id, self.job.data.membership[set].as_ptr().addr() as i64);
                self.load(Region::Tables, types::I8, entry, 0)
            }
        };
        self.builder.ins().uextend(types::I32, matches)
    }

    fn type_id(&mut self, object: Value) -> Value {
        let descriptor = self.load(Region::Program, POINTER, object, DESCRIPTOR_OFFSET);
        let id = self.load(Region::Tables, types::I32, descriptor, TypeDescriptor::ID_OFFSET);
        self.builder.ins().uextend(POINTER, id)
    }
}
