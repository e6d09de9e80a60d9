//! Compacting: sliding the marked objects together, in order and in place. It needs no free memory.
//!
//! The *plan* gives each region a destination. An object's new address is then that, plus the live
//! bytes before it in its region, which the mark bits tell. Since that reads no object, references
//! are updated and objects moved in a single pass.

use std::ptr;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use super::generation::Generation;
use super::map::{HeapMap, OLDEST};
use super::mark_bits::{BLOCK_SHIFT, BLOCK_SIZE};
use super::regions::{REGION_SIZE, Region};
use super::space::Space;
use super::table::Table;
use super::walk::walk;
use crate::object::layout::WORD;
use crate::object::{Address, ObjectRef, Slot, fill_gap};
use crate::threads::StoppedWorld;

/// For each block of mark bits, the live words before it in its region.
pub type LiveWords = Table<AtomicU16, BLOCK_SHIFT>;

/// Where one region's objects go. No object may straddle two regions, so they are split: those in
/// the first `split` live bytes go to `first`, and the others to `second`.
#[derive(Clone, Copy, Default)]
struct Destination {
    first: Address,
    split: usize,
    second: Address,
}

/// Regions that slide together, and become one generation.
struct Group {
    generation: u8,
    regions: Vec<Region>,
    /// Where the objects will end in each of the first regions. The others will be empty.
    ends: Vec<Address>,
}

pub struct Compaction<'a> {
    map: &'a HeapMap,
    live_words: &'a LiveWords,
    /// By the region's number.
    destinations: Vec<Destination>,
    groups: Vec<Group>,
}

impl<'a> Compaction<'a> {
    /// # Safety
    /// The world is stopped until the compaction is done, and all live objects are marked and scanned.
    pub unsafe fn new(map: &'a HeapMap, live_words: &'a LiveWords, space: &Space) -> Compaction<'a> {
        let extent = space.regions.extent();
        let destinations = vec![Destination::default(); (extent.end - extent.start) / REGION_SIZE];
        Compaction { map, live_words, destinations, groups: Vec::new() }
    }

    /// Plans to slide the objects of `regions` towards the first, and to make them `generation`.
    pub fn plan(&mut self, regions: Vec<Region>, generation: u8) {
        let mut ends: Vec<Address> = regions.iter().take(1).map(|region| region.start()).collect();
        for &region in &regions {
            self.map.prepare_for_survivors(region, generation);
            let (live, filling) = (self.count_live_bytes(region), ends.len() - 1);
            let (first, room) = (ends[filling], regions[filling].end() - ends[filling]);
            let split = if live <= room { live } else { self.whole_objects_within(region, room) };
            ends[filling] += split;
            // What did not fit is not in the region being filled, so the next is at most this one.
            let second = if split < live { regions[filling + 1].start() } else { Address::NULL };
            ends.extend((split < live).then(|| second + (live - split)));
            let number = self.number_of(region.start());
            self.destinations[number] = Destination { first, split, second };
        }
        ends.pop_if(|end| *end == regions[0].start());
        self.groups.push(Group { generation, regions, ends });
    }

    /// Updates the references that are outside the regions.
    pub fn relocate(&self, stopped: &StoppedWorld, space: &Space) {
        stopped.for_each_root(|slot, _| slot.store(slot.load().map(|object| self.moved(object))));
        stopped.update_weak_references(|object| Some(self.moved(object)));
        for object in space.large.objects() {
            object.for_each_slot(|slot| self.update(slot, slot.address(), OLDEST));
        }
    }

    /// Moves the objects, updating their references, and hands the regions back.
    pub fn compact(self, generations: &mut [Generation; 3], space: &mut Space) {
        for group in &self.groups {
            for &region in &group.regions {
                self.for_each_live(region, |object, size| self.slide(object, size, group.generation));
            }
        }
        for group in &self.groups {
            let generation = &mut generations[group.generation as usize];
            for (index, &region) in group.regions.iter().enumerate() {
                self.map.marks.clear(region.range());
                let Some(&end) = group.ends.get(index) else {
                    // SAFETY: its objects have moved to earlier regions.
                    unsafe { space.regions.free(region, region.end()) };
                    continue;
                };
                // SAFETY: the objects of this region now end at `end`.
                unsafe {
                    self.map.poison(end..region.end());
                    fill_gap(end..region.end());
                }
                generation.regions.push(region);
                generation.bytes += end - region.start();
                generation.open = end..region.end();
            }
        }
    }

    #[inline(always)]
    fn slide(&self, object: ObjectRef, size: usize, generation: u8) {
        let (from, to) = (object.address(), self.moved(object).address());
        object.for_each_slot(|slot| self.update(slot, to + (slot.address() - from), generation));
        self.map.starts.note(to);
        if to != from {
            // SAFETY: objects move in order, so all that was alive at `to` has left, or is this one.
            unsafe { ptr::copy(from.as_ptr::<u8>(), to.as_ptr(), size) };
        }
    }

    /// Updates a slot that will be at `place`, in generation `holder`, and keeps its card right.
    #[inline(always)]
    fn update(&self, slot: Slot, place: Address, holder: u8) {
        let Some(target) = slot.load().map(|object| self.moved(object)) else { return };
        slot.store(Some(target));
        if let Some(generation) = self.map.generation(target.address()).filter(|&it| it < holder) {
            self.map.cards.remember(place, generation);
        }
    }

    /// Where a live object will be. Large and frozen ones stay.
    #[inline(always)]
    fn moved(&self, object: ObjectRef) -> ObjectRef {
        let address = object.address();
        let Some(to) = self.destinations.get(self.number_of(address)) else { return object };
        let before = self.live_words.at(address).load(Relaxed) as usize * WORD
            + self.map.marks.bytes_before_in_block(address);
        let moved = if before < to.split { to.first + before } else { to.second + (before - to.split) };
        // SAFETY: the object will be there before anything follows this reference.
        unsafe { ObjectRef::at(moved) }
    }

    #[inline(always)]
    fn number_of(&self, address: Address) -> usize {
        address.0.wrapping_sub(self.map.small.start.0) / REGION_SIZE
    }

    fn count_live_bytes(&self, region: Region) -> usize {
        let mut live = 0;
        for (index, entry) in self.live_words.over(region.range()).iter().enumerate() {
            entry.store((live / WORD) as u16, Relaxed);
            live += self.map.marks.bytes_in_block(region.start() + index * BLOCK_SIZE);
        }
        live
    }

    /// The size of as many of the region's first live objects as fit in `room`.
    fn whole_objects_within(&self, region: Region, room: usize) -> usize {
        let mut fitting = 0;
        for plug in self.map.marks.plugs(region) {
            let room_ends_at = plug.start + (room - fitting);
            if plug.end > room_ends_at {
                // The last object to start within the room is the first that does not fit.
                let mut misfit = plug.start;
                // SAFETY: a plug is live objects with no gap.
                unsafe { walk(plug.start..room_ends_at + 1, |object, _| misfit = object.address()) };
                return fitting + (misfit - plug.start);
            }
            fitting += plug.end - plug.start;
        }
        fitting
    }

    #[inline(always)]
    fn for_each_live(&self, region: Region, mut visit: impl FnMut(ObjectRef, usize)) {
        for plug in self.map.marks.plugs(region) {
            // SAFETY: a plug is live objects with no gap, and none is overwritten before its visit.
            unsafe { walk(plug, &mut visit) };
        }
    }
}
