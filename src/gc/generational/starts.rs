//! Where objects start, so that a card can be scanned without walking its region from the top.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use super::cards::CARD_SIZE;
use super::design::StartIndex;
use super::region::{REGION_SIZE, Region};
use super::table::{Chosen, Table};
use super::walk::walk;
use crate::object::{Address, ObjectRef};

const BRICK_SIZE: usize = 4096;

pub struct Starts {
    index: StartIndex,
    /// For each unit of a region in use: 1 + the offset of an object that starts in it, or 0. Any such
    /// object will do, and the last makes for the shortest walks.
    offsets: Table<AtomicU16, Chosen>,
}

impl Starts {
    pub fn new(regions: &Range<Address>, index: StartIndex) -> io::Result<Starts> {
        let unit = match index {
            StartIndex::Bricks => BRICK_SIZE,
            StartIndex::Cards => CARD_SIZE,
        };
        Ok(Starts { index, offsets: Table::new(regions, Chosen(unit))? })
    }

    pub fn commit(&self, range: &Range<Address>) -> io::Result<()> {
        self.offsets.commit(range)
    }

    /// # Safety
    /// An object or a filler starts at `object`, or will before the region is next searched.
    #[inline(always)]
    pub unsafe fn note(&self, object: Address) {
        let offset = object - object.align_down(self.offsets.unit());
        self.offsets.at(object).store(offset as u16 + 1, Relaxed);
    }

    /// Notes survivors that have just been moved to `run`.
    ///
    /// # Safety
    /// Objects fill `run` with no gap.
    #[inline]
    pub unsafe fn note_run(&self, run: Range<Address>) {
        // SAFETY: by this function's contract the run can be walked, and an object starts it.
        unsafe {
            match self.index {
                StartIndex::Bricks => self.note(run.start),
                StartIndex::Cards => walk(run, |object, _| self.note(object.address())),
            }
        }
    }

    /// Forgets the objects of `gap`.
    ///
    /// # Safety
    /// A filler starts the gap, and an object or the region's end follows it.
    pub unsafe fn note_gap(&self, gap: Range<Address>) {
        self.forget(gap.clone());
        // SAFETY: something starts at each of these, by this function's contract.
        unsafe {
            self.note(gap.start);
            if !gap.end.is_aligned(REGION_SIZE) {
                self.note(gap.end);
            }
        }
    }

    /// Forgets the objects of every unit that `range` touches.
    #[inline]
    pub fn forget(&self, range: Range<Address>) {
        self.offsets.clear(range);
    }

    pub fn clear(&self, region: Region) {
        self.offsets.clear_region(region);
    }

    /// The start of the object or filler that covers `address`. `hint` is one that a search has found
    /// before, or null.
    ///
    /// # Safety
    /// The region of `address` can be walked, and has not changed since `hint` was found.
    #[inline(always)]
    pub unsafe fn object_covering(&self, address: Address, hint: Address) -> Address {
        let mut object = self.at_or_before(address);
        if object < hint && hint <= address {
            object = hint;
        }
        loop {
            // SAFETY: this is a noted start, the hint, or the end of the object before.
            let next = object + unsafe { ObjectRef::at(object) }.size();
            if next > address {
                return object;
            }
            if next.align_down(self.offsets.unit()) > object {
                // This is the last object of its unit. Noting it spares the next search this walk.
                // SAFETY: it has just been walked over.
                unsafe { self.note(object) };
            }
            object = next;
        }
    }

    /// The nearest start that is known, in the region of `address`.
    #[inline(always)]
    fn at_or_before(&self, address: Address) -> Address {
        let mut unit = address.align_down(self.offsets.unit());
        loop {
            if let Some(offset) = self.offsets.at(unit).load(Relaxed).checked_sub(1)
                && unit + offset as usize <= address
            {
                return unit + offset as usize;
            }
            if unit.is_aligned(REGION_SIZE) {
                return unit;
            }
            unit = unit - self.offsets.unit();
        }
    }

    /// Starts loading what a search for the first object of `card` will read.
    #[inline(always)]
    pub fn prefetch(&self, card: Address) {
        if let Some(entry) = self.offsets.get(card - CARD_SIZE) {
            crate::platform::prefetch(Address::of(entry).0);
        }
    }
}
