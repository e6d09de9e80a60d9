//! The mechanisms in which one generational collector may differ from another.

use std::time::Duration;

use crate::gc::Placement;

#[derive(Clone, Copy)]
pub struct Design {
    /// Whether the heap asks the system for 2 MB pages.
    pub huge_pages: bool,
    /// Whether a thread has the system map memory ahead of need. See [`super::prefault`].
    pub prefaults: bool,
    pub start_index: StartIndex,
    pub marking: Marking,
    /// Where the code of `new` and of the barrier is.
    pub placement: Placement,
    /// See [`crate::gc::Bump::largest_group`].
    pub largest_group: usize,
    /// See [`crate::gc::Cards::born_young_up_to`].
    pub born_young_up_to: Option<usize>,
    /// Before a thread collects, it waits for the finalizers that are still queued: at most this long for each
    /// object with a finalizer in gen0.
    pub patience_per_finalizer: Duration,
    /// Whether the background thread looks after the heap between collections. See [`super::idle`].
    pub works_while_idle: bool,
}

/// How a background mark copes with a program that changes the heap under it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marking {
    /// The barrier notes each place that is written, and the marker looks there again.
    IncrementalUpdate,
    /// Snapshot at the beginning: the barrier notes each reference that is overwritten, so that all that was
    /// reachable when the mark began gets marked.
    Snapshot,
}

/// How closely the heap records where objects start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StartIndex {
    /// An entry for each *brick* of 4 KB, which is written only where a run of survivors starts, and
    /// where a search has had to walk. Little to keep up, but a long way to a card's first object.
    Bricks,
    /// An entry for each card, which is written for every survivor.
    Cards,
}
