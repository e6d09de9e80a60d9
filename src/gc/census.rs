//! What a collector tells of its heap straight after a full collection, for `mini heap`.

use crate::object::{Address, ObjectRef};
use crate::threads::{StackWord, StoppedWorld};

/// The heap after a full collection, with every thread at a safe point.
pub struct Census<'a> {
    pub stopped: &'a StoppedWorld<'a>,
    pub footprint: Footprint,
    /// Only a conservative collector has these.
    pub guesses: Option<Guesses<'a>>,
    /// Its users trust a census, so only this folder can make one.
    pub(super) _sealed: (),
}

#[derive(Clone, Copy)]
pub struct Footprint {
    /// What the heap has taken from the system and not given back.
    pub heap_bytes: usize,
    /// The part of that in blocks or regions that hold an object, however small.
    pub used_bytes: usize,
}

/// What a conservative mark started from, and what it found.
pub struct Guesses<'a> {
    pub stack_words: &'a [StackWord],
    pub marks: &'a dyn Marks,
}

/// The objects that a conservative collector has just marked. A dead one may be among them, whose references
/// lead to memory that has since been reused.
pub trait Marks {
    /// The marked object that `word` points into, if there is one.
    fn object_containing(&self, word: Address) -> Option<ObjectRef>;

    fn for_each_object(&self, visit: &mut dyn FnMut(ObjectRef, Waste));
}

/// The memory that one object keeps from other uses, beyond its own size.
#[derive(Clone, Copy)]
pub struct Waste {
    /// Its cell is larger than it is.
    pub rounding: usize,
    /// Its share of the empty cells of its block.
    pub holes: usize,
}
