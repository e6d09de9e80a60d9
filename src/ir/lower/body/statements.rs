//! Statements, and the jumps out of them.

use super::BodyLowering;
use super::jumps::Enclosing;
use crate::check::model::{Expression, Loop, Statement, StatementKind};

/// Each loop is analysed together with all those inside it, so a nest takes time in proportion to its depth squared.
const MAX_LOOP_DEPTH: usize = 200;

impl<'a> BodyLowering<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &'a Statement) {
        if !self.out.is_reachable() && !self.labels.are_in(statement) {
            return;
        }
        self.at(statement.span);
        match &statement.kind {
            StatementKind::Block(block) => {
                self.enter_scope(block.locals.iter());
                self.statements(&block.statements);
            }
            StatementKind::Expression(expression) => _ = self.value(expression),
            StatementKind::If { condition, then, otherwise } => {
                self.if_statement(condition, then, otherwise.as_deref());
            }
            StatementKind::Loop(repeated) => self.loop_statement(statement, repeated),
            StatementKind::Switch { value, sections } => self.switch(value, sections),
            StatementKind::Break => self.leave(|enclosing| match enclosing {
                Enclosing::Loop { after, .. } | Enclosing::Switch { after } => Some(after),
                Enclosing::Cleanup(_) => None,
            }),
            StatementKind::Continue => self.leave(|enclosing| match enclosing {
                Enclosing::Loop { next_iteration, .. } => Some(next_iteration),
                Enclosing::Switch { .. } | Enclosing::Cleanup(_) => None,
            }),
            StatementKind::Return(value) => {
                let values = value.as_ref().map(|value| self.value(value)).unwrap_or_default();
                self.leave(|_| None);
                self.return_with(values);
            }
            StatementKind::Label(label) => self.label(*label),
            StatementKind::Goto(label) => self.goto(*label),
            StatementKind::Try { body, catches } => self.try_statement(body, catches),
            StatementKind::Rethrow(exception) => self.rethrow(*exception),
            StatementKind::Finally { body, cleanup, is_written } => {
                self.out.world.tables.exceptions.meet_finally(*is_written && !self.is_library);
                self.finally_statement(statement, body, cleanup)
            }
            StatementKind::Yield(_) => unreachable!("the checker has rewritten each iterator"),
        }
    }

    fn if_statement(
        &mut self,
        condition: &'a Expression,
        then: &'a Statement,
        otherwise: Option<&'a Statement>,
    ) {
        let [yes, no] = self.out.new_blocks();
        self.condition(condition, yes, no);
        self.out.enter(yes);
        self.statement(then);
        let Some(otherwise) = otherwise else { return self.out.enter(no) };
        let done = self.out.code.new_block();
        self.out.jump(done);
        self.out.enter(no);
        self.statement(otherwise);
        self.out.enter(done);
    }

    fn loop_statement(&mut self, statement: &Statement, repeated: &'a Loop) {
        let outer_loops = self.enclosing.iter().filter(|it| matches!(it, Enclosing::Loop { .. })).count();
        if outer_loops == MAX_LOOP_DEPTH {
            let message = format!("loops are nested more than {MAX_LOOP_DEPTH} deep");
            return self.out.world.tables.refuse(message, "move the inner loops to a method of their own");
        }
        let line = self.out.code.line;
        let [top, next_iteration, after] = self.out.new_blocks();
        self.enter_statement_at(top, statement);
        self.enter_scope(repeated.locals.iter());
        if repeated.tests_first {
            let body = self.out.code.new_block();
            self.condition(&repeated.condition, body, after);
            self.out.enter(body);
        }

        self.enclosing.push(Enclosing::Loop { next_iteration, after });
        self.statement(&repeated.body);
        self.enclosing.pop();

        self.out.code.line = line;
        self.out.enter(next_iteration);
        self.effects(&repeated.step);
        if repeated.tests_first {
            self.out.jump(top);
        } else {
            self.condition(&repeated.condition, top, after);
        }
        self.out.enter(after);
    }
}
