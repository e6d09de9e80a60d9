//! Places compiled units in executable memory and connects their calls.

use std::ops::Range;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, ModuleError, ModuleReloc, ModuleRelocTarget};
use rustc_hash::FxHashMap;

use super::symbols::Symbol;
use super::unit::Unit;
use super::{JitError, Job};

/// Starting each function on a cache line makes its speed independent of what was placed before it.
const FUNCTION_ALIGNMENT: u32 = 64;
/// Room for the arena to round its segments to pages.
const ARENA_SLACK: usize = 1 << 16;

/// Gives the addresses of each symbol's code, which stays mapped until the process ends.
pub fn link(job: &Job, units: &[Unit]) -> Result<FxHashMap<Symbol, Range<usize>>, JitError> {
    let mut module = new_module(job.isa.clone(), units)?;
    let declare = |unit: &Unit| {
        Ok((unit.symbol, module.declare_anonymous_function(&unit.symbol.signature(job.program))?))
    };
    let ids: FxHashMap<Symbol, FuncId> =
        units.iter().map(declare).collect::<Result<_, Box<ModuleError>>>()?;
    for unit in units {
        let relocations = unit.calls.iter().map(|(call, callee)| ModuleReloc {
            offset: call.offset,
            kind: call.kind,
            name: ModuleRelocTarget::from(ids[callee]),
            addend: call.addend,
        });
        let alignment = unit.alignment.max(FUNCTION_ALIGNMENT).into();
        module
            .define_function_bytes(ids[&unit.symbol], alignment, &unit.code, &Vec::from_iter(relocations))
            .map_err(Box::new)?;
    }
    module.finalize_definitions().map_err(Box::new)?;

    let module = Box::leak(Box::new(module));
    let place = |unit: &Unit| {
        let start = module.get_finalized_function(ids[&unit.symbol]).addr();
        (unit.symbol, start..start + unit.code.len())
    };
    Ok(units.iter().map(place).collect())
}

fn new_module(isa: OwnedTargetIsa, units: &[Unit]) -> Result<JITModule, JitError> {
    // The module keeps room after each function for a long jump for each call.
    let padded = |unit: &Unit| unit.code.len() + (unit.calls.len() + 1) * FUNCTION_ALIGNMENT as usize;
    let arena = ArenaMemoryProvider::new_with_size(units.iter().map(padded).sum::<usize>() + ARENA_SLACK);
    let mut builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
    builder.memory_provider(Box::new(arena.map_err(|cause| JitError::NoMemory(cause.to_string()))?));
    Ok(JITModule::new(builder))
}
