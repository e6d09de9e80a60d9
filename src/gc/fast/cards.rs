//! Finding the slots of older objects that lead into what a young collection has condemned.
//!
//! The regions that have marked cards are dealt out among the crew. Cards lie all over the heap, so each is a
//! cache miss or two. They are scanned in runs, with prefetching, so that the misses overlap.

use std::ops::Range;

use parking_lot::Mutex;

use super::time_box::TimeBox;
use super::trace::{Scope, Trace};
use crate::gc::generational::cards::CARD_SIZE;
use crate::gc::generational::map::{HeapMap, OLDEST};
use crate::gc::generational::region::Region;
use crate::object::{Address, ObjectRef, Slot};
use crate::platform::prefetch;

/// A run has at least this many cards, unless it is a worker's last.
const RUN: usize = 128;
/// How many cards ahead of the scan the prefetching runs.
const LOOKAHEAD: usize = 6;
const CACHE_LINE: usize = 64;
/// The units of work that a card counts as. Each slot that is found on it counts as one more.
const WORK_PER_CARD: usize = 4;
/// The regions are dealt in about this many shares, of at most so many each.
const SHARES: usize = 8;
const LARGEST_SHARE: usize = 64;

/// The ranks up to this one are condemned: gen0, then gen1, then a batch of gen2.
#[derive(Clone, Copy)]
pub struct Condemned {
    pub up_to: u8,
}

impl Scope for Condemned {
    const NOTES_STARTS: bool = false;

    #[inline(always)]
    fn includes(self, map: &HeapMap, address: Address) -> bool {
        map.rank(address).is_some_and(|rank| rank <= self.up_to)
    }
}

impl Condemned {
    /// The oldest generation that has something condemned.
    pub fn oldest(self) -> u8 {
        self.up_to.min(OLDEST)
    }
}

/// What was on the cards.
#[derive(Default)]
pub struct Found {
    pub cards: usize,
    /// The slots whose targets are condemned.
    pub incoming: Vec<Slot>,
    /// The slots whose targets are in a batch of gen2 that a later pause will condemn.
    pub into_batches: Vec<Slot>,
    /// Whether time was up. Some cards may then still be marked, and `incoming` is not complete.
    pub is_unfinished: bool,
}

/// The regions that are not condemned, and may have cards that lead to one that is.
pub fn dirty_regions(map: &HeapMap, extents: [Range<Address>; 2], condemned: Condemned) -> Vec<Region> {
    let mut dirty = Vec::new();
    for extent in extents {
        map.cards.for_each_marked_bundle(extent, condemned.oldest(), |region| {
            if !condemned.includes(map, region.start()) {
                dirty.push(region);
            }
        });
    }
    dirty
}

/// Cleans the cards of `dirty`, and adds their condemned targets to `trace`. It marks again those that lead to a
/// younger generation that is not condemned.
///
/// # Safety
/// The world is stopped, and the regions are from [`dirty_regions`].
pub unsafe fn scan(
    map: &HeapMap,
    dirty: &[Region],
    condemned: Condemned,
    trace: &Trace,
    time: &TimeBox,
) -> Found {
    let all = Mutex::new(Found::default());
    time.deal(dirty, (dirty.len() / SHARES).clamp(1, LARGEST_SHARE), |share| {
        let mut scan = Scan { map, condemned, found: Found::default(), grey: Vec::new() };
        let mut regions = share.iter().peekable();
        let mut run = Vec::new();
        while regions.peek().is_some() && !time.is_up() {
            while run.len() < RUN
                && let Some(&region) = regions.next()
            {
                map.cards.take(region, condemned.oldest(), &mut run);
            }
            let found_before = scan.grey.len();
            // SAFETY: by this function's contract.
            unsafe { scan.scan_run(&run) };
            time.spend(run.len() * WORK_PER_CARD + scan.grey.len() - found_before);
            run.clear();
        }
        let mut all = all.lock();
        // With no time left to mark from them, gathering the slots would only lengthen the pause.
        if regions.peek().is_some() || time.is_up() {
            all.is_unfinished = true;
        } else {
            trace.add(&scan.grey);
            all.incoming.append(&mut scan.found.incoming);
        }
        all.cards += scan.found.cards;
        all.into_batches.append(&mut scan.found.into_batches);
    });
    all.into_inner()
}

/// One worker's part.
struct Scan<'a> {
    map: &'a HeapMap,
    condemned: Condemned,
    found: Found,
    grey: Vec<ObjectRef>,
}

impl Scan<'_> {
    /// # Safety
    /// The world is stopped, and the cards are in regions of gen1 or gen2.
    unsafe fn scan_run(&mut self, cards: &[Address]) {
        let map = self.map;
        self.found.cards += cards.len();
        cards.iter().for_each(|&card| map.starts.prefetch(card));
        cards.iter().take(LOOKAHEAD).for_each(|&card| prefetch_card(card));
        for (index, &card) in cards.iter().enumerate() {
            if let Some(&ahead) = cards.get(index + LOOKAHEAD) {
                prefetch_card(ahead);
            }
            let holder = map.rank(card).unwrap_or(0);
            // SAFETY: by this function's contract.
            unsafe {
                map.for_each_slot_in(
                    card..card + CARD_SIZE,
                    Address::NULL,
                    #[inline(always)]
                    |slot| self.sort(slot, holder),
                );
            }
        }
    }

    #[inline(always)]
    fn sort(&mut self, slot: Slot, holder: u8) {
        let Some(target) = slot.load() else { return };
        let Some(rank) = self.map.rank(target.address()).filter(|&rank| rank < holder) else { return };
        if rank <= self.condemned.up_to {
            self.found.incoming.push(slot);
            self.grey.push(target);
        } else if rank < OLDEST {
            self.map.cards.remember(slot.address(), rank);
        } else {
            self.found.into_batches.push(slot);
        }
    }
}

/// The object that reaches into a card most often starts in the line before it.
#[inline(always)]
fn prefetch_card(card: Address) {
    (card.0 - CACHE_LINE..card.0 + CARD_SIZE).step_by(CACHE_LINE).for_each(prefetch);
}

/// Marks the card of `slot` if that leads to a lower rank than its own. A root has no card.
#[inline(always)]
pub fn remember(map: &HeapMap, slot: Slot) {
    if let (Some(holder), Some(target)) = (map.rank(slot.address()), map.rank(slot.load_address()))
        && target < holder
    {
        // The very next scan should come to one that leads to a batch, so it counts as leading to gen0.
        map.cards.remember(slot.address(), if target < OLDEST { target } else { 0 });
    }
}
