//! Walks whole functions, and keeps what each local function does to the variables around it.

use std::collections::BTreeSet;
use std::mem::{replace, take};

use cranelift_entity::SecondaryMap;

use super::state::State;
use super::variables::Slot;
use super::{Exits, Flow};
use crate::check::model::{Body, Callee, ExpressionKind, FunctionId, MethodKind, Mode, Type};
use crate::syntax::{Diagnostic, Span};

/// The default is the most hopeful guess. Walking the function again can only add reads and remove writes.
#[derive(Clone, Default, PartialEq)]
pub struct Summary {
    /// What must have a value before a call.
    reads: BTreeSet<Slot>,
    /// What has a value after a call. `None`, for everything, if the function never returns.
    writes: Option<Vec<Slot>>,
}

#[derive(Default)]
pub struct LocalFunctions {
    summaries: SecondaryMap<FunctionId, Summary>,
    /// The local functions whose walk uses each one's summary.
    callers: SecondaryMap<FunctionId, Vec<FunctionId>>,
    /// Callees come before their callers, so that without recursion each is walked once.
    ranks: SecondaryMap<FunctionId, Option<usize>>,
    pending: BTreeSet<(usize, FunctionId)>,
}

fn is_local_function(body: &Body, function: FunctionId) -> bool {
    function != FunctionId::ROOT && body.functions[function].symbol.is_some()
}

impl LocalFunctions {
    pub fn of(body: &Body) -> Self {
        let mut this = Self::default();
        for function in body.functions.keys().filter(|&function| is_local_function(body, function)) {
            this.rank(body, function);
        }
        this
    }

    fn rank(&mut self, body: &Body, function: FunctionId) {
        if self.ranks[function].is_none() {
            self.ranks[function] = Some(0); // so that recursion ends
            self.rank_callees(body, function, function);
            self.ranks[function] = Some(self.pending.len());
            self.pending.insert((self.pending.len(), function));
        }
    }

    /// `code` is `caller` itself, or a lambda inside it.
    fn rank_callees(&mut self, body: &Body, caller: FunctionId, code: FunctionId) {
        let mut callees = BTreeSet::new();
        for statement in &body.functions[code].block.statements {
            statement.walk(&mut |expression| {
                if let ExpressionKind::Call { callee, .. } | ExpressionKind::NewDelegate(callee) =
                    &expression.kind
                    && let Callee::Function { function, .. } = **callee
                {
                    callees.insert(function);
                }
            });
        }
        for callee in callees {
            if is_local_function(body, callee) {
                self.callers[callee].push(caller);
                self.rank(body, callee);
            } else {
                self.rank_callees(body, caller, callee);
            }
        }
    }

    pub fn next_to_walk(&mut self) -> Option<FunctionId> {
        self.pending.pop_first().map(|(_, function)| function)
    }

    pub fn record(&mut self, function: FunctionId, summary: Summary) {
        if self.summaries[function] != summary {
            self.summaries[function] = summary;
            let callers = self.callers[function].iter();
            self.pending.extend(callers.filter_map(|&caller| Some((self.ranks[caller]?, caller))));
        }
    }
}

impl Flow<'_> {
    /// Walks the method or a local function, knowing nothing of the variables around it.
    pub(super) fn summarise(&mut self, function: FunctionId) -> Summary {
        self.walked = function;
        let returned = self.function(function, State::start());
        let writes = returned.assigned().map(|slots| slots.filter(|&slot| self.is_outer(slot)).collect());
        Summary { reads: take(&mut self.outer_reads), writes }
    }

    /// Whether a slot belongs to a function around the one being walked.
    pub(super) fn is_outer(&self, slot: Slot) -> bool {
        let owner = self.body.locals[self.variables.local(slot)].function;
        let parent = |&function: &FunctionId| self.body.functions[function].parent;
        std::iter::successors(parent(&self.walked), parent).any(|outer| outer == owner)
    }

    /// Walks a function's code, and gives what is known when it returns.
    fn function(&mut self, id: FunctionId, start: State) -> State {
        let function = &self.body.functions[id];
        let outer_state = replace(&mut self.state, start);
        let outer_exits = replace(&mut self.exits, Exits::new(id));
        self.statements(&function.block.statements);
        if self.state.is_reachable() && ![Type::VOID, Type::ERROR].contains(&function.result) {
            let name = function.symbol.map_or("this lambda".into(), |id| match self.symbols[id].kind {
                MethodKind::Accessor(property) => format!("the `get` of `{}`", self.symbols[property].name),
                MethodKind::Operator => "this operator".into(),
                _ => format!("`{}`", self.symbols[id].name),
            });
            let error =
                Diagnostic::error(function.span, format!("not every path through {name} returns a value"));
            self.diagnostics.push(error.with_hint("add a `return` or a `throw` at its end"));
        }
        self.leave_function(function.span);
        self.state = outer_state;
        replace(&mut self.exits, outer_exits).returns
    }

    pub(super) fn leave_function(&mut self, span: Span) {
        for &parameter in &self.body.functions[self.exits.function].parameters {
            if self.body.locals[parameter].mode == Mode::Out
                && let Some(slot) = self.variables.slot_of_local(parameter)
                && !self.variables.is_assigned(slot, &self.state)
                && self.reported.insert(parameter)
            {
                let name = &self.body.locals[parameter].name;
                let error = Diagnostic::error(
                    span,
                    format!("the `out` parameter `{name}` is not assigned on every path"),
                );
                self.diagnostics.push(error.with_hint(format!("start with `{name} = default;`")));
            }
        }
        self.exits.returns.join(self.state.leave());
    }

    /// A delegate may run at any later time, or never. So what it reads must have a value now, and what it
    /// assigns does not count.
    pub(super) fn new_delegate(&mut self, function: FunctionId, span: Span) {
        if is_local_function(self.body, function) {
            self.read_through(function, span);
        } else {
            self.function(function, self.state.clone());
        }
    }

    pub(super) fn call_local_function(&mut self, function: FunctionId, span: Span) {
        self.read_through(function, span);
        match &self.local_functions.summaries[function].writes {
            Some(writes) => writes.iter().for_each(|&slot| self.variables.assign(slot, &mut self.state)),
            None => self.state.insert_all(),
        }
    }

    fn read_through(&mut self, function: FunctionId, span: Span) {
        let reads = self.local_functions.summaries[function].reads.iter().copied();
        let unassigned: Vec<Slot> = reads.filter(|&slot| !self.state.has(slot)).collect();
        unassigned.into_iter().for_each(|slot| self.read(slot, span));
    }
}
