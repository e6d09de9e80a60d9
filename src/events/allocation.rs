//! What `mini profile` counts: allocations, charged to the line of the program that caused them.

use serde::{Deserialize, Serialize};

use super::ThreadId;

/// All the objects of one type that one line allocated in one way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AllocationSite {
    /// `None` if no method of the program was running, as when a pool thread looks for work.
    pub line: Option<u32>,
    pub cause: AllocationCause,
    #[serde(rename = "type")]
    pub type_name: String,
    /// The library method that the line called, if it did not allocate by itself.
    pub via: Option<String>,
    pub objects: usize,
    pub bytes: usize,
    pub lock_wait_ms: f64,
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
