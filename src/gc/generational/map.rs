//! The heap's address range, and the side tables that describe it.
//!
//! ```text
//! | region | region | region | ... unused ... | large objects, in whole pages ... unused ... |
//! '------------------ small -----------------'-------------------- large -------------------'
//! ```

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32};

use super::cards::CardTable;
use super::design::Design;
use super::mark_bits::MarkBits;
use super::overwritten::Overwritten;
use super::region::{REGION_SIZE, Region};
use super::starts::Starts;
use super::table::{Fixed, Table};
use super::walk::walk;
use super::watch::WriteWatch;
use crate::object::{Address, ObjectRef, Slot};
use crate::platform::{self, HUGE_PAGE_SIZE, PAGE_SIZE, Reservation};

/// The number of the oldest generation, to which large objects belong too.
pub const OLDEST: u8 = 2;

/// Each region has a *rank*, and the barrier marks a card for a reference to a lower rank. Gen0 and gen1 have
/// their numbers, and gen2 has this. The ranks between are for parts of gen2 that are to be collected alone.
pub const OLD_RANK: u8 = u8::MAX;

/// The pages that an object of `size` bytes has in the large heap.
pub fn pages_of(start: Address, size: usize) -> Range<Address> {
    start..(start + size).align_up(PAGE_SIZE)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RegionState {
    Free,
    InUse,
    /// In use, and in the snapshot that a background mark is tracing.
    InSnapshot,
    /// A background mark has ended and its sweep has yet to come here. The unmarked objects are
    /// dead, and may refer to memory that has been used again.
    Unswept,
}

pub struct HeapMap {
    memory: Reservation,
    pub small: Range<Address>,
    pub large: Range<Address>,
    /// What the write barrier compares.
    pub ranks: Table<AtomicU8, Fixed<REGION_SIZE>>,
    states: Table<AtomicU8, Fixed<REGION_SIZE>>,
    /// For each page of a large object, 1 + its distance in pages from the first. Otherwise 0.
    large_pages: Table<AtomicU32, Fixed<PAGE_SIZE>>,
    pub cards: CardTable,
    pub starts: Starts,
    pub marks: MarkBits,
    /// The barrier reads this. It changes only in a pause. The box keeps the map free of anything that can
    /// change, so that loops may hold its fields in registers.
    is_marking: Box<AtomicBool>,
    /// Meanwhile the barrier writes to one of these two, as the [`Design`] says.
    pub watch: WriteWatch,
    pub overwritten: Overwritten,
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
            ranks: Table::new(&all, Fixed)?,
            states: Table::new(&all, Fixed)?,
            large_pages: Table::new(&large, Fixed)?,
            cards: CardTable::new(&all)?,
            starts: Starts::new(&small, design.start_index)?,
            marks: MarkBits::new(&all)?,
            is_marking: Box::default(),
            watch: WriteWatch::new(&all)?,
            overwritten: Overwritten::default(),
            memory,
            small,
            large,
            is_poisoning,
        })
    }

    /// Makes a stretch of either part usable, with its share of every table.
    pub fn commit(&self, range: &Range<Address>) -> io::Result<()> {
        self.ranks.commit(range)?;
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
    pub fn rank(&self, address: Address) -> Option<u8> {
        self.ranks.get(address).map(|rank| rank.load(Relaxed))
    }

    /// `None` for null and for a frozen object.
    #[inline(always)]
    pub fn generation(&self, address: Address) -> Option<u8> {
        self.rank(address).map(|rank| rank.min(OLDEST))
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
            2 => RegionState::InSnapshot,
            _ => RegionState::Unswept,
        }
    }

    /// Whether a background mark is under way.
    #[inline]
    pub fn is_marking(&self) -> bool {
        self.is_marking.load(Relaxed)
    }

    /// Tells the barrier. The world must be stopped.
    pub fn set_marking(&self, is_marking: bool) {
        self.is_marking.store(is_marking, Relaxed);
    }

    /// Where the barrier finds [`HeapMap::is_marking`].
    pub fn marking_flag(&self) -> Address {
        Address::of(&*self.is_marking)
    }

    /// Whether a mark from a snapshot has to mark what is at `address`, which may be anywhere, to keep it.
    /// That holds for every large object, but one that is made meanwhile is born marked.
    #[inline(always)]
    pub fn is_in_snapshot(&self, address: Address) -> bool {
        let state = self.states.get(address).map(|state| state.load(Relaxed));
        state.is_some_and(|state| state == RegionState::InSnapshot as u8 || self.is_large(address))
    }

    /// This looks at the whole address range, so it is for rare events.
    pub fn regions_in_use(&self) -> impl Iterator<Item = Region> {
        let starts = (self.small.start.0..self.small.end.0).step_by(REGION_SIZE).map(Address);
        starts.filter(|&start| self.state(start) == RegionState::InUse).map(Region::containing)
    }

    pub fn label(&self, region: Region, generation: u8, state: RegionState) {
        self.set_rank(region, if generation == OLDEST { OLD_RANK } else { generation });
        self.states.at(region.start()).store(state as u8, Relaxed);
    }

    pub fn set_rank(&self, region: Region, rank: u8) {
        self.ranks.at(region.start()).store(rank, Relaxed);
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
        for rank in self.ranks.over(pages.clone()) {
            rank.store(OLD_RANK, Relaxed);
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
                        object.for_each_slot_in(
                            range.clone(),
                            #[inline(always)]
                            #[expect(
                                clippy::redundant_closure,
                                reason = "a call through `&mut` is not always inlined"
                            )]
                            |slot| visit(slot),
                        );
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
