//! Walks whole functions, and applies a local function's summary where it is called.

use std::mem::{replace, take};

use super::state::{Slot, State};
use super::summaries::{Summary, is_local_function};
use super::walk::{Exits, Flow};
use crate::check::model::{FunctionId, MethodKind, Mode, Type};
use crate::syntax::{Diagnostic, Span};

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
        self.until_settled(&function.block.statements);
        if self.state.is_reachable()
            && function.yields.is_none()
            && ![Type::VOID, Type::ERROR].contains(&function.result)
        {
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
        self.state = self.jump();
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
        match &self.local_functions.summary(function).writes {
            Some(writes) => writes.iter().for_each(|&slot| self.variables.assign(slot, &mut self.state)),
            None => self.state.insert_all(),
        }
    }

    fn read_through(&mut self, function: FunctionId, span: Span) {
        let reads = self.local_functions.summary(function).reads.iter().copied();
        let unassigned: Vec<Slot> = reads.filter(|&slot| !self.state.has(slot)).collect();
        unassigned.into_iter().for_each(|slot| self.read(slot, span));
    }
}
