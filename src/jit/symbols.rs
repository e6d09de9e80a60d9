//! The things that compiled code calls directly. Each function is compiled on its own with its callees
//! left as symbols, and linking fills in their addresses.

use cranelift_codegen::ir::{self as clif, ExtFuncData, ExternalName, UserExternalName};

use super::machine::{self, MANAGED_CALL, SLOW_PATH_CALL};
use crate::ir::{FunctionId, Kind, NativeId, Program, Signature};

/// A managed function, or one of the stubs that cross between managed code and the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Function(FunctionId),
    Native(NativeId),
    Allocate,
    /// `Allocate` as a slow path, for an array that does not fit the thread's buffer.
    AllocateRarely,
    /// The helpers that stand in for inline code, if the collector asks for that.
    NewObject,
    NewArray,
    WriteBarrier,
    /// For a store through a `ref`, which may lead outside the heap.
    WriteBarrierThroughRef,
    /// A slow path of the barrier, during a background mark.
    KeepOverwritten,
    /// Only under `mini profile`.
    CountStore,
    Refill,
    Poll,
    Unwind,
    /// The way in, from Rust to a managed function.
    Enter,
}

impl Symbol {
    pub const PLAIN: [Symbol; 12] = [
        Symbol::Allocate,
        Symbol::AllocateRarely,
        Symbol::NewObject,
        Symbol::NewArray,
        Symbol::WriteBarrier,
        Symbol::WriteBarrierThroughRef,
        Symbol::KeepOverwritten,
        Symbol::CountStore,
        Symbol::Refill,
        Symbol::Poll,
        Symbol::Unwind,
        Symbol::Enter,
    ];

    pub fn name(self, program: &Program) -> String {
        match self {
            Symbol::Function(id) => program.functions[id].source.name.clone(),
            Symbol::Native(id) => format!("runtime.{}", program.natives[id].name),
            Symbol::Allocate | Symbol::AllocateRarely => "runtime.allocate".to_owned(),
            Symbol::NewObject => "helper.new_object".to_owned(),
            Symbol::NewArray => "helper.new_array".to_owned(),
            Symbol::WriteBarrier => "helper.write_barrier".to_owned(),
            Symbol::WriteBarrierThroughRef => "helper.write_barrier_through_ref".to_owned(),
            Symbol::KeepOverwritten => "runtime.keep_overwritten".to_owned(),
            Symbol::CountStore => "runtime.count_store".to_owned(),
            Symbol::Refill => "runtime.refill".to_owned(),
            Symbol::Poll => "runtime.poll".to_owned(),
            Symbol::Unwind => "runtime.unwind".to_owned(),
            Symbol::Enter => "runtime.enter".to_owned(),
        }
    }

    pub fn signature(self, program: &Program) -> clif::Signature {
        let (convention, parameters, results): (_, &[Kind], &[Kind]) = match self {
            Symbol::Function(id) => {
                return machine::signature(MANAGED_CALL, &program.functions[id].signature());
            }
            Symbol::Native(id) => return machine::signature(MANAGED_CALL, &program.natives[id].signature),
            // A type descriptor, and for all but `NewObject` a length.
            Symbol::NewObject => (MANAGED_CALL, &[Kind::I64], &[Kind::Ref]),
            Symbol::Allocate | Symbol::NewArray => (MANAGED_CALL, &[Kind::I64, Kind::I32], &[Kind::Ref]),
            Symbol::AllocateRarely => (SLOW_PATH_CALL, &[Kind::I64, Kind::I32], &[]),
            // The slot, and what has been stored in it.
            Symbol::WriteBarrier | Symbol::CountStore => (MANAGED_CALL, &[Kind::I64, Kind::Ref], &[]),
            // The same, and the object of the `ref`.
            Symbol::WriteBarrierThroughRef => (MANAGED_CALL, &[Kind::I64, Kind::Ref, Kind::Ref], &[]),
            // The slot.
            Symbol::KeepOverwritten => (SLOW_PATH_CALL, &[Kind::I64], &[]),
            // The bytes that are needed.
            Symbol::Refill => (SLOW_PATH_CALL, &[Kind::I64], &[]),
            Symbol::Poll => (SLOW_PATH_CALL, &[], &[]),
            // The exception and its route.
            Symbol::Unwind => (MANAGED_CALL, &[Kind::Ref, Kind::I64], &[]),
            // The thread's context, the function to run, and its argument.
            Symbol::Enter => (machine::native_call(), &[Kind::I64, Kind::I64, Kind::Ref], &[Kind::I32]),
        };
        machine::signature(
            convention,
            &Signature { parameters: parameters.to_vec(), results: results.to_vec() },
        )
    }

    /// Makes this symbol callable from `caller`.
    pub fn import(self, program: &Program, caller: &mut clif::Function) -> clif::FuncRef {
        let name = ExternalName::user(caller.declare_imported_user_function(self.encode()));
        let signature = caller.import_signature(self.signature(program));
        // All code lies in one `CodeSpace`, so a call needs only a 32-bit distance.
        caller.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
    }

    /// Cranelift names a callee by two numbers.
    pub fn encode(self) -> UserExternalName {
        match self {
            Symbol::Function(id) => UserExternalName::new(0, id.as_u32()),
            Symbol::Native(id) => UserExternalName::new(1, id.as_u32()),
            plain => {
                UserExternalName::new(2, Self::PLAIN.iter().take_while(|&&it| it != plain).count() as u32)
            }
        }
    }

    pub fn decode(name: &UserExternalName) -> Symbol {
        match name.namespace {
            0 => Symbol::Function(FunctionId::from_u32(name.index)),
            1 => Symbol::Native(NativeId::from_u32(name.index)),
            _ => Self::PLAIN[name.index as usize],
        }
    }
}
