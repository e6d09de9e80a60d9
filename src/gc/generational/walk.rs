//! Going through objects and their slots, in an order that suits the cache.

use std::ops::Range;

use crate::object::{Address, ObjectRef, Slot};
use crate::platform::prefetch;

/// How far from an object its neighbours are prefetched.
const NEIGHBOURHOOD: usize = 1024;

/// Visits, with its size, each object or filler that starts in `range`. `visit` may overwrite it.
///
/// # Safety
/// From `range.start`, objects and fillers follow each other with no gap until `range.end`.
#[inline(always)]
pub unsafe fn walk(range: Range<Address>, mut visit: impl FnMut(ObjectRef, usize)) {
    let mut next = range.start;
    while next < range.end {
        // SAFETY: this is the first object, or the end of the one before.
        let object = unsafe { ObjectRef::at(next) };
        let size = object.size();
        next += size;
        visit(object, size);
    }
}

/// Visits every slot, the last first. Pushed on a stack in this order, they come off in their own.
#[inline(always)]
pub fn for_each_slot_backwards(object: ObjectRef, mut visit: impl FnMut(Slot)) {
    let descriptor = object.descriptor();
    let mut visit_fields = |start: Address, offsets: &[u32]| {
        for &offset in offsets.iter().rev() {
            // SAFETY: the descriptor lists a reference at this offset of the object or element.
            visit(unsafe { Slot::at(start + offset as usize) });
        }
    };
    if descriptor.element_references.is_empty() {
        return visit_fields(object.address(), descriptor.references);
    }
    for index in (0..object.length() as usize).rev() {
        visit_fields(
            object.elements() + index * descriptor.element_size as usize,
            descriptor.element_references,
        );
    }
}

/// Objects that were made together tend to survive together, so a trace that has come to one will
/// soon want those around it. Following references alone, it would wait for each in turn.
#[inline(always)]
pub fn prefetch_neighbours(object: Address) {
    prefetch(object.0 + NEIGHBOURHOOD);
    prefetch(object.0 - NEIGHBOURHOOD);
}
