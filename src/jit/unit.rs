//! Compiles each symbol to machine code that is not yet placed in memory.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self as clif, ExternalName};
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget};

use super::sites::Sites;
use super::symbols::Symbol;
use super::translate::translate;
use super::{JitError, Job, stubs, tables};
use crate::code::CompiledMethod;
use crate::platform::cpu::Displacement;
use crate::platform::{self, thread::Core};

/// How many IR instructions make it worth starting one more compiler thread.
const WORK_PER_THREAD: usize = 300;

pub struct Unit {
    pub symbol: Symbol,
    pub code: Vec<u8>,
    pub alignment: u32,
    /// Where in `code` each direct call has its displacement, and its callee.
    pub calls: Vec<(u32, Symbol)>,
    /// What the runtime needs to know of a managed function. A stub has none.
    pub method: Option<CompiledMethod>,
}

/// Functions do not depend on each other's code, so a large program is compiled on all cores.
pub fn compile_all(job: &Job, mut symbols: Vec<Symbol>) -> Result<Vec<Unit>, JitError> {
    let size = |symbol: &Symbol| match symbol {
        Symbol::Function(id) => job.program.functions[*id].size(),
        _ => 0,
    };
    // Largest first, so that no thread is left with a long one at the end.
    symbols.sort_by_cached_key(|symbol| std::cmp::Reverse(size(symbol)));
    let wanted = symbols.iter().map(size).sum::<usize>() / WORK_PER_THREAD;
    let threads = wanted.min(platform::processor_count());

    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<Unit>, JitError> {
        let mut context = Context::new();
        let taken = std::iter::from_fn(|| symbols.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|&symbol| compile(job, symbol, &mut context)).collect()
    };
    let core = Core::current();
    let help = || {
        core.leave();
        platform::with_pool(work)
    };
    let mut units = std::thread::scope(|scope| {
        // A thread that cannot be started only leaves more for the others.
        let start = |_| std::thread::Builder::new().spawn_scoped(scope, help).ok();
        let others: Vec<_> = (1..threads).filter_map(start).collect();
        Core::give_way();
        let mut units = work()?;
        for other in others {
            units.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok::<_, JitError>(units)
    })?;
    units.sort_by_key(|unit| unit.symbol);
    Ok(units)
}

/// Adds the stubs that the units call, and those that these call in turn, unless they have been placed already. Only
/// once a function is compiled is it known which they are.
pub fn add_stubs(
    job: &Job,
    units: &mut Vec<Unit>,
    context: &mut Context,
    is_placed: impl Fn(Symbol) -> bool,
) -> Result<(), JitError> {
    let stubs_of = |unit: &Unit| {
        let callees = unit.calls.iter().map(|&(_, callee)| callee);
        Vec::from_iter(callees.filter(|callee| !matches!(callee, Symbol::Function(_))))
    };
    let mut pending = Vec::from_iter(units.iter().flat_map(stubs_of));
    let mut seen = BTreeSet::new();
    while let Some(stub) = pending.pop() {
        if seen.insert(stub) && !is_placed(stub) {
            let unit = compile(job, stub, context)?;
            pending.extend(stubs_of(&unit));
            units.push(unit);
        }
    }
    Ok(())
}

/// The CLIF for a symbol, and the site that each of its source locations stands for.
pub fn clif_for(job: &Job, symbol: Symbol) -> (clif::Function, Sites) {
    match symbol {
        Symbol::Function(id) => translate(job, &job.program.functions[id]),
        stub => (stubs::build(job, stub), Sites::default()),
    }
}

pub fn compile(job: &Job, symbol: Symbol, context: &mut Context) -> Result<Unit, JitError> {
    let (function, sites) = clif_for(job, symbol);
    context.clear();
    context.func = function;
    let names = context.func.params.user_named_funcs().clone();
    let is_quick = match symbol {
        Symbol::Function(id) => {
            job.program.functions[id].is_huge() || job.is_hasty(&job.program.functions[id])
        }
        _ => false,
    };
    let isa = if is_quick { &job.quick_isa } else { &job.isa };
    let compiled = context.compile(&**isa, &mut ControlPlane::default());
    let compiled = compiled
        .map_err(|error| JitError::Codegen { method: symbol.name(job.program), cause: error.inner })?;

    let callee = |reloc: &FinalizedMachReloc| match reloc.target {
        FinalizedRelocTarget::ExternalName(ExternalName::User(name))
            if reloc.kind == Displacement::RELOCATION =>
        {
            (reloc.offset, Symbol::decode(&names[name]))
        }
        _ => unreachable!("on this processor, Cranelift needs no address but a direct call's"),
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
        calls: compiled.buffer.relocs().iter().map(callee).collect(),
        method,
    })
}
