//! What the whole program needs for exceptions.
//!
//! Most programs have no `catch`, and no cleanup of their own. A throw simply ends those, so they need no handlers,
//! and the library's faults no exception objects. Lowering begins in that hope, and starts again if it meets either.

use crate::ir::{FunctionId, Kind};

#[derive(Default)]
pub struct Exceptions {
    /// Whether this attempt at lowering is for a program that has handlers.
    pub can_catch: bool,
    pub has_met_catch: bool,
    /// Any at all: the library's too, and that of a `foreach`.
    has_met_finally: bool,
    has_met_own_finally: bool,
    /// A `Dispose` method that the program has written, and that does something.
    pub has_met_own_dispose: bool,
    /// Each filter, with the scalars of its environments.
    pub filters: Vec<(FunctionId, Vec<Kind>)>,
}

impl Exceptions {
    /// `is_own` is for a `finally` or a `using` that the program has written.
    pub fn meet_finally(&mut self, is_own: bool) {
        self.has_met_finally = true;
        self.has_met_own_finally |= is_own;
    }

    /// Whether the program could tell if an exception that nothing catches skipped its `finally` blocks.
    pub fn has_own_cleanup(&self) -> bool {
        self.has_met_own_finally || (self.has_met_finally && self.has_met_own_dispose)
    }

    pub fn must_start_again(&self) -> bool {
        !self.can_catch && (self.has_met_catch || self.has_own_cleanup())
    }
}
