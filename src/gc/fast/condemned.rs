//! Finding the slots that lead into the generations that a young collection has condemned.

use std::sync::atomic::Ordering::Relaxed;

use crate::gc::generational::cards::CARD_SIZE;
use crate::gc::generational::map::HeapMap;
use crate::object::{Address, Slot};
use crate::platform::prefetch;

/// Added to the generation of each region that is being collected, for the length of the pause.
pub const CONDEMNED: u8 = 0x80;
/// Added too if the region's survivors stay where they are.
pub const IN_PLACE: u8 = 0x40;

/// The generation in a region's label, without those flags.
#[inline(always)]
pub fn generation_in(label: u8) -> u8 {
    label & !(CONDEMNED | IN_PLACE)
}

/// How many cards ahead of the scan the prefetching runs.
const CARD_LOOKAHEAD: usize = 6;
const CACHE_LINE: usize = 64;

#[inline(always)]
pub fn push_if_condemned(map: &HeapMap, pending: &mut Vec<Slot>, slot: Slot) {
    let target = slot.load_address();
    if map.generation(target).is_some_and(|generation| generation & CONDEMNED != 0) {
        prefetch(target.0);
        pending.push(slot);
    }
}

/// Adds to `pending` each slot on `cards` whose target is condemned, and marks again the cards that
/// lead to a younger generation that is not.
///
/// # Safety
/// The cards are in generations that are not condemned, whose regions can be walked just now.
pub unsafe fn scan_cards(map: &HeapMap, cards: &[Address], pending: &mut Vec<Slot>) {
    cards.iter().for_each(|&card| map.starts.prefetch(card));
    for (index, &card) in cards.iter().enumerate() {
        if let Some(&ahead) = cards.get(index + CARD_LOOKAHEAD) {
            // The object that reaches into a card most often starts in the line before it.
            (ahead.0 - CACHE_LINE..ahead.0 + CARD_SIZE).step_by(CACHE_LINE).for_each(prefetch);
        }
        let holder = map.generations.at(card).load(Relaxed);
        let mut youngest = holder;
        // SAFETY: by this function's contract.
        unsafe {
            map.for_each_slot_in(
                card..card + CARD_SIZE,
                Address::NULL,
                #[inline(always)]
                |slot| match map.generation(slot.load_address()) {
                    Some(target) if target & CONDEMNED == 0 => youngest = youngest.min(target),
                    _ => push_if_condemned(map, pending, slot),
                },
            );
        }
        if youngest < holder {
            map.cards.remember(card, youngest);
        }
    }
}
