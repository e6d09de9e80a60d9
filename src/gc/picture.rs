//! A copy of the heap's shape at one step of a collection, for `mini explain`.

use std::ops::Range;

use crate::object::{Address, TypeDescriptor};

/// Its addresses are only numbers by now.
pub struct Picture {
    /// In order of address.
    pub areas: Vec<Area>,
    /// In order of address.
    pub objects: Vec<DrawnObject>,
    pub references: Vec<DrawnReference>,
    pub patches: Vec<Patch>,
    /// The objects that have a finalizer still to run, in order of address.
    pub finalizable: Vec<Address>,
    /// By object: its start, and its area. A search of these short entries stays in the cache.
    starts: Vec<Address>,
    area_indices: Vec<u32>,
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

impl Picture {
    /// The lists may be in any order. Each object lies in one of the areas.
    pub fn new(
        mut areas: Vec<Area>,
        mut objects: Vec<DrawnObject>,
        references: Vec<DrawnReference>,
    ) -> Picture {
        areas.sort_by_key(|area| area.start);
        objects.sort_by_key(|object| object.start);
        let starts = Vec::from_iter(objects.iter().map(|object| object.start));
        let mut area_indices = Vec::with_capacity(starts.len());
        for (index, area) in (0..).zip(&areas) {
            area_indices.resize(starts.partition_point(|&start| start < area.range().end), index);
        }
        Picture {
            areas,
            objects,
            references,
            patches: Vec::new(),
            finalizable: Vec::new(),
            starts,
            area_indices,
        }
    }

    /// The object that an address points into. A guess may point into the padding of its cell too.
    pub fn object_at(&self, address: Address) -> Option<usize> {
        let object = self.starts.partition_point(|&start| start <= address).checked_sub(1)?;
        let offset = address - self.starts[object];
        (offset == 0 || offset < self.objects[object].size.max(self.area_of(object).cell)).then_some(object)
    }

    pub fn area_index(&self, object: usize) -> usize {
        self.area_indices[object] as usize
    }

    pub fn area_of(&self, object: usize) -> &Area {
        &self.areas[self.area_index(object)]
    }
}

impl Area {
    pub fn new(name: &'static str, range: Range<Address>) -> Area {
        Area { name, start: range.start, size: range.end - range.start, ..Area::default() }
    }

    pub fn range(&self) -> Range<Address> {
        self.start..self.start + self.size
    }
}
