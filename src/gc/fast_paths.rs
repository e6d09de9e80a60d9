//! The collector describes, the compiler emits: what compiled code does inline, as plain data.
//!
//! `barrier.rs` does the same in Rust, and is the clearest statement of each barrier.

use crate::object::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FastPaths {
    pub allocation: Allocation,
    pub barrier: Barrier,
    /// Whether the collector needs to know exactly which stack slots hold references.
    pub stack_maps: bool,
    /// Whether code must check now and then if the world is being stopped.
    pub polls: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocation {
    /// Advance the thread's cursor; objects of `large_from` bytes or more call the runtime.
    Bump { large_from: usize },
    /// Every `new` calls the runtime.
    Call,
}

/// What follows a store of a reference into an object. Statics and stack slots have no barrier.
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
    /// The generation of each region.
    pub generations: Address,
    pub region_shift: u8,
    pub cards: Address,
    pub card_shift: u8,
    /// A summary of the cards, so that a clean stretch of heap is skipped at once.
    pub bundles: Address,
    pub bundle_shift: u8,
    /// One byte, which is not zero while a background mark wants to hear of every store.
    pub watching: Address,
    pub watch: Address,
    pub watch_shift: u8,
}
