//! Places compiled units in executable memory and connects their calls, before the program starts or while it runs.
//!
//! Cranelift's JIT module does that. Until a function is placed, its [thunk](super::thunks) stands for it. Each
//! call, table entry and thunk that should lead to it is then *backpatched*.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Release;

use cranelift_codegen::ir::Signature;
use cranelift_entity::SecondaryMap;
use cranelift_jit::{BranchProtection, JITBuilder, JITMemoryKind, JITMemoryProvider, JITModule};
use cranelift_module::{FuncId, Module, ModuleReloc, ModuleRelocTarget, ModuleResult};
use rustc_hash::FxHashMap;

use super::machine::MANAGED_CALL;
use super::symbols::Symbol;
use super::thunks::Thunks;
use super::unit::Unit;
use super::{JitError, Job};
use crate::code::{CodeTable, CompiledMethod};
use crate::ir::FunctionId;
use crate::platform::CodeSpace;
use crate::platform::cpu::{self, Displacement, ThunkHandler};

/// Starting each function on a cache line makes its speed independent of what was placed before it.
const FUNCTION_ALIGNMENT: u32 = 64;

/// The module's own memory would take a new page after each function, since it seals those that have code.
struct Unsealed(CodeSpace);

impl JITMemoryProvider for Unsealed {
    fn allocate(&mut self, size: usize, alignment: u64, _: JITMemoryKind) -> io::Result<*mut u8> {
        self.0.allocate(size, alignment as usize).map(|start| start as *mut u8)
    }

    /// Code stays mapped until the process ends.
    unsafe fn free_memory(&mut self) {}

    /// The pages are executable from the start.
    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        Ok(())
    }
}

pub struct Linker {
    pub table: Arc<CodeTable>,
    module: JITModule,
    /// The module's number for each symbol that has been placed, or is being placed.
    ids: FxHashMap<Symbol, FuncId>,
    placed: FxHashMap<Symbol, Range<usize>>,
    /// `None` if all functions are placed at once.
    thunks: Option<(FuncId, Thunks)>,
    /// The calls that go to each function's thunk, for now.
    waiting_calls: SecondaryMap<FunctionId, Vec<Displacement>>,
    /// Where each function is in the virtual method tables.
    entries: SecondaryMap<FunctionId, Vec<&'static AtomicUsize>>,
}

impl Linker {
    pub fn new(job: &Job) -> io::Result<Linker> {
        let captures = job.program.types.values().map(|heap_type| heap_type.captures.clone());
        let mut builder = JITBuilder::with_isa(job.isa.clone(), cranelift_module::default_libcall_names());
        builder.memory_provider(Box::new(Unsealed(CodeSpace::new()?)));
        Ok(Linker {
            table: Arc::new(CodeTable::new(job.program.functions.len(), captures.collect())),
            module: JITModule::new(builder),
            ids: FxHashMap::default(),
            placed: FxHashMap::default(),
            thunks: None,
            waiting_calls: SecondaryMap::new(),
            entries: job.data.dispatch.entries(job.program),
        })
    }

    /// Makes each of the functions callable before it is compiled. Its first call goes to `handler`.
    pub fn add_thunks(
        &mut self,
        functions: usize,
        handler: &'static impl ThunkHandler,
    ) -> Result<(), JitError> {
        let all = self.declare()?;
        let code = cpu::thunks(functions as u32, handler);
        CodeSpace::writing(|| {
            self.module
                .define_function_bytes(all, FUNCTION_ALIGNMENT.into(), &code, &[])
                .map_err(Box::new)?;
            self.module.finalize_definitions().map_err(Box::new)
        })?;
        let thunks = Thunks { start: self.module.get_finalized_function(all).addr() };
        // SAFETY: the module has just put the code there.
        unsafe { CodeSpace::publish(thunks.start..thunks.start + code.len()) };
        for (id, entries) in self.entries.iter() {
            entries.iter().for_each(|entry| entry.store(thunks.address_of(id), Release));
        }
        self.thunks = Some((all, thunks));
        Ok(())
    }

    pub fn is_placed(&self, symbol: Symbol) -> bool {
        self.placed.contains_key(&symbol)
    }

    /// Where to call a symbol that has been placed, or has a thunk.
    pub fn address_of(&self, symbol: Symbol) -> usize {
        match (self.placed.get(&symbol), symbol, &self.thunks) {
            (Some(addresses), ..) => addresses.start,
            (None, Symbol::Function(id), Some((_, thunks))) => thunks.address_of(id),
            _ => panic!("{symbol:?} is called, but has no code"),
        }
    }

    pub fn placed(&self) -> impl Iterator<Item = (Symbol, Range<usize>)> {
        self.placed.iter().map(|(&symbol, addresses)| (symbol, addresses.clone()))
    }

    /// Units may call each other, and whatever has an [address](Self::address_of) already.
    pub fn place(&mut self, mut units: Vec<Unit>) -> Result<(), JitError> {
        // Two threads may both have compiled a stub.
        units.retain(|unit| !self.is_placed(unit.symbol));
        // A failure leaves the module with calls that lead nowhere, so it can finish nothing more.
        if self.ids.len() > self.placed.len() {
            return Err(JitError::NoMemory(io::ErrorKind::OutOfMemory.into()));
        }
        CodeSpace::writing(|| self.define(&units))?;
        let start_of = |unit: &Unit| self.module.get_finalized_function(self.ids[&unit.symbol]).addr();
        let starts: Vec<_> = units.iter().map(start_of).collect();
        for (unit, &start) in units.iter().zip(&starts) {
            // SAFETY: the module has just put the code there.
            unsafe { CodeSpace::publish(start..start + unit.code.len()) };
            self.placed.insert(unit.symbol, start..start + unit.code.len());
        }
        for (unit, &start) in units.iter_mut().zip(&starts) {
            for &(offset, callee) in &unit.calls {
                self.note_if_waiting(Displacement(start + offset as usize), callee);
            }
            if let Some(method) = unit.method.take() {
                self.table.add(CompiledMethod { addresses: start..start + unit.code.len(), ..method });
            }
        }
        // Only now may a thread get into the new code: its calls lead somewhere, and a stack walk would know it.
        for (unit, &start) in units.iter().zip(&starts) {
            if let Symbol::Function(id) = unit.symbol {
                self.backpatch(id, start);
            }
        }
        Ok(())
    }

    /// Has the module copy the units into memory, and fill in their calls.
    fn define(&mut self, units: &[Unit]) -> Result<(), JitError> {
        for unit in units {
            let id = self.declare()?;
            self.ids.insert(unit.symbol, id);
        }
        for unit in units {
            let calls =
                Vec::from_iter(unit.calls.iter().map(|&(offset, callee)| self.relocation(offset, callee)));
            let alignment = unit.alignment.max(FUNCTION_ALIGNMENT).into();
            self.module
                .define_function_bytes(self.ids[&unit.symbol], alignment, &unit.code, &calls)
                .map_err(Box::new)?;
        }
        Ok(self.module.finalize_definitions().map_err(Box::new)?)
    }

    /// The module needs a signature only for what it compiles itself.
    fn declare(&mut self) -> Result<FuncId, JitError> {
        Ok(self.module.declare_anonymous_function(&Signature::new(MANAGED_CALL)).map_err(Box::new)?)
    }

    fn relocation(&self, offset: u32, callee: Symbol) -> ModuleReloc {
        let name = match (self.ids.get(&callee), callee, &self.thunks) {
            (Some(&id), ..) => id.into(),
            (None, Symbol::Function(id), Some((all, _))) => {
                ModuleRelocTarget::FunctionOffset(*all, Thunks::offset_of(id) as u32)
            }
            _ => panic!("{callee:?} is called, but has no code"),
        };
        ModuleReloc { offset, kind: Displacement::RELOCATION, name, addend: Displacement::ADDEND }
    }

    fn note_if_waiting(&mut self, call: Displacement, callee: Symbol) {
        // A call that could be seen half patched keeps going through the thunk, at the price of one jump.
        if let Symbol::Function(id) = callee
            && !self.is_placed(callee)
            && call.changes_atomically()
        {
            self.waiting_calls[id].push(call);
        }
    }

    fn backpatch(&mut self, id: FunctionId, code: usize) {
        let own_jump = self.thunks.as_ref().map(|(_, thunks)| thunks.jump_of(id));
        for displacement in std::mem::take(&mut self.waiting_calls[id]).into_iter().chain(own_jump) {
            // SAFETY: each of these stands for this function, whose code is ready, and changes atomically.
            unsafe { CodeSpace::patch(displacement, code) };
        }
        // If threads are running, some CPUs must go on reaching the code by the thunk's jump.
        if cpu::FETCHES_AS_IT_LOADS || self.thunks.is_none() {
            self.entries[id].iter().for_each(|entry| entry.store(code, Release));
        }
    }
}
