//! Definite assignment and reachability. Follows every path through a method, and reports what C# forbids on
//! any of them: reading a variable that has no value yet, leaving without a result or with an `out` parameter
//! unassigned, and running off the end of a `switch` section.
//!
//! One walk in source order is enough. A variable never loses its value, so going round a loop again teaches
//! nothing new. A `goto` that leads back may, so a function that has one is walked until its labels settle.
//! Local functions need more too: each is walked first, to get a summary of what it does to
//! the variables around it, and recursive ones are walked until their summaries settle.

mod expressions;
mod functions;
mod state;
mod statements;
mod summaries;
mod variables;
mod walk;

use super::model::{Body, FunctionId, Symbols};
use crate::syntax::Diagnostic;
use summaries::LocalFunctions;
use walk::{Exits, Flow};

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
    flow.until_settled(&body.functions[function].block.statements);
    flow.state.is_reachable()
}
