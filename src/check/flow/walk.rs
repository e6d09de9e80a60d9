//! The state of one walk through a method.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::state::{Slot, State};
use super::summaries::LocalFunctions;
use super::variables::Variables;
use crate::check::model::{Body, FunctionId, LabelId, LocalId, Symbols};
use crate::syntax::Diagnostic;

pub struct Flow<'a> {
    pub symbols: &'a Symbols,
    pub body: &'a Body,
    pub variables: Variables<'a>,
    pub local_functions: LocalFunctions,
    /// The method or local function that is being walked. A lambda is walked as part of the one around it.
    pub walked: FunctionId,
    /// The variables of the functions around `walked` that it reads before it assigns them.
    pub outer_reads: BTreeSet<Slot>,
    /// What is known at the point that the walk has reached.
    pub state: State,
    pub exits: Exits,
    /// The variables that have had their one error.
    pub reported: FxHashSet<LocalId>,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Flow<'a> {
    /// A walk that follows no variable yet.
    pub fn new(symbols: &'a Symbols, body: &'a Body, diagnostics: &'a mut Vec<Diagnostic>) -> Self {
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
pub struct Exits {
    pub function: FunctionId,
    pub returns: State,
    pub breaks: State,
    pub continues: State,
    pub labels: FxHashMap<LabelId, State>,
    /// The labels that this walk has passed, and whether a `goto` has since taught one of them something.
    pub passed: FxHashSet<LabelId>,
    pub must_repeat: bool,
    /// What is known after each `finally` that a jump from here may run.
    pub cleanups: Vec<State>,
}

impl Exits {
    pub fn new(function: FunctionId) -> Self {
        let none = State::unreachable;
        Self {
            function,
            returns: none(),
            breaks: none(),
            continues: none(),
            labels: FxHashMap::default(),
            passed: FxHashSet::default(),
            must_repeat: false,
            cleanups: Vec::new(),
        }
    }
}
