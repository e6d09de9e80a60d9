//! Places compiled units in executable memory and connects their calls, before the program starts or while it runs.
//!
//! Until a function is placed, its [thunk](super::thunks) stands for it. Each call, table entry and thunk that
//! should lead to it is then *backpatched*.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Release;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Job;
use super::symbols::Symbol;
use super::thunks::{FirstCalls, Thunks};
use super::unit::Unit;
use crate::code::{CodeTable, CompiledMethod};
use crate::ir::FunctionId;
use crate::platform::{CodeSpace, Displacement};

/// Starting each function on a cache line makes its speed independent of what was placed before it.
const FUNCTION_ALIGNMENT: usize = 64;

pub struct Linker {
    pub table: Arc<CodeTable>,
    space: CodeSpace,
    placed: FxHashMap<Symbol, Range<usize>>,
    /// `None` if all functions are placed at once.
    thunks: Option<Thunks>,
    /// The calls that go to each function's thunk, for now.
    waiting_calls: SecondaryMap<FunctionId, Vec<Displacement>>,
    /// Where each function is in the virtual method tables.
    entries: SecondaryMap<FunctionId, Vec<&'static AtomicUsize>>,
}

impl Linker {
    pub fn new(job: &Job) -> io::Result<Linker> {
        let captures = job.program.types.values().map(|heap_type| heap_type.captures.clone());
        Ok(Linker {
            table: Arc::new(CodeTable::new(job.program.functions.len(), captures.collect())),
            space: CodeSpace::new()?,
            placed: FxHashMap::default(),
            thunks: None,
            waiting_calls: SecondaryMap::new(),
            entries: job.data.dispatch.entries(job.program),
        })
    }

    /// Makes each of the functions callable before it is compiled. Its first call goes to `handler`.
    pub fn add_thunks(&mut self, functions: usize, handler: &'static impl FirstCalls) -> io::Result<()> {
        let thunks = Thunks::write(&mut self.space, functions, handler)?;
        for (id, entries) in self.entries.iter() {
            entries.iter().for_each(|entry| entry.store(thunks.address_of(id), Release));
        }
        self.thunks = Some(thunks);
        Ok(())
    }

    pub fn is_placed(&self, symbol: Symbol) -> bool {
        self.placed.contains_key(&symbol)
    }

    /// Where to call a symbol that has been placed, or has a thunk.
    pub fn address_of(&self, symbol: Symbol) -> usize {
        match (self.placed.get(&symbol), symbol, &self.thunks) {
            (Some(addresses), ..) => addresses.start,
            (None, Symbol::Function(id), Some(thunks)) => thunks.address_of(id),
            _ => panic!("{symbol:?} is called, but has no code"),
        }
    }

    pub fn placed(&self) -> impl Iterator<Item = (Symbol, Range<usize>)> {
        self.placed.iter().map(|(&symbol, addresses)| (symbol, addresses.clone()))
    }

    /// Units may call each other, and whatever has an [address](Self::address_of) already.
    pub fn place(&mut self, mut units: Vec<Unit>) -> io::Result<()> {
        // Two threads may both have compiled a stub.
        units.retain(|unit| !self.is_placed(unit.symbol));
        let add = |unit: &Unit| self.space.add(&unit.code, FUNCTION_ALIGNMENT.max(unit.alignment as usize));
        let starts: Vec<_> = units.iter().map(add).collect::<io::Result<_>>()?;
        for (unit, &start) in units.iter().zip(&starts) {
            self.placed.insert(unit.symbol, start..start + unit.code.len());
        }
        for (unit, &start) in units.iter_mut().zip(&starts) {
            for &(offset, callee) in &unit.calls {
                self.connect(Displacement(start + offset as usize), callee);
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

    fn connect(&mut self, call: Displacement, callee: Symbol) {
        // SAFETY: Cranelift left these bytes for this callee, in code that nothing leads to yet.
        unsafe { call.point_at(self.address_of(callee)) };
        // A call that could be seen half patched keeps going through the thunk, at the price of one jump.
        if let Symbol::Function(id) = callee
            && !self.is_placed(callee)
            && call.changes_atomically()
        {
            self.waiting_calls[id].push(call);
        }
    }

    fn backpatch(&mut self, id: FunctionId, code: usize) {
        let own_jump = self.thunks.as_ref().map(|thunks| thunks.jump_of(id));
        for displacement in std::mem::take(&mut self.waiting_calls[id]).into_iter().chain(own_jump) {
            // SAFETY: each of these stands for this function, whose code is ready, and changes atomically.
            unsafe { displacement.point_at(code) };
        }
        self.entries[id].iter().for_each(|entry| entry.store(code, Release));
    }
}
