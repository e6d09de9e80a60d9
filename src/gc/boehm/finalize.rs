//! The end of a mark: weak references, and finalization "with no order", as IL2CPP asks for it.
//!
//! Finalization comes after the last stop. The other threads run, but they cannot reach what it marks, and
//! they need the allocation lock to use a weak reference or to register an object.

use super::heap::Heap;
use super::mark_phase::MarkPhase;
use crate::gc::finalization::Revive;
use crate::object::layout::WORD;
use crate::object::{ObjectRef, Slot};
use crate::threads::Traced;

/// bdwgc allocates a record of six words for each registration, in the collected heap.
const RECORD_SIZE: usize = 6 * WORD;
/// With the extra byte of every object, that record takes a cell of this size.
pub const RECORD_CELL_SIZE: usize = 64;

/// A mark that has come to its end.
pub struct EndedMark<'a> {
    heap: &'a Heap,
    marking: &'a mut MarkPhase,
    /// Of the objects that have been queued, and of their records.
    pub queued_bytes: usize,
}

impl<'a> EndedMark<'a> {
    pub fn new(heap: &'a Heap, marking: &'a mut MarkPhase) -> EndedMark<'a> {
        EndedMark { heap, marking, queued_bytes: 0 }
    }
}

impl Traced for EndedMark<'_> {
    /// What is outside the heap is a string literal, which never dies.
    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        self.heap.blocks.find(object.address()).is_none_or(|hit| hit.mark.is_set()).then_some(object)
    }
}

impl Revive for EndedMark<'_> {
    fn revive(&mut self, slots: Vec<Slot>) {
        let mut marker = self.marking.marker(self.heap);
        for object in slots.into_iter().filter_map(Slot::load) {
            self.queued_bytes += object.size() + RECORD_SIZE;
            marker.mark(object.address());
        }
        self.marking.finish(self.heap);
    }
}
