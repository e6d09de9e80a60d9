//! Compiles each symbol to machine code that is not yet placed in memory.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self as clif, ExternalName};
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget};

use super::sites::Site;
use super::symbols::Symbol;
use super::translate::translate;
use super::{JitError, Job, stubs, tables};
use crate::code::CompiledMethod;

/// How many IR instructions make it worth starting one more compiler thread.
const WORK_PER_THREAD: usize = 300;

pub struct Unit {
    pub symbol: Symbol,
    pub code: Vec<u8>,
    pub alignment: u32,
    /// The places in `code` that need the address of another symbol.
    pub calls: Vec<(FinalizedMachReloc, Symbol)>,
    /// What the runtime needs to know of a managed function. A stub has none.
    pub method: Option<CompiledMethod>,
}

/// Functions do not depend on each other's code, so a large program is compiled on all cores.
pub fn compile_all(job: &Job, mut symbols: Vec<Symbol>) -> Result<Vec<Unit>, JitError> {
    let size = |symbol: &Symbol| match symbol {
        Symbol::Function(id) => job.program.functions[*id].instructions().count(),
        _ => 0,
    };
    // Largest first, so that no thread is left with a long one at the end.
    symbols.sort_by_cached_key(|symbol| std::cmp::Reverse(size(symbol)));
    let wanted = symbols.iter().map(size).sum::<usize>() / WORK_PER_THREAD;
    let threads =
        if wanted > 1 { std::thread::available_parallelism().map_or(1, NonZeroUsize::get) } else { 1 };

    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<Unit>, JitError> {
        let mut context = Context::new();
        let taken = std::iter::from_fn(|| symbols.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|&symbol| compile(job, symbol, &mut context)).collect()
    };
    let mut units = std::thread::scope(|scope| {
        // A thread that cannot be started only leaves more for the others.
        let start = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads.min(wanted)).filter_map(start).collect();
        let mut units = work()?;
        for other in others {
            units.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok::<_, JitError>(units)
    })?;
    units.sort_by_key(|unit| unit.symbol);
    Ok(units)
}

/// The CLIF for a symbol, and the site that each of its source locations stands for.
pub fn clif_for(job: &Job, symbol: Symbol) -> (clif::Function, Vec<Site>) {
    match symbol {
        Symbol::Function(id) => translate(job, &job.program.functions[id]),
        stub => (stubs::build(job, stub), Vec::new()),
    }
}

pub fn compile(job: &Job, symbol: Symbol, context: &mut Context) -> Result<Unit, JitError> {
    let (function, sites) = clif_for(job, symbol);
    context.clear();
    context.func = function;
    let names = context.func.params.user_named_funcs().clone();
    let is_quick = matches!(symbol, Symbol::Function(id) if job.program.functions[id].is_huge());
    let isa = if is_quick { &job.quick_isa } else { &job.isa };
    let compiled = context.compile(&**isa, &mut ControlPlane::default());
    let compiled = compiled
        .map_err(|error| JitError::Codegen { method: symbol.name(job.program), cause: error.inner })?;

    let callee = |reloc: &FinalizedMachReloc| match reloc.target {
        FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => {
            Ok((reloc.clone(), Symbol::decode(&names[name])))
        }
        // Cranelift falls back on the C library only for rounding, on a CPU from before 2008.
        _ => Err(JitError::OldProcessor),
    };
    let method = match symbol {
        Symbol::Function(id) => {
            Some(tables::describe(job.program, &job.program.functions[id], compiled, &sites))
        }
        _ => None,
    };
    Ok(Unit {
        symbol,
        code: compiled.code_buffer().to_vec(),
        alignment: compiled.buffer.alignment,
        calls: compiled.buffer.relocs().iter().map(callee).collect::<Result<_, _>>()?,
        method,
    })
}
