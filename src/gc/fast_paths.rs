//! The collector describes, the compiler emits: what compiled code does for a collector, as plain data.
//!
//! `barrier.rs` does the same in Rust, and is the clearest statement of each barrier.

use crate::object::Address;

/// The two bargains that a collector can strike with the compiler. Nothing in between would work: an
/// object can move, and a buffer can be taken away, only where the code has said what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FastPaths {
    /// Threads stop anywhere, and any word of a stack may be a reference. So nothing moves, and every
    /// `new` calls the runtime.
    Conservative { barrier: Option<DirtyPages> },
    /// Threads poll, and stop only at safe points, whose stack maps list the references. Objects may move.
    Precise { allocation: Allocation, barrier: Option<Cards> },
}

impl FastPaths {
    /// Whether the code needs polls and stack maps.
    #[inline]
    pub fn has_safe_points(&self) -> bool {
        matches!(self, FastPaths::Precise { .. })
    }

    #[inline]
    pub fn allocation(&self) -> Allocation {
        match *self {
            FastPaths::Conservative { .. } => Allocation::Call,
            FastPaths::Precise { allocation, .. } => allocation,
        }
    }

    #[inline]
    pub fn barrier(&self) -> Barrier {
        match *self {
            FastPaths::Conservative { barrier } => barrier.map_or(Barrier::None, Barrier::DirtyPages),
            FastPaths::Precise { barrier, .. } => barrier.map_or(Barrier::None, Barrier::Cards),
        }
    }

    /// The same, except that every `new` calls the runtime. That is always allowed.
    pub fn allocating_by_call(self) -> FastPaths {
        match self {
            FastPaths::Conservative { .. } => self,
            FastPaths::Precise { barrier, .. } => {
                FastPaths::Precise { allocation: Allocation::Call, barrier }
            }
        }
    }

    /// The same with the write barrier left out, for `--sabotage`.
    pub(super) fn without_barrier(self) -> FastPaths {
        match self {
            FastPaths::Conservative { .. } => FastPaths::Conservative { barrier: None },
            FastPaths::Precise { allocation, .. } => FastPaths::Precise { allocation, barrier: None },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocation {
    Bump(Bump),
    /// Every `new` calls the runtime.
    Call,
}

/// `new` advances a cursor through the thread's own buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bump {
    /// An object of this many bytes or more comes from the runtime. With a helper, no buffer is this long.
    pub large_from: usize,
    /// Neighbouring objects may share one limit check if their fields come to no more bytes than this.
    pub largest_group: usize,
    pub placement: Placement,
}

/// Where the instructions of a fast path are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// At each place that needs them.
    Inline,
    /// In one small function, which each such place calls.
    Helper,
}

/// What goes with a store of a reference into an object. Statics and stack slots have no barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    None,
    DirtyPages(DirtyPages),
    Cards(Cards),
}

/// Every store sets the bit `(slot >> page_shift) & index_mask` of a table of `u64`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DirtyPages {
    pub table: Address,
    pub page_shift: u8,
    pub index_mask: usize,
}

/// A store of a younger object into an older one marks the slot's card.
///
/// Each table has one byte for each unit of the heap, and is biased so that an address's byte is
/// at `table + (address >> shift)`, in wrapping arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cards {
    pub heap_start: Address,
    pub heap_size: usize,
    /// The age of each region: 0 for the youngest, and higher for each that is collected later.
    pub ranks: Address,
    pub region_shift: u8,
    pub cards: Address,
    pub card_shift: u8,
    /// A summary of the cards, so that a clean stretch of heap is skipped at once.
    pub bundles: Address,
    pub bundle_shift: u8,
    /// One byte, which is not zero while a background mark wants to hear of every store.
    pub is_marking: Address,
    pub while_marking: WhileMarking,
    /// The compiler may count on a new object of up to this many bytes being in the youngest generation,
    /// and leave out the tests that this settles. With `None` every store runs the whole barrier.
    pub born_young_up_to: Option<usize>,
    pub placement: Placement,
}

/// What a store into an old object does during a background mark, besides marking its card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhileMarking {
    /// It sets the slot's byte in one more table.
    Watch { table: Address, shift: u8 },
    /// It hands what the slot held to [`super::Collector::keep_in_snapshot`]. So the barrier comes before the
    /// store, and a store of null needs one too.
    KeepOverwritten,
}
