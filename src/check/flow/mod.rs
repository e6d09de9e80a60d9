//! Definite assignment and reachability. Follows every path through a method, and reports what C# forbids on
//! any of them: reading a variable that has no value yet, leaving without a result or with an `out` parameter
//! unassigned, and running off the end of a `switch` section.
//!
//! One walk in source order is enough. A variable never loses its value, so going round a loop again teaches
//! nothing new. Only local functions need more: each is walked first, to get a summary of what it does to
//! the variables around it, and recursive ones are walked until their summaries settle.

mod expressions;
mod functions;
mod state;
mod statements;
mod variables;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::model::{Body, FunctionId, LocalId, Symbols};
use crate::syntax::Diagnostic;
use functions::LocalFunctions;
use state::State;
use variables::{Slot, Variables};

/// A function that is walked twice reports its errors twice; the checker drops repeats.
pub fn analyse(symbols: &Symbols, body: &Body, diagnostics: &mut Vec<Diagnostic>) {
    let mut flow = Flow::new(symbols, body, diagnostics);
    flow.variables.follow_all();
    flow.local_functions = LocalFunctions::of(body);
    while let Some(function) = flow.local_functions.next_to_walk() {
        let summary = flow.summarise(function);
        flow.local_functions.record(function, summary);
    }
    flow.summarise(FunctionId::ROOT);
}

/// Whether some path runs off the end of a function. The rest of `body` need not be bound yet.
pub fn can_end(symbols: &Symbols, body: &Body, function: FunctionId) -> bool {
    let mut ignored = Vec::new();
    let mut flow = Flow::new(symbols, body, &mut ignored);
    flow.exits = Exits::new(function);
    flow.statements(&body.functions[function].block.statements);
    flow.state.is_reachable()
}

struct Flow<'a> {
    symbols: &'a Symbols,
    body: &'a Body,
    variables: Variables<'a>,
    local_functions: LocalFunctions,
    /// The method or local function that is being walked. A lambda is walked as part of the one around it.
    walked: FunctionId,
    /// The variables of the functions around `walked` that it reads before it assigns them.
    outer_reads: BTreeSet<Slot>,
    /// What is known at the point that the walk has reached.
    state: State,
    exits: Exits,
    /// The variables that have had their one error.
    reported: FxHashSet<LocalId>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Flow<'a> {
    /// A walk that follows no variable yet.
    fn new(symbols: &'a Symbols, body: &'a Body, diagnostics: &'a mut Vec<Diagnostic>) -> Self {
        Self {
            symbols,
            body,
            variables: Variables::new(symbols, body),
            local_functions: LocalFunctions::default(),
            walked: FunctionId::ROOT,
            outer_reads: BTreeSet::new(),
            state: State::start(),
            exits: Exits::new(FunctionId::ROOT),
            reported: FxHashSet::default(),
            diagnostics,
        }
    }
}

/// What is known on all the jumps seen so far, out of the innermost function, loop and `switch`.
struct Exits {
    function: FunctionId,
    returns: State,
    breaks: State,
    continues: State,
}

impl Exits {
    fn new(function: FunctionId) -> Self {
        let none = State::unreachable;
        Self { function, returns: none(), breaks: none(), continues: none() }
    }
}
