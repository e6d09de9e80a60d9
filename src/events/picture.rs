//! A picture of the heap at one step of a collection, for the explorer. Addresses are plain numbers.

use super::{Reason, ThreadId};

#[derive(Clone, Debug)]
pub struct Picture {
    /// The [`super::Collection`] that it belongs to.
    pub collection: u64,
    pub kind: &'static str,
    pub reason: Reason,
    pub step: Step,
    pub shapes: Vec<Shape>,
    pub roots: Vec<PicturedRoot>,
    /// False if the heap was too large, and shapes are missing.
    pub is_whole: bool,
}

/// A moment in a collection, in the collector's own words.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub name: &'static str,
    pub caption: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A part of the heap, such as a block or a generation. `cell` is 0 unless it is cut into equal cells.
    Area { name: &'static str, start: usize, size: usize, cell: usize },
    /// `identity` stays the same when the object moves. `room` is `size` and any padding.
    Object { identity: u32, type_name: &'static str, start: usize, size: usize, room: usize, is_marked: bool },
    /// A reference in the latest object: in an array, in this element.
    Reference { field: &'static str, element: Option<usize>, target: usize },
    /// A cell on a free list, or a gap that can be allocated from.
    Free { start: usize, size: usize },
    /// A card or a page that the write barrier has marked.
    Dirty { start: usize, size: usize },
    /// What a thread allocates from.
    Buffer { thread: ThreadId, start: usize, size: usize },
}

#[derive(Clone, Debug)]
pub struct PicturedRoot {
    pub description: String,
    /// Where it is among the static fields, if it is one.
    pub static_offset: Option<usize>,
    /// Whether it is just a word that might be a reference.
    pub is_guess: bool,
    pub target: usize,
}
