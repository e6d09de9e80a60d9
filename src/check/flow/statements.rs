//! The paths through each kind of statement.

use std::mem::replace;

use super::state::State;
use super::walk::Flow;
use crate::check::model::{
    Catch, Constant, Expression, ExpressionKind, Label, LabelId, Loop, Section, Statement, StatementKind,
};
use crate::syntax::Diagnostic;

impl Flow<'_> {
    /// Walks the code of a function, and again for as long as a `goto` changes a label that lies behind it.
    pub(super) fn until_settled(&mut self, statements: &[Statement]) {
        let start = self.state.clone();
        self.statements(statements);
        while replace(&mut self.exits.must_repeat, false) {
            self.exits.passed.clear();
            self.state = start.clone();
            self.statements(statements);
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Block(block) => self.statements(&block.statements),
            StatementKind::Expression(expression) | StatementKind::Yield(expression) => {
                self.expression(expression)
            }
            StatementKind::If { condition, then, otherwise } => {
                let branches = self.condition(condition);
                self.state = branches.when_true;
                self.statement(then);
                let after_then = replace(&mut self.state, branches.when_false);
                otherwise.iter().for_each(|otherwise| self.statement(otherwise));
                self.state.join(after_then);
            }
            StatementKind::Loop(repeated) => self.repeat(repeated),
            StatementKind::Switch { value, sections } => self.switch(value, sections),
            StatementKind::Break => {
                let state = self.jump();
                self.exits.breaks.join(state);
            }
            StatementKind::Continue => {
                let state = self.jump();
                self.exits.continues.join(state);
            }
            StatementKind::Goto(label) => self.goto(*label),
            StatementKind::Label(label) => {
                self.state.join(self.exits.labels.get(label).cloned().unwrap_or_else(State::unreachable));
                self.exits.labels.insert(*label, self.state.clone());
                self.exits.passed.insert(*label);
            }
            StatementKind::Rethrow(_) => self.state = State::unreachable(),
            StatementKind::Try { body, catches } => self.try_catch(body, catches),
            StatementKind::Return(value) => {
                value.iter().for_each(|value| self.expression(value));
                self.leave_function(statement.span);
            }
            StatementKind::Finally { body, cleanup, .. } => self.try_finally(body, cleanup),
        }
    }

    /// Leaves this point. The jump is credited with every `finally` around it, even one that it stays inside:
    /// that lets through a rare program that C# refuses, whose variable then reads as zero.
    pub(super) fn jump(&mut self) -> State {
        let mut state = self.state.leave();
        self.exits.cleanups.iter().for_each(|cleanup| state.add(cleanup));
        state
    }

    fn goto(&mut self, label: LabelId) {
        let state = self.jump();
        let known = self.exits.labels.entry(label).or_insert_with(State::unreachable);
        let before = known.clone();
        known.join(state);
        self.exits.must_repeat |= *known != before && self.exits.passed.contains(&label);
    }

    /// An exception may come at the very start of `body`, so a handler knows only what was known there.
    fn try_catch(&mut self, body: &Statement, catches: &[Catch]) {
        let start = self.state.clone();
        self.statement(body);
        for catch in catches {
            let so_far = replace(&mut self.state, start.clone());
            for statement in
                catch.filter.iter().flat_map(|&filter| &self.body.functions[filter].block.statements)
            {
                match &statement.kind {
                    StatementKind::Return(Some(condition)) => {
                        self.state = self.condition(condition).when_true
                    }
                    _ => self.statement(statement),
                }
            }
            self.statement(&catch.body);
            self.state.join(so_far);
        }
    }

    fn try_finally(&mut self, body: &Statement, cleanup: &Statement) {
        let start = self.state.clone();
        self.statement(cleanup);
        let cleaned = replace(&mut self.state, start);
        self.exits.cleanups.push(cleaned.clone());
        self.statement(body);
        self.exits.cleanups.pop();
        self.state.add(&cleaned);
        if !cleaned.is_reachable() {
            self.state = cleaned;
        }
    }

    fn repeat(&mut self, repeated: &Loop) {
        let outer_breaks = self.exits.breaks.leave();
        let outer_continues = self.exits.continues.leave();
        if repeated.tests_first {
            self.test_loop(&repeated.condition);
        }
        self.statement(&repeated.body);
        self.state.join(replace(&mut self.exits.continues, outer_continues));
        repeated.step.iter().for_each(|step| self.expression(step));
        if !repeated.tests_first {
            self.test_loop(&repeated.condition);
        }
        self.state = replace(&mut self.exits.breaks, outer_breaks);
    }

    fn test_loop(&mut self, condition: &Expression) {
        let branches = self.condition(condition);
        self.exits.breaks.join(branches.when_false);
        self.state = branches.when_true;
    }

    fn switch(&mut self, value: &Expression, sections: &[Section]) {
        self.expression(value);
        let outer_breaks = self.exits.breaks.leave();
        let entries: Vec<State> =
            sections.iter().map(|section| self.try_labels(value, &section.labels)).collect();
        let labels = || sections.iter().flat_map(|section| &section.labels);
        let has_null = labels()
            .any(|label| matches!(label, Label::Test(Expression { kind: ExpressionKind::IsNull(_), .. })));
        let is_exhaustive =
            labels().any(|label| matches!(label, Label::Test(test) if self.is_certain(test, has_null)));
        let mut unmatched = if is_exhaustive { State::unreachable() } else { self.state.leave() };
        for (section, mut entry) in sections.iter().zip(entries) {
            if section.labels.iter().any(|label| matches!(label, Label::Default)) {
                entry.join(unmatched.leave());
            }
            self.section(section, entry);
        }
        self.state = replace(&mut self.exits.breaks, outer_breaks).joined(unmatched);
    }

    /// Gives what is known if one of the labels matches, and goes on with what is known if none does.
    fn try_labels(&mut self, value: &Expression, labels: &[Label]) -> State {
        let mut matched = State::unreachable();
        for label in labels {
            match (label, value.constant()) {
                // A constant value selects one label, and the others cannot be reached.
                (Label::Constant(own), Some(Constant::Integer(known))) if own == known => {
                    matched.join(self.state.leave())
                }
                (Label::Constant(_), Some(_)) | (Label::Default, _) => {}
                (Label::Constant(_), None) => matched.join(self.state.clone()),
                (Label::Test(test), _) => {
                    let branches = self.condition(test);
                    matched.join(branches.when_true);
                    self.state = branches.when_false;
                }
            }
        }
        matched
    }

    fn section(&mut self, section: &Section, entry: State) {
        self.state = entry;
        self.statements(&section.statements);
        if self.state.is_reachable() {
            let error =
                Diagnostic::error(section.span, "control falls through the end of this `switch` section");
            self.diagnostics.push(error.with_hint("end it with `break`, `return`, `continue` or `throw`"));
        }
    }
}
