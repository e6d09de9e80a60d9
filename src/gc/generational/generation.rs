//! The survivors of one generation: their regions, and the room where more can go.

use std::mem;
use std::ops::Range;

use super::region::{REGION_SIZE, Region, UsedRegion};
use crate::object::Address;

/// A smaller gap is not worth listing. It is wasted until its neighbours die or are moved.
const SMALLEST_HOLE: usize = 128;
const SIZE_CLASSES: usize = REGION_SIZE.ilog2() as usize + 1;

#[derive(Default)]
pub struct Generation {
    pub regions: Vec<Region>,
    /// The hole that survivors go into next. Outside a collection it holds a filler.
    pub open: Range<Address>,
    /// The free list: the other holes, by the logarithm of their size.
    holes: [Vec<Range<Address>>; SIZE_CLASSES],
    /// The bytes of the holes on the free list.
    pub hole_bytes: usize,
    /// The bytes that compactions have moved into its holes, since it was itself last collected.
    pub filled_bytes: usize,
    /// The bytes of its objects, dead or alive.
    pub bytes: usize,
}

impl Generation {
    /// Lists a gap as room for survivors.
    ///
    /// # Safety
    /// The gap is in a region of this generation, holds a filler, and is not listed already.
    pub unsafe fn add_hole(&mut self, hole: Range<Address>) {
        let size = hole.end - hole.start;
        if size >= SMALLEST_HOLE {
            self.hole_bytes += size;
            self.holes[size.ilog2() as usize].push(hole);
        }
    }

    /// Takes off the free list the smallest hole that is sure to have room for `size` bytes.
    pub fn take_hole(&mut self, size: usize) -> Option<Range<Address>> {
        let class = size.next_power_of_two().ilog2() as usize;
        let hole = self.holes[class..].iter_mut().find_map(Vec::pop)?;
        self.hole_bytes -= hole.end - hole.start;
        Some(hole)
    }

    /// Makes `hole` the open one, and lists the one that was.
    ///
    /// # Safety
    /// As for [`Generation::add_hole`], of both holes.
    pub unsafe fn replace_open(&mut self, hole: Range<Address>) {
        let former = mem::replace(&mut self.open, hole);
        // SAFETY: by this function's contract.
        unsafe { self.add_hole(former) };
    }

    /// Its regions. Each counts as written all through, unless the open hole is its end.
    pub fn used_regions(&self) -> impl Iterator<Item = UsedRegion> {
        self.regions.iter().map(|&region| match self.open.end == region.end() {
            true => UsedRegion { region, used_to: self.open.start },
            false => UsedRegion::whole(region),
        })
    }

    /// Gives up the regions and the holes in them, for a sweep to hand back. Their bytes still count here too.
    pub fn take_regions(&mut self) -> Generation {
        mem::replace(self, Generation { bytes: self.bytes, ..Generation::default() })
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
