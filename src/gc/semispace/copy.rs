//! Cheney's algorithm: a breadth-first copy that needs no stack, because the copies are the queue.
//!
//! ```text
//! to:  | copied, and fields updated | copied, fields still point at `from` | free
//!                                   ^ scan                                 ^ end
//! ```
//!
//! The first word of an object that has been copied is replaced with the address of the copy. So
//! an object is copied once, however many references lead to it, and cycles come to an end.

use std::ptr;

use super::space::Space;
use crate::gc::finalization::Revive;
use crate::object::{Address, ObjectRef, Slot};
use crate::threads::Traced;

/// Set in a first word that is the address of a copy. The address of a descriptor is even.
const FORWARDED: usize = 1;

/// Exists only while the world is stopped.
pub struct Copier<'a> {
    from: &'a Space,
    to: &'a mut Space,
    scan: Address,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Space, to: &'a mut Space) -> Copier<'a> {
        Copier { scan: to.range().start, from, to }
    }

    /// Makes `slot` point at the copy of its object, copying that first if need be.
    pub fn update(&mut self, slot: Slot) {
        if let Some(object) = slot.load() {
            slot.store(Some(self.survivor(object).unwrap_or_else(|| self.copy(object))));
        }
    }

    /// Updates the fields of every copy that is not scanned yet, those that this makes included.
    pub fn scan_copies(&mut self) {
        while self.scan < self.to.range().end {
            // SAFETY: the copies lie end to end from the start of the space.
            let object = unsafe { ObjectRef::at(self.scan) };
            object.for_each_slot(|slot| self.update(slot));
            self.scan += object.size();
        }
    }

    fn copy(&mut self, object: ObjectRef) -> ObjectRef {
        let (old, size) = (object.address(), object.size());
        let new = self.to.take(size).expect("the spaces are of one size").start;
        // SAFETY: both ranges are `size` bytes long, in different spaces, and no other thread runs.
        unsafe {
            ptr::copy_nonoverlapping(old.as_ptr::<u8>(), new.as_ptr(), size);
            old.store_word(new.0 + FORWARDED);
            ObjectRef::at(new)
        }
    }
}

impl Traced for Copier<'_> {
    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        if !self.from.range().contains(&object.address()) {
            // A string literal, which is outside the heap and stays there.
            return Some(object);
        }
        // SAFETY: this is an object's first word, and only `copy` makes it odd.
        unsafe {
            let word = object.address().load_word();
            (word & FORWARDED != 0).then(|| ObjectRef::at(Address(word - FORWARDED)))
        }
    }
}

impl Revive for Copier<'_> {
    fn revive(&mut self, slots: Vec<Slot>) {
        slots.into_iter().for_each(|slot| self.update(slot));
        self.scan_copies();
    }
}
