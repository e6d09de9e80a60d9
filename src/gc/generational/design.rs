//! The mechanisms in which one generational collector may differ from another.

use std::time::Duration;

use crate::gc::Placement;

#[derive(Clone, Copy)]
pub struct Design {
    /// Whether the heap asks the system for 2 MB pages.
    pub huge_pages: bool,
    pub start_index: StartIndex,
    /// The bytes that one entry of the write watch stands for: a power of two, at most a page.
    pub watch_unit: usize,
    /// Whether marking prefetches the memory around each object.
    pub prefetches_neighbours: bool,
    /// Where the code of `new` and of the barrier is.
    pub placement: Placement,
    /// See [`crate::gc::Bump::largest_group`].
    pub largest_group: usize,
    /// See [`crate::gc::Cards::born_young_up_to`].
    pub born_young_up_to: Option<usize>,
    /// Before a thread collects, it waits for the finalizers that are still queued: at most this long for each
    /// object with a finalizer in gen0.
    pub patience_per_finalizer: Duration,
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
