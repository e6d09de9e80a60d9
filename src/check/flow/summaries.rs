//! What each local function does to the variables around it, and the order in which that is worked out.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::state::Slot;
use crate::check::model::{Body, FunctionId};

/// The default is the most hopeful guess. Walking the function again can only add reads and remove writes.
#[derive(Clone, Default, PartialEq)]
pub struct Summary {
    /// What must have a value before a call.
    pub reads: BTreeSet<Slot>,
    /// What has a value after a call. `None`, for everything, if the function never returns.
    pub writes: Option<Vec<Slot>>,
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

pub fn is_local_function(body: &Body, function: FunctionId) -> bool {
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

    /// `code` is `caller` itself, or a lambda or a filter inside it.
    fn rank_callees(&mut self, body: &Body, caller: FunctionId, code: FunctionId) {
        for callee in BTreeSet::from_iter(body.functions[code].callees()) {
            if is_local_function(body, callee) {
                self.callers[callee].push(caller);
                self.rank(body, callee);
            } else {
                self.rank_callees(body, caller, callee);
            }
        }
    }

    pub fn summary(&self, function: FunctionId) -> &Summary {
        &self.summaries[function]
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
