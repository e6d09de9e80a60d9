//! The card table: where the older generations may refer to younger ones.
//!
//! A card stands for 256 bytes of heap, and a bundle for a region's worth of cards. The write
//! barrier marks both. A young collection reads the bundles, and then only the cards of those that
//! are marked, so an old heap that nobody writes to costs it next to nothing.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::region::{REGION_SIZE, Region};
use super::table::{Fixed, Table};
use crate::object::Address;

pub const CARD_SIZE: usize = 256;

const CLEAN: u8 = 0;
/// It may lead to gen0 or gen1. This is what the barrier writes.
const TO_GEN0: u8 = 1;
/// A collection has found that it leads to nothing younger than gen1, so gen0 collections may skip it.
const TO_GEN1: u8 = 2;

pub struct CardTable {
    pub cards: Table<AtomicU8, Fixed<CARD_SIZE>>,
    pub bundles: Table<AtomicU8, Fixed<REGION_SIZE>>,
}

/// The marks that a collection of `generation`, 0 or 1, must follow.
#[inline]
fn marks_for(generation: u8) -> u8 {
    if generation == 0 { TO_GEN0 } else { TO_GEN0 | TO_GEN1 }
}

/// All of these are for a stopped world.
impl CardTable {
    pub fn new(heap: &Range<Address>) -> io::Result<CardTable> {
        Ok(CardTable { cards: Table::new(heap, Fixed)?, bundles: Table::new(heap, Fixed)? })
    }

    pub fn commit(&self, range: &Range<Address>) -> io::Result<()> {
        self.cards.commit(range)?;
        self.bundles.commit(range)
    }

    /// Notes that `slot` refers to an object of the younger generation `target`.
    #[inline]
    pub fn remember(&self, slot: Address, target: u8) {
        for entry in [self.cards.at(slot), self.bundles.at(slot)] {
            // Several threads may be at this, and none may weaken another's mark.
            match entry.load(Relaxed) {
                TO_GEN0 => {}
                _ if target == 0 => entry.store(TO_GEN0, Relaxed),
                CLEAN => _ = entry.compare_exchange(CLEAN, TO_GEN1, Relaxed, Relaxed),
                _ => {}
            }
        }
    }

    /// Whether a collection of generation `target` would look at `slot`.
    pub fn is_remembered(&self, slot: Address, target: u8) -> bool {
        [self.cards.at(slot), self.bundles.at(slot)]
            .iter()
            .all(|entry| entry.load(Relaxed) & marks_for(target) != 0)
    }

    /// Visits each region of `extent` that may have cards for a collection of `generation`.
    #[inline]
    pub fn for_each_marked_bundle(
        &self,
        extent: Range<Address>,
        generation: u8,
        mut visit: impl FnMut(Region),
    ) {
        self.bundles.for_each_with(marks_for(generation), extent.clone(), |start| {
            if start >= extent.start.align_down(REGION_SIZE) && start < extent.end {
                visit(Region::containing(start));
            }
        });
    }

    /// Cleans the cards of `region` that a collection of `generation` must follow, and adds them to
    /// `taken`. The collection then remembers again whatever still leads to something younger.
    #[inline]
    pub fn take(&self, region: Region, generation: u8, taken: &mut Vec<Address>) {
        self.bundles.at(region.start()).store(if generation == 0 { TO_GEN1 } else { CLEAN }, Relaxed);
        self.cards.for_each_with(marks_for(generation), region.range(), |card| {
            self.cards.at(card).store(CLEAN, Relaxed);
            taken.push(card);
        });
    }

    pub fn clear(&self, region: Region) {
        self.cards.clear_region(region);
        self.bundles.clear(region.range());
    }
}
