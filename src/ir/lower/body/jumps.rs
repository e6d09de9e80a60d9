//! `break`, `continue`, `return` and `goto`: each runs the cleanups of the `finally` statements that it leaves.
//!
//! A program's own `goto` only ever leaves statements. Those by which an iterator resumes also enter them, so a
//! statement that holds a label is lowered even if control cannot reach its start.

use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::BodyLowering;
use crate::check::model::{LabelId, Statement, StatementKind};
use crate::ir::{BlockId, RegionId};

/// A statement around the one being lowered.
#[derive(Clone, Copy)]
pub(super) enum Enclosing<'a> {
    Loop { next_iteration: BlockId, after: BlockId },
    Switch { after: BlockId },
    Cleanup(Cleanup<'a>),
}

/// A `finally` statement whose body is being lowered.
#[derive(Clone, Copy)]
pub(super) struct Cleanup<'a> {
    pub statement: &'a Statement,
    pub code: &'a Statement,
    /// The try region around the statement, which is the one that its cleanup runs in.
    pub outside: Option<RegionId>,
}

/// Where a function's labels are. A statement is known by its address.
#[derive(Default)]
pub(super) struct Labels<'a> {
    /// For each label, the `finally` statements in whose bodies it is, outermost first. For a label in a cleanup,
    /// only those within that.
    guards: FxHashMap<LabelId, Vec<&'a Statement>>,
    /// The statements that a jump to a label may enter.
    holders: FxHashSet<*const Statement>,
}

/// What jumps have asked for so far, in a function or in one copy of a cleanup.
#[derive(Default)]
pub(super) struct Targets {
    blocks: FxHashMap<LabelId, BlockId>,
    /// The region and the handler of each `finally` statement.
    pub regions: FxHashMap<*const Statement, (RegionId, BlockId)>,
}

impl<'a> Labels<'a> {
    pub fn of(statements: &'a [Statement]) -> Self {
        let mut labels = Labels::default();
        statements.iter().for_each(|statement| _ = labels.visit(statement, &mut Vec::new()));
        labels
    }

    pub fn is_empty(&self) -> bool {
        self.guards.is_empty()
    }

    pub fn are_in(&self, statement: &Statement) -> bool {
        self.holders.contains(&ptr::from_ref(statement))
    }

    /// Says whether the statement holds a label that a jump from outside it could name.
    fn visit(&mut self, statement: &'a Statement, guards: &mut Vec<&'a Statement>) -> bool {
        let mut holds_label = false;
        match &statement.kind {
            StatementKind::Label(label) => {
                self.guards.insert(*label, guards.clone());
                holds_label = true;
            }
            StatementKind::Finally { body, cleanup, .. } => {
                guards.push(statement);
                holds_label = self.visit(body, guards);
                guards.pop();
                self.visit(cleanup, &mut Vec::new());
            }
            StatementKind::Try { .. } => {
                statement.children().into_iter().for_each(|inner| _ = self.visit(inner, guards))
            }
            _ => statement.children().into_iter().for_each(|inner| holds_label |= self.visit(inner, guards)),
        }
        self.holders.extend(holds_label.then_some(ptr::from_ref(statement)));
        holds_label
    }
}

impl<'a> BodyLowering<'a> {
    /// Goes outwards, running each cleanup on the way, and jumps at the first statement that has a `target`.
    pub(super) fn leave(&mut self, target: impl Fn(Enclosing) -> Option<BlockId>) {
        let region = self.out.code.region;
        for depth in (0..self.enclosing.len()).rev() {
            let enclosing = self.enclosing[depth];
            if let Some(block) = target(enclosing) {
                self.out.jump(block);
                break;
            }
            if let Enclosing::Cleanup(cleanup) = enclosing {
                self.run_cleanup(cleanup);
            }
        }
        self.out.code.region = region;
    }

    pub(super) fn label(&mut self, label: LabelId) {
        let block = self.block_of(label);
        self.out.enter_anyway(block);
    }

    /// Runs the cleanups of the `finally` statements that the jump leaves, and enters the regions of those that it
    /// enters.
    pub(super) fn goto(&mut self, label: LabelId) {
        let guards = self.labels.guards[&label].clone();
        let as_cleanup = |enclosing: &Enclosing<'a>| match *enclosing {
            Enclosing::Cleanup(cleanup) => Some(cleanup),
            _ => None,
        };
        let around = Vec::from_iter(self.enclosing.iter().filter_map(as_cleanup));
        let shared =
            around.iter().zip(&guards).take_while(|(ours, theirs)| ptr::eq(ours.statement, **theirs)).count();

        let region = self.out.code.region;
        around[shared..].iter().rev().for_each(|&cleanup| self.run_cleanup(cleanup));
        guards[shared..].iter().for_each(|statement| _ = self.enter_finally(statement));
        let block = self.block_of(label);
        self.out.jump(block);
        self.out.code.region = region;
    }

    /// Goes on in a block of `statement`. If that holds a label, a jump to the block may be yet to come.
    pub(super) fn enter_statement_at(&mut self, block: BlockId, statement: &Statement) {
        if self.labels.are_in(statement) { self.out.enter_anyway(block) } else { self.out.enter(block) }
    }

    fn block_of(&mut self, label: LabelId) -> BlockId {
        *self.targets.blocks.entry(label).or_insert_with(|| self.out.code.new_block())
    }
}
