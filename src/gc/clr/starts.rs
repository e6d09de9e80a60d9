//! Where objects start, so that a card can be scanned without walking its region from the top.
//! CoreCLR's brick table does the same job.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::cards::{CARD_SHIFT, CARD_SIZE};
use super::regions::{REGION_SIZE, Region};
use super::table::Table;
use crate::object::Address;

/// For each card of gen1 and gen2: 1 + the offset of an object that starts in it, or 0. Any such
/// object will do, and the last makes for the shortest walks.
pub struct Starts(Table<AtomicU8, CARD_SHIFT>);

impl Starts {
    pub fn new(regions: &Range<Address>) -> io::Result<Starts> {
        Table::new(regions).map(Starts)
    }

    #[inline(always)]
    pub fn note(&self, object: Address) {
        self.0.at(object).store((object.0 % CARD_SIZE) as u8 + 1, Relaxed);
    }

    /// Forgets the objects of `gap`, which a filler has replaced.
    pub fn note_gap(&self, gap: Range<Address>) {
        self.0.clear(gap.clone());
        self.note(gap.start);
        if !gap.end.is_aligned(REGION_SIZE) {
            self.note(gap.end);
        }
    }

    pub fn clear(&self, region: Region) {
        self.0.clear(region.range());
    }

    /// The start of an object, at or shortly before the card that starts at `card`.
    #[inline(always)]
    pub fn at_or_before(&self, mut card: Address) -> Address {
        while !card.is_aligned(REGION_SIZE) {
            card = card - CARD_SIZE;
            if let Some(offset) = self.0.at(card).load(Relaxed).checked_sub(1) {
                return card + offset as usize;
            }
        }
        card
    }

    /// Starts loading what [`Starts::at_or_before`] will read.
    #[inline(always)]
    pub fn prefetch(&self, card: Address) {
        if let Some(entry) = self.0.get(card - CARD_SIZE) {
            crate::platform::prefetch(Address::of(entry).0);
        }
    }
}
