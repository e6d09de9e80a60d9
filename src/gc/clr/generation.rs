//! The survivors of one generation: their regions, and the room where more can go.

use std::mem;
use std::ops::Range;

use super::map::HeapMap;
use super::regions::{REGION_SHIFT, REGION_SIZE, Region};
use super::space::Space;
use crate::object::{Address, fill_gap};

/// A smaller gap is not worth listing. It is wasted until its neighbours die or are moved.
const SMALLEST_HOLE: usize = 128;

#[derive(Default)]
pub struct Generation {
    pub regions: Vec<Region>,
    /// The hole that survivors are copied into. Outside an evacuation it holds a filler.
    pub open: Range<Address>,
    /// The other holes, by the logarithm of their size.
    holes: [Vec<Range<Address>>; REGION_SHIFT as usize + 1],
    /// The bytes of its objects, dead or alive.
    pub bytes: usize,
}

impl Generation {
    /// Lists a gap, which holds a filler, as room for survivors.
    pub fn add_hole(&mut self, hole: Range<Address>) {
        let size = hole.end - hole.start;
        if size >= SMALLEST_HOLE {
            self.holes[size.ilog2() as usize].push(hole);
        }
    }

    /// Opens a hole with room for `size` bytes: the smallest that is sure to do, or a new region.
    /// The caller has checked [`Space::has_room_to_copy`].
    pub fn open_hole(&mut self, number: u8, size: usize, space: &mut Space, map: &HeapMap) {
        let rest = mem::take(&mut self.open);
        self.add_hole(rest);
        let fitting = &mut self.holes[size.next_power_of_two().ilog2() as usize..];
        self.open = fitting.iter_mut().find_map(Vec::pop).unwrap_or_else(|| {
            let (region, _) = space.take_region().expect("there was room for every survivor");
            map.prepare_for_survivors(region, number);
            self.regions.push(region);
            region.range()
        });
    }

    /// Makes `rest`, the unused end of the open hole, the open hole, and lets a walk step over it.
    ///
    /// # Safety
    /// No live object is in `rest`.
    pub unsafe fn seal(&mut self, rest: Range<Address>) {
        // SAFETY: the range is free, by this function's contract.
        unsafe { fill_gap(rest.clone()) };
        self.open = rest;
    }

    /// Gives up the regions and the holes in them, for a sweep or a compaction to hand back.
    pub fn take_regions(&mut self) -> Vec<Region> {
        mem::replace(self, Generation { bytes: self.bytes, ..Generation::default() }).regions
    }

    /// The bytes of its objects and of the gaps between them.
    pub fn size(&self) -> usize {
        self.bytes + self.fragmentation(self.bytes)
    }

    /// The bytes of its regions that `live` bytes of objects leave as gaps.
    pub fn fragmentation(&self, live: usize) -> usize {
        (self.regions.len() * REGION_SIZE).saturating_sub(live + (self.open.end - self.open.start))
    }
}
