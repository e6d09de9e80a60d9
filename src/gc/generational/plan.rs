//! Planning a compaction: choosing where each survivor would go, without moving or changing any.
//!
//! Survivors come in *plugs*: runs of marked objects with no gap. A plug that is promoted goes into a
//! hole of the older generation, if one is large enough. The others slide together, in order, towards
//! the first of their own regions. So compacting needs no free memory.
//!
//! The plan keeps no address for each object. Plugs that end up side by side make a [`Segment`], and an
//! object's place in its segment is the count of live bytes before it, which the mark bits tell.

use std::mem;
use std::ops::Range;

use super::generation::Generation;
use super::map::HeapMap;
use super::region::{REGION_SIZE, Region, UsedRegion};
use super::space::Space;
use super::walk::walk;
use crate::object::{Address, ObjectRef};

/// Survivors of one region that will lie end to end, from `to` on.
#[derive(Clone, Copy)]
struct Segment {
    /// The live bytes of the region that come before the first of them.
    live_before: usize,
    to: Address,
}

/// Free memory that is being given out from its start.
pub(super) struct Destination {
    pub range: Range<Address>,
    pub filled_to: Address,
}

impl Destination {
    fn new(range: Range<Address>) -> Destination {
        Destination { filled_to: range.start, range }
    }

    pub fn filled(&self) -> Range<Address> {
        self.range.start..self.filled_to
    }

    pub fn filled_bytes(&self) -> usize {
        self.filled_to - self.range.start
    }

    pub fn rest(&self) -> Range<Address> {
        self.filled_to..self.range.end
    }

    fn room(&self) -> usize {
        self.range.end - self.filled_to
    }

    fn take(&mut self, size: usize) -> Address {
        self.filled_to += size;
        self.filled_to - size
    }
}

/// Condemned regions whose survivors will belong to one generation.
pub(super) struct Group {
    pub generation: u8,
    pub sources: Vec<UsedRegion>,
    /// The first few of `sources`, as they will be filled. The others will be empty.
    pub kept: Vec<Destination>,
    /// Holes that have been taken from the generation. The first was its open one.
    pub holes: Vec<Destination>,
}

impl Group {
    /// The hole that was used last, or else one from the free list, if either has room for `size` bytes.
    fn hole_for(&mut self, size: usize, older: &mut Generation) -> Option<&mut Destination> {
        if self.holes.last().is_none_or(|hole| hole.room() < size) {
            self.holes.push(Destination::new(older.take_hole(size)?));
        }
        self.holes.last_mut()
    }

    /// Starts to fill the next region. What has not fitted so far comes from that one or a later one.
    fn keep_another_region(&mut self) {
        self.kept.push(Destination::new(self.sources[self.kept.len()].region.range()));
    }
}

pub struct CompactionPlan<'a> {
    pub(super) map: &'a HeapMap,
    /// By the region's number. A region with no condemned survivor has none.
    segments: Vec<Vec<Segment>>,
    pub(super) groups: Vec<Group>,
}

impl<'a> CompactionPlan<'a> {
    /// # Safety
    /// The world stays stopped until the plan is carried out or abandoned. All the live objects of the
    /// regions that are added to it are marked and scanned, and no generation lists those regions.
    pub unsafe fn new(map: &'a HeapMap, space: &Space) -> CompactionPlan<'a> {
        let extent = space.regions.extent();
        let segments = vec![Vec::new(); (extent.end - extent.start) / REGION_SIZE];
        CompactionPlan { map, segments, groups: Vec::new() }
    }

    /// Plans for the survivors of `sources` to join `generation`. If that one is not itself condemned,
    /// pass it as `older`, and its holes are used.
    pub fn add(&mut self, sources: Vec<UsedRegion>, generation: u8, mut older: Option<&mut Generation>) {
        let holes = older.iter_mut().map(|older| Destination::new(mem::take(&mut older.open))).collect();
        let mut group = Group { generation, sources, kept: Vec::new(), holes };
        for index in 0..group.sources.len() {
            let region = group.sources[index].region;
            let segments = self.place_survivors(region, &mut group, older.as_deref_mut());
            if !segments.is_empty() {
                self.map.marks.count_live_words(region);
                let number = self.number_of(region.start());
                self.segments[number] = segments;
            }
        }
        self.groups.push(group);
    }

    /// The bytes of the condemned regions.
    pub fn condemned_bytes(&self) -> usize {
        self.groups.iter().map(|group| group.sources.len() * REGION_SIZE).sum()
    }

    /// How many of those bytes would be free after compacting.
    pub fn freed_bytes(&self) -> usize {
        let kept = self.groups.iter().flat_map(|group| &group.kept);
        self.condemned_bytes() - kept.map(Destination::filled_bytes).sum::<usize>()
    }

    /// Drops the plan, and gives back the holes that it had taken.
    pub fn abandon(self, generations: &mut [Generation; 3]) {
        for group in self.groups {
            for hole in group.holes.into_iter().rev() {
                // SAFETY: the hole came from this generation, and nothing has been written to it.
                unsafe { generations[group.generation as usize].replace_open(hole.range) };
            }
        }
    }

    pub(super) fn has_survivors(&self, region: Region) -> bool {
        !self.segments_at(region.start()).is_empty()
    }

    /// Where a live object will be. One that is not condemned stays.
    #[inline(always)]
    pub(super) fn new_address(&self, object: Address) -> Address {
        let segments = self.segments_at(object);
        if segments.is_empty() {
            return object;
        }
        let live_before = self.map.marks.live_bytes_before(object);
        let segment = segments[segments.partition_point(|segment| segment.live_before <= live_before) - 1];
        segment.to + (live_before - segment.live_before)
    }

    /// Visits, in order, each run of a region's survivors that moves as one, and where it goes.
    #[inline(always)]
    pub(super) fn for_each_move(&self, region: Region, mut visit: impl FnMut(Range<Address>, Address)) {
        let mut segments = self.segments_at(region.start()).iter().peekable();
        let Some(mut segment) = segments.next() else { return };
        let mut live_before = 0;
        for mut plug in self.map.marks.plugs(region) {
            while !plug.is_empty() {
                if let Some(next) = segments.next_if(|next| next.live_before == live_before) {
                    segment = next;
                }
                let left_in_segment =
                    segments.peek().map_or(usize::MAX, |next| next.live_before - live_before);
                let size = left_in_segment.min(plug.end - plug.start);
                visit(plug.start..plug.start + size, segment.to + (live_before - segment.live_before));
                plug.start += size;
                live_before += size;
            }
        }
    }

    fn place_survivors(
        &self,
        region: Region,
        group: &mut Group,
        mut older: Option<&mut Generation>,
    ) -> Vec<Segment> {
        let mut segments: Vec<Segment> = Vec::new();
        let mut live_before = 0;
        let mut place = |destination: &mut Destination, size: usize| {
            let to = destination.take(size);
            let follows_on =
                segments.last().is_some_and(|last| last.to + (live_before - last.live_before) == to);
            if !follows_on {
                segments.push(Segment { live_before, to });
            }
            live_before += size;
        };
        for mut plug in self.map.marks.plugs(region) {
            let size = plug.end - plug.start;
            if let Some(hole) = older.as_deref_mut().and_then(|older| group.hole_for(size, older)) {
                place(hole, size);
                continue;
            }
            // No object may straddle two regions, so a plug is split where one is full.
            loop {
                if let Some(filling) = group.kept.last_mut() {
                    // SAFETY: a plug is live objects with no gap.
                    let fitting = unsafe { whole_objects_within(&plug, filling.room()) };
                    if fitting > 0 {
                        place(filling, fitting);
                        plug.start += fitting;
                    }
                }
                if plug.is_empty() {
                    break;
                }
                group.keep_another_region();
            }
        }
        segments
    }

    #[inline(always)]
    fn segments_at(&self, address: Address) -> &[Segment] {
        self.segments.get(self.number_of(address)).map_or(&[], Vec::as_slice)
    }

    /// Large and frozen objects get a number beyond all regions.
    #[inline(always)]
    fn number_of(&self, address: Address) -> usize {
        address.0.wrapping_sub(self.map.small.start.0) / REGION_SIZE
    }
}

/// The size of as many of the first objects of `run` as fit in `room`.
///
/// # Safety
/// Objects fill `run` with no gap.
#[inline]
unsafe fn whole_objects_within(run: &Range<Address>, room: usize) -> usize {
    if run.end - run.start <= room {
        return run.end - run.start;
    }
    // The last object to start within the room is the first that does not fit.
    let mut misfit = run.start;
    // SAFETY: this is the first part of the run.
    unsafe { walk(run.start..run.start + room + 1, |object: ObjectRef, _| misfit = object.address()) };
    misfit - run.start
}
