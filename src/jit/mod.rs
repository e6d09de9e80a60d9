//! From IR to running machine code, through Cranelift. The compiler and the runtime meet here.
//!
//! 1. [`data`] lays out what the code will name by address, and [`dispatch`] the virtual method tables.
//! 2. [`translate`] turns each function into Cranelift's IR, with the fast paths that the collector
//!    describes. [`stubs`] adds the ways in and out of the runtime, and any [`helpers`].
//! 3. [`unit`] has Cranelift compile them, and [`tables`] keeps its stack maps, traps, handlers and lines.
//! 4. [`link`] places the code in executable memory.
//!
//! A run that is measured does all that before it starts. In any other, [`thunks`] stand for the functions, and
//! [`lazy`] takes each through steps 2 to 4 when it is first called, or earlier if the [`agenda`] foresees that.

mod agenda;
mod cards;
mod data;
mod dispatch;
mod helpers;
mod lazy;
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
mod thunks;
mod translate;
mod traps;
mod unit;
mod warm_up;

use std::ops::Range;
use std::sync::Arc;

use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_entity::PrimaryMap;

pub use self::listing::{ClifLine, MachineCode};
pub use self::sites::{Purpose, Site, Subject};
pub use self::tables::inline_chain;
pub use self::warm_up::warm_up;

use self::data::Data;
use self::link::Linker;
use self::machine::Effort;
use self::natives::LinkedNative;
use self::symbols::Symbol;
use crate::gc::{Allocation, Barrier, FastPaths};
use crate::ir::passes::{PassOptions, reachable};
use crate::ir::{Function, Layout, NativeId, Program};
use crate::platform;
use crate::runtime::{Enter, Image};
use crate::threads::{ProgramLayout, StaticLayout};

#[derive(Debug, thiserror::Error)]
pub enum JitError {
    #[error("`{method}` cannot be compiled to machine code: {cause}")]
    Codegen { method: String, cause: cranelift_codegen::CodegenError },
    #[error("the library declares `Native.{0}`, which the runtime does not have with that signature")]
    UnknownNative(String),
    #[error("this processor lacks {0}, which compiled code needs")]
    OldProcessor(&'static str),
    #[error("there is no memory for the machine code: {0}")]
    NoMemory(#[from] std::io::Error),
    #[error("the machine code cannot be placed in memory: {0}")]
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

/// In a program of more IR instructions than this, code that runs only a few times is compiled in haste.
const LARGE_PROGRAM: usize = 30_000;

/// One program being compiled for one collector.
pub struct Job<'a> {
    program: &'a Program,
    fast_paths: FastPaths,
    isa: OwnedTargetIsa,
    quick_isa: OwnedTargetIsa,
    data: Data,
    natives: PrimaryMap<NativeId, LinkedNative>,
    is_large: bool,
    /// Whether the CPU may show this thread's stores to others in another order.
    reorders_stores: bool,
    widens_races: bool,
    is_observed: bool,
    counts_stores: bool,
    names_roots: bool,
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
        if let Some(feature) = platform::cpu::missing_feature() {
            return Err(JitError::OldProcessor(feature));
        }
        let natives = program.natives.values().map(natives::resolve).collect::<Result<_, _>>()?;
        Ok(Job {
            program,
            fast_paths,
            isa: machine::host(Effort::Full, verify),
            quick_isa: machine::host(Effort::Quick, verify),
            // From a pool, its addresses are as long in a listing as in a run, and so are the instructions.
            data: platform::with_pool(|| Data::lay_out(program)),
            natives,
            is_large: program.functions.values().map(Function::size).sum::<usize>() > LARGE_PROGRAM,
            reorders_stores: !platform::cpu::KEEPS_STORES_IN_ORDER,
            widens_races: false,
            is_observed: false,
            counts_stores: false,
            names_roots: false,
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

    /// For listings and snapshots: has the tables say which variable each slot of a stack map holds.
    pub fn naming_roots(self, names_roots: bool) -> Job<'a> {
        Job { names_roots, ..self }
    }

    /// Compiles all that the program can reach, now.
    pub fn compile(self) -> Result<Compiled, JitError> {
        let functions = reachable(self.program).into_iter().map(Symbol::Function);
        let mut units = unit::compile_all(&self, functions.chain([Symbol::Enter]).collect())?;
        unit::add_stubs(&self, &mut units, &mut Context::new(), |_| false)?;

        let mut linker = Linker::new(&self)?;
        linker.place(units)?;
        let symbols = linker.placed().map(|(symbol, addresses)| (addresses, symbol.name(self.program)));
        Ok(Compiled { image: self.image(&linker), symbols: symbols.collect() })
    }

    /// Whether a function gets calls in place of inline allocation and barriers, and Cranelift's quick settings. Its
    /// speed cannot matter, and a large program may have thousands like it.
    fn is_hasty(&self, function: &Function) -> bool {
        self.is_large && function.is_called_rarely && !function.has_loop()
    }

    fn image(&self, linker: &Linker) -> Image {
        let layout = ProgramLayout {
            code: Arc::clone(&linker.table),
            statics_start: self.data.statics,
            statics: static_layout(self.program, &self.program.statics),
            thread_statics: static_layout(self.program, &self.program.thread_statics),
            frozen: self.data.frozen.clone(),
        };
        let address_of = |id| linker.address_of(Symbol::Function(id));
        Image {
            layout,
            // SAFETY: `Symbol::Enter` was compiled with the C signature that the type `Enter` spells out, and code
            // is never unmapped.
            enter: unsafe { std::mem::transmute::<usize, Enter>(linker.address_of(Symbol::Enter)) },
            entry: address_of(self.program.entry),
            thread_entry: self.program.thread_entry.map(address_of),
            raise_fault: self.program.raise_fault.map(address_of),
        }
    }
}

impl Job<'static> {
    /// Leaves each function to be compiled at its first call, or ahead of that by one of so many other threads.
    pub fn compile_lazily(self, helpers: usize) -> Result<Image, JitError> {
        lazy::start(self, helpers)
    }
}

fn static_layout(program: &Program, layout: &Layout) -> StaticLayout {
    StaticLayout {
        size: layout.size as usize,
        references: layout.references().map(|field| field.offset).collect(),
        reference_names: layout.references().map(|field| program.labels[field.label].clone()).collect(),
    }
}
