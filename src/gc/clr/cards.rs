//! Scanning the marked cards, which stand for all the generations that are not condemned.
//!
//! A card says only that something in it refers to a younger generation, not to which. So a gen0
//! collection also scans the cards that lead from gen2 to gen1, to no purpose, and keeps count of that.

use std::ops::Range;

use crate::gc::generational::cards::CARD_SIZE;
use crate::gc::generational::map::HeapMap;
use crate::object::{Address, Slot};

/// With fewer references than this, the cards cost too little to worry about.
const FEW_REFERENCES: usize = 400;
const LEAST_USEFUL_PERCENT: usize = 30;

/// What a scan of the cards found.
#[derive(Clone, Copy, Default)]
pub struct CardUse {
    pub cards: usize,
    /// References to a younger generation than their own.
    younger: usize,
    /// Those of them that led to a condemned generation.
    useful: usize,
}

impl CardUse {
    /// Whether gen1 should be collected and promoted, just to be rid of the cards that lead to it.
    pub fn is_mostly_wasted(self) -> bool {
        self.younger > FEW_REFERENCES && self.useful * 100 / self.younger < LEAST_USEFUL_PERCENT
    }
}

/// Gives `visit` each slot on a marked card of the generations older than `oldest`, and the slot's
/// generation. A card stays marked only if one of its slots then refers to a younger generation.
///
/// # Safety
/// The world is stopped, and `visit` moves no object.
#[inline(always)]
pub unsafe fn scan_cards(
    map: &HeapMap,
    extents: [Range<Address>; 2],
    oldest: u8,
    mut visit: impl FnMut(Slot, u8),
) -> CardUse {
    let mut found = CardUse::default();
    let mut cards = Vec::new();
    for extent in extents {
        map.cards.for_each_marked_bundle(extent, 1, |region| {
            let Some(holder) = map.generation(region.start()).filter(|&holder| holder > oldest) else {
                return;
            };
            map.cards.take(region, 1, &mut cards);
            found.cards += cards.len();
            let mut last_object = Address::NULL;
            for card in cards.drain(..) {
                let visit_and_count = |slot: Slot| {
                    visit(slot, holder);
                    if let Some(target) =
                        map.generation(slot.load_address()).filter(|&target| target < holder)
                    {
                        map.cards.remember(card, 0);
                        found.younger += 1;
                        found.useful += usize::from(target <= oldest);
                    }
                };
                // SAFETY: the card is in an older generation, and nothing has moved since the last one.
                last_object =
                    unsafe { map.for_each_slot_in(card..card + CARD_SIZE, last_object, visit_and_count) };
            }
        });
    }
    found
}
