//! Finds the variables whose values may be needed after a `yield`. Only those take room in the iterator.
//!
//! Every mention of a variable gets a time, in the order of evaluation. A variable is assigned before it is read,
//! so it lives from its first mention to its last, and to the end of any loop that it enters alive.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::edit::{self, Part};
use crate::check::model::{Body, ExpressionKind, LocalId, LocalKind, Statement, StatementKind};

#[derive(Default)]
struct Timeline {
    now: usize,
    lifetimes: BTreeMap<LocalId, Range<usize>>,
    yields: Vec<usize>,
    /// The loops that hold a `yield`.
    loops: Vec<Range<usize>>,
    /// A `goto` may lead anywhere, so then the order says nothing about a named variable.
    has_labels: bool,
    /// The temporaries that hold a caught exception. No `yield` comes between a `catch` and its end.
    exceptions: FxHashSet<LocalId>,
}

/// The arguments are left out, since they have fields anyway, and so is what lives in an environment.
pub fn across_yields(body: &Body, code: &mut Statement) -> Vec<LocalId> {
    let mut timeline = Timeline::default();
    timeline.visit(code.into());
    let must_be_kept = |id: LocalId, lifetime: &Range<usize>| match body.locals[id].kind {
        _ if body.locals[id].is_captured || timeline.exceptions.contains(&id) => false,
        LocalKind::This | LocalKind::Parameter => false,
        LocalKind::Temporary => timeline.crosses_yield(lifetime),
        _ => timeline.has_labels || timeline.crosses_yield(lifetime),
    };
    timeline
        .lifetimes
        .iter()
        .filter(|&(&id, lifetime)| must_be_kept(id, lifetime))
        .map(|(&id, _)| id)
        .collect()
}

impl Timeline {
    fn visit(&mut self, part: Part) {
        match part {
            Part::Expression(expression) => {
                edit::of_expression(expression).into_iter().for_each(|inner| self.visit(inner));
                if let ExpressionKind::Local(id) | ExpressionKind::Is { binding: Some(id), .. } =
                    expression.kind
                {
                    self.now += 1;
                    self.lifetimes.entry(id).or_insert(self.now..self.now).end = self.now;
                }
            }
            Part::Statement(statement) => {
                self.now += 1;
                let start = self.now;
                edit::of_statement(statement).into_iter().for_each(|inner| self.visit(inner));
                self.now += 1;
                match &statement.kind {
                    StatementKind::Yield(_) => self.yields.push(self.now),
                    StatementKind::Loop(_) if self.yields.last().is_some_and(|&last| last > start) => {
                        self.loops.push(start..self.now);
                    }
                    StatementKind::Label(_) => self.has_labels = true,
                    StatementKind::Try { catches, .. } => {
                        self.exceptions.extend(catches.iter().map(|it| it.exception))
                    }
                    _ => {}
                }
            }
        }
    }

    fn crosses_yield(&self, lifetime: &Range<usize>) -> bool {
        let next_yield = self.yields.get(self.yields.partition_point(|&time| time < lifetime.start));
        next_yield.is_some_and(|time| lifetime.contains(time))
            || self.loops.iter().any(|repeated| lifetime.contains(&repeated.start))
    }
}
