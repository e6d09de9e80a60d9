//! What a collector draws its heap on, for `mini explain`, and the [`Picture`] that comes of it.
//!
//! Drawing never calls `malloc`, so it is safe in a world stopped by signals.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::picture::{Area, DrawnObject, DrawnReference, Patch, PatchKind, Picture};
use crate::object::layout::WORD;
use crate::object::{Address, ObjectRef};
use crate::platform::MappedStack;

pub struct Canvas {
    areas: MappedStack<Area>,
    objects: MappedStack<DrawnObject>,
    references: MappedStack<DrawnReference>,
    patches: MappedStack<Patch>,
    finalizable: MappedStack<Address>,
    bounds: Option<Range<Address>>,
    /// False once memory has run out.
    is_whole: bool,
}

/// What a collector calls.
impl Canvas {
    pub fn area(&mut self, area: Area) {
        let (Range { start, end }, bounds) = (area.range(), self.bounds.take().unwrap_or(area.range()));
        self.bounds = Some(bounds.start.min(start)..bounds.end.max(end));
        self.is_whole &= self.areas.push(area).is_ok();
    }

    pub fn object(&mut self, object: ObjectRef, is_marked: bool) {
        let (start, first_reference) = (object.address(), self.references.len());
        object.for_each_slot(|slot| {
            let reference = DrawnReference { offset: slot.address() - start, target: slot.load_address() };
            self.is_whole &= reference.target.is_null() || self.references.push(reference).is_ok();
        });
        let drawn = DrawnObject {
            descriptor: object.descriptor(),
            start,
            size: object.size(),
            first_reference,
            reference_count: self.references.len() - first_reference,
            identity: identity_of(object),
            is_marked,
        };
        self.is_whole &= self.objects.push(drawn).is_ok();
    }

    /// Draws an area whose objects lie end to end, as far as the last of them. Returns that part of it.
    ///
    /// # Safety
    /// The area holds nothing but whole objects, fillers and zeroed words.
    pub unsafe fn space(&mut self, area: Area, is_marked: impl Fn(ObjectRef) -> bool) -> Range<Address> {
        let (mut next, mut used_to) = (area.start, area.start);
        while next < area.range().end {
            // SAFETY: by this function's contract, a word here that is not zero starts an object.
            let object = unsafe { (next.load_word() != 0).then(|| ObjectRef::at(next)) };
            next += object.map_or(WORD, ObjectRef::size);
            if let Some(object) = object.filter(|object| !object.is_filler()) {
                self.object(object, is_marked(object));
                used_to = next;
            }
        }
        self.area(Area { size: used_to - area.start, ..area });
        area.start..used_to
    }

    /// `unit` is the collector's word for what its barrier marks.
    pub fn dirty(&mut self, unit: &'static str, range: Range<Address>) {
        self.patch(PatchKind::Dirty(unit), range);
    }

    pub fn buffer(&mut self, range: Range<Address>) {
        self.patch(PatchKind::Buffer, range);
    }

    fn patch(&mut self, kind: PatchKind, Range { start, end }: Range<Address>) {
        self.is_whole &= start >= end || self.patches.push(Patch { kind, start, size: end - start }).is_ok();
    }
}

impl Canvas {
    pub(super) fn new() -> io::Result<Canvas> {
        Ok(Canvas {
            areas: MappedStack::new()?,
            objects: MappedStack::new()?,
            references: MappedStack::new()?,
            patches: MappedStack::new()?,
            finalizable: MappedStack::new()?,
            bounds: None,
            is_whole: true,
        })
    }

    pub(super) fn finalizer(&mut self, object: ObjectRef) {
        self.is_whole &= object.is_finalizer_suppressed() || self.finalizable.push(object.address()).is_ok();
    }

    /// From the lowest address of its areas to the highest.
    pub fn bounds(&self) -> Range<Address> {
        self.bounds.clone().unwrap_or_default()
    }

    /// `None` if there was no memory to draw it all. This allocates, so the world must be running again.
    pub fn into_picture(self) -> Option<Picture> {
        if !self.is_whole {
            return None;
        }
        let mut picture =
            Picture::new(in_order(self.areas), in_order(self.objects), in_order(self.references));
        picture.patches = in_order(self.patches);
        picture.finalizable = in_order(self.finalizable);
        picture.finalizable.sort();
        Some(picture)
    }
}

fn in_order<T: Copy>(mut stack: MappedStack<T>) -> Vec<T> {
    let mut items = Vec::with_capacity(stack.len());
    items.extend(std::iter::from_fn(|| stack.pop()));
    items.reverse();
    items
}

/// An object's hash code moves with it, so it tells which object is which after any collection.
/// An object that has none yet is given the next number.
fn identity_of(object: ObjectRef) -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    object.hash_code_or(|| NEXT.fetch_add(1, Relaxed))
}
