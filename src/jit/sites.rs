//! What each stretch of generated code is for.
//!
//! Cranelift carries one number, a *source location*, from each CLIF instruction to its machine code. Mini
//! makes it an index into a table of [`Site`]s, from which come both stack traces and labelled listings.

use crate::ir::{Label, Origin};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub origin: Origin,
    pub purpose: Purpose,
    /// The field that the code loads or stores, for listings.
    pub field: Option<Label>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// What the source line itself asks for.
    #[default]
    Program,
    NullCheck,
    BoundsCheck,
    /// Bumping the thread's cursor.
    AllocationFastPath,
    /// Asking the collector for more room, when the cursor has reached its limit.
    AllocationSlowPath,
    /// Calling the collector, where that is the only way to allocate.
    AllocationCall,
    Barrier,
    Poll,
    /// Stopping, when a poll finds that the collector has asked for it.
    PollSlowPath,
}
