//! From IR to running machine code, through Cranelift. The compiler and the runtime meet here.
//!
//! 1. [`data`] lays out what the code will name by address, and [`dispatch`] the virtual method tables.
//! 2. [`translate`] turns each function into Cranelift's IR, with the fast paths that the collector
//!    describes. [`stubs`] adds the ways in and out of the runtime, and any [`helpers`].
//! 3. [`unit`] has Cranelift compile them, and [`tables`] keeps its stack maps, traps, handlers and lines.
//! 4. [`link`] makes the code executable.

mod cards;
mod data;
mod dispatch;
mod helpers;
mod link;
mod listing;
mod machine;
mod natives;
mod sites;
mod stubs;
mod symbols;
mod tables;
#[cfg(test)]
mod tests;
mod translate;
mod traps;
mod unit;

use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_entity::PrimaryMap;

pub use self::listing::{ClifLine, MachineCode};
pub use self::sites::{Purpose, Site, Subject};
pub use self::tables::inline_chain;

use self::data::Data;
use self::machine::Effort;
use self::natives::LinkedNative;
use self::symbols::Symbol;
use crate::code::{CodeTable, CompiledMethod};
use crate::gc::{Allocation, Barrier, FastPaths};
use crate::ir::passes::{PassOptions, reachable};
use crate::ir::{Layout, NativeId, Program};
use crate::runtime::{Enter, Image};
use crate::threads::{ProgramLayout, StaticLayout};

#[derive(Debug, thiserror::Error)]
pub enum JitError {
    #[error("`{method}` cannot be compiled to machine code: {cause}")]
    Codegen { method: String, cause: cranelift_codegen::CodegenError },
    #[error("the library declares `Native.{0}`, which the runtime does not have with that signature")]
    UnknownNative(String),
    #[error("this processor lacks SSE4.1, which compiled code needs")]
    OldProcessor,
    #[error("there is no memory for the machine code: {0}")]
    NoMemory(String),
    #[error("the machine code cannot be made executable: {0}")]
    Link(#[from] Box<cranelift_module::ModuleError>),
}

/// What the IR's passes may assume of a collector with these fast paths.
pub fn pass_options(fast_paths: FastPaths, optimize: bool) -> PassOptions {
    let largest_group = match fast_paths.allocation() {
        Allocation::Bump(bump) => Some(bump.largest_group),
        Allocation::Call => None,
    };
    let born_young_up_to = match fast_paths.barrier() {
        Barrier::Cards(cards) => cards.born_young_up_to,
        Barrier::DirtyPages(_) | Barrier::None => None,
    };
    PassOptions {
        optimize,
        polls: fast_paths.has_safe_points(),
        bump_allocation: largest_group.is_some(),
        largest_group: largest_group.unwrap_or(0),
        born_young_up_to,
        verify: false,
    }
}

/// One program being compiled for one collector.
pub struct Job<'a> {
    program: &'a Program,
    fast_paths: FastPaths,
    isa: OwnedTargetIsa,
    quick_isa: OwnedTargetIsa,
    data: Data,
    natives: PrimaryMap<NativeId, LinkedNative>,
    widens_races: bool,
    is_observed: bool,
    counts_stores: bool,
}

/// A program that is ready to run.
pub struct Compiled {
    pub image: Image,
    /// The addresses and name of every function and stub, for profilers.
    pub symbols: Vec<(Range<usize>, String)>,
}

impl<'a> Job<'a> {
    /// `program` has been through the passes with the [`pass_options`] for these fast paths.
    pub fn new(program: &'a Program, fast_paths: FastPaths, verify: bool) -> Result<Job<'a>, JitError> {
        let natives = program.natives.values().map(natives::resolve).collect::<Result<_, _>>()?;
        Ok(Job {
            program,
            fast_paths,
            isa: machine::host(Effort::Full, verify),
            quick_isa: machine::host(Effort::Quick, verify),
            data: Data::lay_out(program),
            natives,
            widens_races: false,
            is_observed: false,
            counts_stores: false,
        })
    }

    /// For `--widen-races`: has the code call the runtime between each store and its barrier.
    pub fn widening_races(self, widens_races: bool) -> Job<'a> {
        Job { widens_races, ..self }
    }

    /// For `mini heap`: has each object remember its line, and makes stack maps for any collector. If the
    /// program starts threads, the passes must have added polls.
    pub fn observed(self, is_observed: bool) -> Job<'a> {
        Job { is_observed, ..self }
    }

    /// For `mini profile`: has the code tell the runtime of each store that has a barrier.
    pub fn counting_stores(self, counts_stores: bool) -> Job<'a> {
        Job { counts_stores, ..self }
    }

    pub fn compile(self) -> Result<Compiled, JitError> {
        let functions = reachable(self.program).into_iter().map(Symbol::Function);
        let mut units = unit::compile_all(&self, functions.collect())?;
        // Only now is it known which stubs the functions call.
        let callees = units.iter().flat_map(|unit| &unit.calls).map(|&(_, callee)| callee);
        let stubs: BTreeSet<_> =
            callees.filter(|it| !matches!(it, Symbol::Function(_))).chain([Symbol::Enter]).collect();
        units.extend(unit::compile_all(&self, stubs.into_iter().collect())?);

        let placed = link::link(&self, &units)?;
        let address_of = |id| placed.get(&Symbol::Function(id)).map(|addresses| addresses.start);
        self.data.dispatch.fill(self.program, address_of);
        let symbols =
            units.iter().map(|unit| (placed[&unit.symbol].clone(), unit.symbol.name(self.program))).collect();
        let methods = units.into_iter().filter_map(|unit| {
            Some(CompiledMethod { addresses: placed[&unit.symbol].clone(), ..unit.method? })
        });

        let captures = self.program.types.values().map(|heap_type| heap_type.captures.clone());
        let layout = ProgramLayout {
            code: CodeTable::new(methods.collect()).with_captures(captures.collect()),
            statics_start: self.data.statics,
            statics: static_layout(self.program, &self.program.statics),
            thread_statics: static_layout(self.program, &self.program.thread_statics),
            frozen: self.data.frozen,
        };
        // SAFETY: `Symbol::Enter` was compiled with the C signature that the type `Enter` spells out, and
        // `link` never unmaps it.
        let enter = unsafe { std::mem::transmute::<usize, Enter>(placed[&Symbol::Enter].start) };
        let entry = placed[&Symbol::Function(self.program.entry)].start;
        let thread_entry = self.program.thread_entry.and_then(address_of);
        let raise_fault = self.program.raise_fault.and_then(address_of);
        let image = Image { layout, enter, entry, thread_entry, raise_fault };
        Ok(Compiled { image, symbols })
    }
}

fn static_layout(program: &Program, layout: &Layout) -> StaticLayout {
    StaticLayout {
        size: layout.size as usize,
        references: layout.references().map(|field| field.offset).collect(),
        reference_names: layout.references().map(|field| program.labels[field.label].clone()).collect(),
    }
}
