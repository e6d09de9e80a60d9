//! What `mini profile` counts: allocations and stores, charged to the line of the program that caused them.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Location, ThreadId, file_and_line};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sites {
    pub allocations: Vec<AllocationSite>,
    pub stores: Vec<StoreSite>,
    /// If the program has frames, the sites count only what it did in those that were measured.
    pub frames: Option<FrameAllocations>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Amount {
    pub objects: usize,
    pub bytes: usize,
}

impl Amount {
    pub fn one(bytes: usize) -> Amount {
        Amount { objects: 1, bytes }
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Amount) {
        self.objects += other.objects;
        self.bytes += other.bytes;
    }
}

/// How the allocations fall among the frames. `measured`, `allocating` and `over_budget` are numbers of frames.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FrameAllocations {
    pub measured: usize,
    pub allocating: usize,
    pub over_budget: usize,
    pub first_over_budget: Option<usize>,
    /// `None` if no frame allocates.
    pub heaviest: Option<HeaviestFrame>,
    /// In the warm-up, and before, between and after the frames.
    pub outside: Amount,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<LineInFrames>,
}

/// The first of the frames that allocated the most bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeaviestFrame {
    pub number: usize,
    #[serde(flatten)]
    pub amount: Amount,
    /// The most bytes first.
    pub lines: Vec<LineAmount>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LineAmount {
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    #[serde(flatten)]
    pub amount: Amount,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LineInFrames {
    #[serde(flatten, with = "file_and_line")]
    pub location: Option<Location>,
    /// In how many it allocates.
    pub frames: usize,
    /// In any one of them.
    pub most_bytes: usize,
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
