//! What a collection did, in bytes. Unlike its times, these are the same on a busy machine.

use serde::{Deserialize, Serialize};

/// A collector leaves at zero what it has no mechanism for.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    /// Of the objects that it scanned or copied because they were reachable.
    pub traced_bytes: usize,
    /// Of the young objects that it kept.
    pub survived_bytes: usize,
    /// Of the objects that an earlier collection had kept, and this one found dead.
    pub dead_old_bytes: usize,
    /// Of the objects that it freed from a heap that is only for large ones.
    pub dead_large_bytes: usize,
    /// Of the old memory that it scanned because the program had written there since the last collection.
    pub dirty_bytes: usize,
    /// Of the memory that it scanned again because the program wrote there while it was marking.
    pub rescanned_bytes: usize,
    /// Of the heap whose blocks it looked over, to find the empty ones.
    pub swept_bytes: usize,
    /// Of all the objects that it left in the heap, old ones that it did not examine included.
    pub kept_bytes: usize,
    /// Of all that is reachable. Only a full collection finds that out.
    pub live_bytes: Option<usize>,
    /// After a full collection, of the free space that is trapped between live objects.
    pub gap_bytes: usize,
    /// How many dead objects it kept, and queued for their finalizers to run.
    #[serde(default)]
    pub queued_finalizers: usize,
}
