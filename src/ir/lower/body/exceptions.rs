//! `try`, `catch` and `finally`.
//!
//! Each way out of a `finally` statement gets its own copy of the cleanup, so the usual ones cost nothing extra.
//! The way that an exception takes is one more, and is left out if the program needs no handlers.

use std::mem::take;

use super::BodyLowering;
use super::jumps::{Cleanup, Enclosing};
use crate::check::model::{Catch, KnownType, LocalId, Statement, Support, TypeList};
use crate::ir::lower::world::{Instance, TypeTest};
use crate::ir::{BlockId, CatchClause, Exit};

/// A cleanup inside a cleanup is copied for each copy of that, so a nest of them grows exponentially.
const MAX_NESTED_CLEANUPS: usize = 10_000;

/// What has been lowered of a function's cleanups.
#[derive(Default)]
pub(super) struct CleanupCount {
    /// How many are being lowered now, each inside the last.
    depth: usize,
    nested: usize,
}

impl<'a> BodyLowering<'a> {
    pub(super) fn try_statement(&mut self, body: &'a Statement, catches: &'a [Catch]) {
        self.out.world.tables.exceptions.has_met_catch = true;
        let clauses = catches.iter().map(|catch| self.clause(catch)).collect();
        let outside = self.out.code.region;
        let region = self.out.code.new_region(clauses);
        let [handler, done] = self.out.new_blocks();
        self.out.enter_region(region, handler);
        self.statement(body);
        self.out.code.region = outside;
        self.out.jump(done);

        self.out.enter(handler);
        let [exception, route] = self.out.caught();
        let blocks = Vec::from_iter(catches.iter().map(|_| self.out.code.new_block()));
        let mut cases = Vec::from_iter((0..).zip(blocks.iter().map(|&block| block.into())));
        if catches.last().is_some_and(|last| self.takes_everything(last)) {
            let (_, default) = cases.pop().expect("there is a last clause");
            self.out.exit(if cases.is_empty() {
                Exit::Jump(default)
            } else {
                Exit::Switch { value: route, cases, default }
            });
        } else {
            let passing = self.out.code.new_block();
            self.out.exit(Exit::Switch { value: route, cases, default: passing.into() });
            self.out.enter(passing);
            self.out.unwind(exception, route);
        }
        for (catch, block) in catches.iter().zip(blocks) {
            self.out.enter(block);
            let location = self.local(catch.exception);
            self.out.write(&location, self.concrete(catch.ty), &[exception]);
            self.statement(&catch.body);
            self.out.jump(done);
        }
        self.out.enter(done);
    }

    fn clause(&mut self, catch: &Catch) -> CatchClause {
        let types = self.out.world.type_set(TypeTest::Is(self.concrete(catch.ty)));
        let filter = catch.filter.map(|filter| {
            let function =
                self.out.world.function(Instance::Source(self.nested(filter, &TypeList::default())));
            let environments = self.environments_for(filter);
            self.out.prepare_filter(function, &environments)
        });
        CatchClause { types, filter }
    }

    fn takes_everything(&self, catch: &Catch) -> bool {
        catch.filter.is_none() && self.symbols.is_known(self.concrete(catch.ty), KnownType::Exception)
    }

    /// `throw;`
    pub(super) fn rethrow(&mut self, exception: LocalId) {
        let location = self.local(exception);
        let exception = self.out.read(&location, self.concrete(self.body.locals[exception].ty));
        self.out.fault(Support::Rethrow, &exception);
    }

    pub(super) fn finally_statement(
        &mut self,
        statement: &'a Statement,
        body: &'a Statement,
        code: &'a Statement,
    ) {
        let cleanup = Cleanup { statement, code, outside: self.out.code.region };
        let handler = self.enter_finally(statement);
        self.enclosing.push(Enclosing::Cleanup(cleanup));
        self.statement(body);
        self.enclosing.pop();
        self.run_cleanup(cleanup);

        let Some(handler) = handler else { return };
        let done = self.out.code.new_block();
        self.out.jump(done);
        self.enter_statement_at(handler, statement);
        let [exception, route] = self.out.caught();
        self.run_cleanup(cleanup);
        self.out.unwind(exception, route);
        self.out.enter(done);
    }

    /// Enters the region of a `finally` statement, if it needs one, and gives its handler. A `goto` may be a second
    /// way in.
    pub(super) fn enter_finally(&mut self, statement: &'a Statement) -> Option<BlockId> {
        if !self.out.world.tables.exceptions.can_catch {
            return None;
        }
        let code = &mut self.out.code;
        let made = self.targets.regions.entry(statement);
        let (region, handler) = *made.or_insert_with(|| (code.new_region(Vec::new()), code.new_block()));
        self.out.enter_region(region, handler);
        Some(handler)
    }

    /// Leaves the statement's region, and lowers one copy of its cleanup.
    pub(super) fn run_cleanup(&mut self, cleanup: Cleanup<'a>) {
        self.out.code.region = cleanup.outside;
        if !self.out.is_reachable() {
            return;
        }
        self.cleanups.nested += usize::from(self.cleanups.depth > 0);
        if self.cleanups.nested > MAX_NESTED_CLEANUPS {
            let message = format!(
                "`finally` blocks inside `finally` blocks need more than {MAX_NESTED_CLEANUPS} copies"
            );
            return self.out.world.tables.refuse(message, "move the inner ones to a method of their own");
        }
        // Nothing jumps into a cleanup or out of it, and each copy has labels of its own.
        let enclosing = take(&mut self.enclosing);
        let targets = take(&mut self.targets);
        let line = self.out.code.line;
        self.cleanups.depth += 1;
        self.statement(cleanup.code);
        self.cleanups.depth -= 1;
        self.out.code.line = line;
        self.targets = targets;
        self.enclosing = enclosing;
    }
}
