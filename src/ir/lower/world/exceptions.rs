//! What the whole program needs for exceptions.
//!
//! Most programs have no `catch`. A throw simply ends those, so they need no handlers, and the library's faults no
//! exception objects. Lowering begins in that hope, and starts again if it meets a `catch`.

use crate::ir::{FunctionId, Kind};

#[derive(Default)]
pub struct Exceptions {
    /// Whether this attempt at lowering is for a program that has a `catch`.
    pub can_catch: bool,
    pub has_met_catch: bool,
    /// Each filter, with the scalars of its environments.
    pub filters: Vec<(FunctionId, Vec<Kind>)>,
}

impl Exceptions {
    pub fn must_start_again(&self) -> bool {
        self.has_met_catch && !self.can_catch
    }
}
