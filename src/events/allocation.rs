//! What `mini profile` counts: allocations and stores, charged to the line of the program that caused them.

use serde::{Deserialize, Serialize};

use super::{Location, ThreadId, file_and_line};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sites {
    pub allocations: Vec<AllocationSite>,
    pub stores: Vec<StoreSite>,
}

/// All the objects of one type that one line allocated in one way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AllocationSite {
    /// `None` if no method of the program was running, as when a pool thread looks for work.
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    pub cause: AllocationCause,
    #[serde(rename = "type")]
    pub type_name: String,
    /// The library method that the line called, if it did not allocate by itself.
    pub via: Option<String>,
    pub is_delegate: bool,
    /// For a closure or a delegate: what captures what, as in "the lambda on line 9 captures `x`".
    pub captures: Vec<String>,
    pub objects: usize,
    pub bytes: usize,
    /// Of the objects that went to a heap that is only for large ones.
    pub large_bytes: usize,
    #[serde(flatten)]
    pub survival: Survival,
    pub lock_wait_ms: f64,
    pub threads: Vec<ThreadId>,
    pub callers: Vec<CallPath>,
}

/// What became of a site's objects. These are estimates, from a sample.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Survival {
    /// Of those that a collection kept while they were young.
    pub survived_bytes: usize,
    /// Of those that collections have kept to the end of the run.
    pub kept_bytes: usize,
    /// Of those of them that were made in the middle half of the run: neither at loading, nor lately.
    pub accumulated_bytes: usize,
}

/// One way in which the program reaches a site.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallPath {
    /// Outermost first, and without the library's.
    pub calls: Vec<Call>,
    pub objects: usize,
    pub bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    pub method: String,
    #[serde(flatten)]
    pub location: Location,
}

/// The stores of one line that made clean, old memory dirty, so that a collection has to scan it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoreSite {
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    pub stores: usize,
    pub dirtied_bytes: usize,
    pub threads: Vec<ThreadId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AllocationCause {
    New,
    Array,
    Box,
    /// Captured variables, or a delegate.
    Closure,
    String,
    CollectionGrowth,
    /// An enumerator, or anything inside LINQ.
    Enumerator,
    /// The library's own objects for a task, a parallel loop or a thread.
    Task,
}
