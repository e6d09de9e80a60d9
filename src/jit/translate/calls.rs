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

/// What a call goes to.
pub enum Target {
    Symbol(Symbol),
    Address(Value, clif::SigRef),
}

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: Callee, arguments: &[Var], live: &[Var]) -> Vec<Value> {
        let receiver = arguments.first().copied();
        let arguments = self.values_of(arguments);
        match callee {
            Callee::Direct(id) => self.safe_point(Target::Symbol(Symbol::Function(id)), &arguments, live),
            Callee::Virtual(id) => {
                let descriptor = self.descriptor_of(receiver.expect("a virtual call has a receiver"));
                let entry = self.builder.ins().iadd_imm_s(descriptor, self.job.data.dispatch.offset_of(id));
                let target = self.load(Region::Tables, POINTER, entry, 0);
                let signature = machine::signature(MANAGED_CALL, &self.job.program.selectors[id].signature);
                let signature = self.builder.import_signature(signature);
                self.safe_point(Target::Address(target, signature), &arguments, live)
            }
            // A block copy is charged to its line, and only a stub lets the runtime walk the stack.
            Callee::Native(id) if self.job.natives[id].is_leaf && self.job.counts_stores => {
                self.plain_call(Target::Symbol(Symbol::Native(id)), &arguments).1
            }
            Callee::Native(id) if self.job.natives[id].is_leaf => {
                let results = &self.job.program.natives[id].signature.results;
                stubs::call_runtime(&mut self.builder, self.job.natives[id].function(), &arguments, results)
            }
            Callee::Native(id) => self.safe_point(Target::Symbol(Symbol::Native(id)), &arguments, live),
        }
    }

    /// Makes a call that has no handler here. Gives the instruction and its results.
    pub(super) fn plain_call(&mut self, target: Target, arguments: &[Value]) -> (clif::Inst, Vec<Value>) {
        let call = match target {
            Target::Symbol(symbol) => {
                let callee = self.import(symbol);
                self.builder.ins().call(callee, arguments)
            }
            Target::Address(address, signature) => {
                self.builder.ins().call_indirect(signature, address, arguments)
            }
        };
        (call, self.builder.inst_results(call).to_vec())
    }

    pub(super) fn import(&mut self, symbol: Symbol) -> clif::FuncRef {
        *self.imports.entry(symbol).or_insert_with(|| symbol.import(self.job.program, self.builder.func))
    }

    pub(super) fn is_type(&mut self, object: Var, set: TypeSetId) -> Value {
        let matches = match self.job.program.type_sets[set].members[..] {
            [] => self.builder.ins().iconst(types::I8, 0),
            [only] => {
                let actual = self.descriptor_of(object);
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

    /// A row of type tests, and the virtual call after it, share one load.
    fn descriptor_of(&mut self, object: Var) -> Value {
        let earlier = self.graph.only_predecessor(self.block).and_then(|block| self.last_descriptor[block]);
        let descriptor = match earlier {
            Some((var, descriptor)) if var == object => descriptor,
            _ => {
                let object = self.value(object);
                self.load(Region::Program, POINTER, object, DESCRIPTOR_OFFSET)
            }
        };
        self.last_descriptor[self.block] = Some((object, descriptor));
        descriptor
    }

    fn type_id(&mut self, object: Var) -> Value {
        let descriptor = self.descriptor_of(object);
        let id = self.load(Region::Tables, types::I32, descriptor, TypeDescriptor::ID_OFFSET);
        self.builder.ins().uextend(POINTER, id)
    }
}
