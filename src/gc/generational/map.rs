//! The heap's address range, and the side tables that describe it.
//!
//! ```text
//! | region | region | region | ... unused ... | large objects, in whole pages ... unused ... |
//! '------------------ small -----------------'-------------------- large -------------------'
//! ```

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU32};

use super::cards::CardTable;
use super::design::Design;
use super::mark_bits::MarkBits;
use super::region::{REGION_SIZE, Region};
use super::starts::Starts;
use super::table::{Fixed, Table};
use super::walk::walk;
use super::watch::WriteWatch;
use crate::object::{Address, ObjectRef, Slot};
use crate::platform::{self, HUGE_PAGE_SIZE, PAGE_SIZE, Reservation};

/// The number of the oldest generation, to which large objects belong too.
pub const OLDEST: u8 = 2;

/// The pages that an object of `size` bytes has in the large heap.
pub fn pages_of(start: Address, size: usize) -> Range<Address> {
    start..(start + size).align_up(PAGE_SIZE)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RegionState {
    Free,
    InUse,
    /// A background mark has ended and its sweep has yet to come here. The unmarked objects are
    /// dead, and may refer to memory that has been used again.
    Unswept,
}

pub struct HeapMap {
    memory: Reservation,
    pub small: Range<Address>,
    pub large: Range<Address>,
    /// What the write barrier compares. An evacuation adds a flag while the world is stopped.
    pub generations: Table<AtomicU8, Fixed<REGION_SIZE>>,
    states: Table<AtomicU8, Fixed<REGION_SIZE>>,
    /// For each page of a large object, 1 + its distance in pages from the first. Otherwise 0.
    large_pages: Table<AtomicU32, Fixed<PAGE_SIZE>>,
    pub cards: CardTable,
    pub starts: Starts,
    pub marks: MarkBits,
    pub watch: WriteWatch,
    is_poisoning: bool,
}

impl HeapMap {
    pub fn new(max_heap: usize, design: Design, is_poisoning: bool) -> io::Result<HeapMap> {
        // One region for the survivors and one to allocate in is the least that works.
        let small_size = (max_heap / REGION_SIZE).max(2) * REGION_SIZE;
        let large_size = large_range_size(max_heap);
        let memory = Reservation::aligned(small_size.saturating_add(large_size), HUGE_PAGE_SIZE)?;
        let start = Address(memory.start());
        let all = start..start + memory.size();
        let small = start..start + small_size;
        let large = small.end..all.end;
        if design.huge_pages {
            for part in [&small, &large] {
                // A small program should not pay for clearing a huge page, so each part starts without.
                memory.prefer_huge_pages((part.start + HUGE_PAGE_SIZE).min(part.end).0..part.end.0);
            }
        }
        Ok(HeapMap {
            generations: Table::new(&all, Fixed)?,
            states: Table::new(&all, Fixed)?,
            large_pages: Table::new(&large, Fixed)?,
            cards: CardTable::new(&all)?,
            starts: Starts::new(&small, design.start_index)?,
            marks: MarkBits::new(&all)?,
            watch: WriteWatch::new(&all, design.watch_unit)?,
            memory,
            small,
            large,
            is_poisoning,
        })
    }

    /// Makes a stretch of either part usable, with its share of every table.
    pub fn commit(&self, range: &Range<Address>) -> io::Result<()> {
        self.generations.commit(range)?;
        self.states.commit(range)?;
        self.cards.commit(range)?;
        self.marks.commit(range)?;
        self.watch.written.commit(range)?;
        match self.is_large(range.start) {
            true => self.large_pages.commit(range)?,
            false => self.starts.commit(range)?,
        }
        self.memory.commit(range.start.0..range.end.0)
    }

    /// `None` for null and for a frozen object.
    #[inline(always)]
    pub fn generation(&self, address: Address) -> Option<u8> {
        self.generations.get(address).map(|generation| generation.load(Relaxed))
    }

    /// The object's generation. A frozen object is older than any.
    #[inline(always)]
    pub fn age(&self, object: ObjectRef) -> u8 {
        self.generation(object.address()).unwrap_or(u8::MAX)
    }

    /// Whether `address`, which is in the heap, is in its large part.
    #[inline(always)]
    pub fn is_large(&self, address: Address) -> bool {
        address >= self.large.start
    }

    #[inline]
    pub fn state(&self, address: Address) -> RegionState {
        match self.states.at(address).load(Relaxed) {
            0 => RegionState::Free,
            1 => RegionState::InUse,
            _ => RegionState::Unswept,
        }
    }

    /// This looks at the whole address range, so it is for rare events.
    pub fn regions_in_use(&self) -> impl Iterator<Item = Region> {
        let starts = (self.small.start.0..self.small.end.0).step_by(REGION_SIZE).map(Address);
        starts.filter(|&start| self.state(start) == RegionState::InUse).map(Region::containing)
    }

    pub fn label(&self, region: Region, generation: u8, state: RegionState) {
        self.generations.at(region.start()).store(generation, Relaxed);
        self.states.at(region.start()).store(state as u8, Relaxed);
    }

    /// Makes a region ready to receive survivors, by forgetting what it held before.
    pub fn prepare_for_survivors(&self, region: Region, generation: u8) {
        self.label(region, generation, RegionState::InUse);
        self.cards.clear(region);
        self.starts.clear(region);
    }

    /// Makes a new large object known to those who look for objects by address.
    pub fn add_large(&self, object: ObjectRef) {
        assert!(object.address().is_aligned(PAGE_SIZE));
        let pages = pages_of(object.address(), object.size());
        for generation in self.generations.over(pages.clone()) {
            generation.store(OLDEST, Relaxed);
        }
        for (entry, distance) in self.large_pages.over(pages).iter().zip(1..) {
            entry.store(distance, Release);
        }
    }

    pub fn remove_large(&self, pages: Range<Address>) {
        self.large_pages.clear(pages);
    }

    /// The large object whose pages include `address`.
    #[inline]
    pub fn large_object_at(&self, address: Address) -> Option<ObjectRef> {
        let distance = self.large_pages.get(address)?.load(Acquire).checked_sub(1)?;
        // SAFETY: the entry was written by `add_large`, and is removed before the object is freed.
        Some(unsafe { ObjectRef::at(address.align_down(PAGE_SIZE) - distance as usize * PAGE_SIZE) })
    }

    /// Visits the objects and fillers that overlap `range`, which lies within one page. Returns the address
    /// of the last, as a `hint` that saves the next call from walking the same way again.
    ///
    /// # Safety
    /// The range is in gen1, gen2 or the large heap. The hint is null, or nothing has been moved into its
    /// region since it was returned.
    #[inline(always)]
    pub unsafe fn for_each_object_in(
        &self,
        range: Range<Address>,
        hint: Address,
        mut visit: impl FnMut(ObjectRef),
    ) -> Address {
        if self.is_large(range.start) {
            self.large_object_at(range.start).into_iter().for_each(visit);
            return Address::NULL;
        }
        // SAFETY: a region of gen1 or gen2 can be walked.
        unsafe {
            let mut last = self.starts.object_covering(range.start, hint);
            walk(last..range.end, |object, _| {
                last = object.address();
                visit(object);
            });
            last
        }
    }

    /// [`HeapMap::for_each_object_in`] for the slots in `range`. It leaves out objects that are known to be dead.
    ///
    /// # Safety
    /// As for [`HeapMap::for_each_object_in`].
    #[inline(always)]
    pub unsafe fn for_each_slot_in(
        &self,
        range: Range<Address>,
        hint: Address,
        mut visit: impl FnMut(Slot),
    ) -> Address {
        let is_unswept = self.state(range.start) == RegionState::Unswept;
        // SAFETY: by this function's contract.
        unsafe {
            self.for_each_object_in(
                range.clone(),
                hint,
                #[inline(always)]
                |object| {
                    if !is_unswept || self.marks.is_marked(object.address()) {
                        object.for_each_slot_in(range.clone(), &mut visit);
                    }
                },
            )
        }
    }

    /// Under `--gc-verify`, spoils memory that has been freed.
    ///
    /// # Safety
    /// No live object is in `range`, which is part of the heap.
    pub unsafe fn poison(&self, range: Range<Address>) {
        if self.is_poisoning {
            // SAFETY: the range is free, by this function's contract.
            unsafe { range.start.poison(range.end - range.start) }
        }
    }

    /// Returns pages to the system. They will read as zero.
    ///
    /// # Safety
    /// No live object is in `pages`.
    pub unsafe fn release(&self, pages: Range<Address>) {
        // SAFETY: the pages are free, by this function's contract.
        unsafe { self.memory.release(pages.start.0..pages.end.0) }
    }
}

/// Large objects never move, so their range is wider than the limit, to allow for gaps. Under
/// `ulimit -v` it takes what the regions and the tables leave of two thirds of the addresses.
fn large_range_size(max_heap: usize) -> usize {
    let available = platform::address_space_left()
        .map_or(usize::MAX, |left| (left / 3 * 2).saturating_sub(max_heap / 5 * 7));
    (max_heap.saturating_mul(4).min(available) / REGION_SIZE).max(1) * REGION_SIZE
}
