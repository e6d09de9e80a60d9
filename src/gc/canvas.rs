//! What a collector draws its heap on, for `mini explain`, and the [`Picture`] that comes of it.
//!
//! Drawing never calls `malloc`, so it is safe in a world stopped by signals.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::object::layout::WORD;
use crate::object::{Address, ObjectRef, TypeDescriptor};
use crate::platform::MappedStack;

/// A copy of the heap's shape. Its addresses are only numbers by now.
#[derive(Default)]
pub struct Picture {
    /// In order of address.
    pub areas: Vec<Area>,
    /// In order of address.
    pub objects: Vec<DrawnObject>,
    pub references: Vec<DrawnReference>,
    pub patches: Vec<Patch>,
    /// The objects that have a finalizer still to run, in order of address.
    pub finalizable: Vec<Address>,
}

/// A part of the heap, such as a block or a generation's region.
#[derive(Clone, Copy, Default)]
pub struct Area {
    pub name: &'static str,
    /// A sentence about it, or nothing.
    pub note: &'static str,
    pub start: Address,
    pub size: usize,
    /// It is 0 unless the area is cut into cells of this many bytes.
    pub cell: usize,
    pub generation: u8,
    /// This collection takes all its objects for alive, and does not look at them.
    pub is_exempt: bool,
    /// Its unmarked objects have been found dead, but their memory has not been taken back.
    pub is_unswept: bool,
}

#[derive(Clone, Copy)]
pub struct DrawnObject {
    pub descriptor: &'static TypeDescriptor,
    pub start: Address,
    pub size: usize,
    /// Its part of [`Picture::references`] starts here.
    pub first_reference: usize,
    pub reference_count: usize,
    /// It stays the same when the object moves.
    pub identity: u32,
    pub is_marked: bool,
}

#[derive(Clone, Copy)]
pub struct DrawnReference {
    /// From the start of the object that holds it.
    pub offset: usize,
    pub target: Address,
}

#[derive(Clone, Copy)]
pub struct Patch {
    pub kind: PatchKind,
    pub start: Address,
    pub size: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PatchKind {
    /// The write barrier has marked it. The collector calls it this: a "card" or a "page".
    Dirty(&'static str),
    /// One thread allocates from it, with no lock.
    Buffer,
}

impl Area {
    pub fn new(name: &'static str, range: Range<Address>) -> Area {
        Area { name, start: range.start, size: range.end - range.start, ..Area::default() }
    }

    pub fn range(&self) -> Range<Address> {
        self.start..self.start + self.size
    }
}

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
        let mut picture = self.is_whole.then(|| Picture {
            areas: in_order(self.areas),
            objects: in_order(self.objects),
            references: in_order(self.references),
            patches: in_order(self.patches),
            finalizable: in_order(self.finalizable),
        })?;
        picture.areas.sort_by_key(|area| area.start);
        picture.objects.sort_by_key(|object| object.start);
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
