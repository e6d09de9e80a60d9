//! The paths through each kind of statement.

use std::mem::replace;

use super::state::State;
use super::walk::Flow;
use crate::check::model::{
    Constant, Expression, ExpressionKind, Label, Loop, Section, Statement, StatementKind,
};
use crate::syntax::Diagnostic;

impl Flow<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Block(block) => self.statements(&block.statements),
            StatementKind::Expression(expression) => self.expression(expression),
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
            StatementKind::Break => self.exits.breaks.join(self.state.leave()),
            StatementKind::Continue => self.exits.continues.join(self.state.leave()),
            StatementKind::Return(value) => {
                value.iter().for_each(|value| self.expression(value));
                self.leave_function(statement.span);
            }
            // The cleanup is the checker's own, and touches only its temporaries.
            StatementKind::Finally { body, .. } => self.statement(body),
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
        let tested = self.state.leave();
        let outer_breaks = self.exits.breaks.leave();
        // A constant value selects one label, and the others cannot be reached.
        let known = if let Some(&Constant::Integer(known)) = value.constant() { Some(known) } else { None };
        let labels = || sections.iter().flat_map(|section| &section.labels);
        let has_null = labels()
            .any(|label| matches!(label, Label::Test(Expression { kind: ExpressionKind::IsNull(_), .. })));
        let is_exhaustive =
            labels().any(|label| matches!(label, Label::Test(test) if self.is_certain(test, has_null)));
        let is_selected = |label: &Label| match label {
            Label::Constant(constant) => Some(*constant) == known,
            Label::Test(test) => test.constant() == Some(&Constant::Bool(true)),
            Label::Default => false,
        };
        let mut unmatched =
            if is_exhaustive || labels().any(is_selected) { State::unreachable() } else { tested.clone() };
        for section in sections {
            let mut entry = State::unreachable();
            for label in &section.labels {
                self.state = tested.clone();
                match label {
                    Label::Constant(_) if known.is_some() && !is_selected(label) => {}
                    Label::Constant(_) => entry.join(self.state.leave()),
                    Label::Test(test) => entry.join(self.condition(test).when_true),
                    Label::Default => entry.join(unmatched.leave()),
                }
            }
            self.section(section, entry);
        }
        self.state = replace(&mut self.exits.breaks, outer_breaks).joined(unmatched);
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
