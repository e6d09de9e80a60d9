//! Collecting gen0, or gen0 and gen1: copy out what is reachable, and free the regions whole.
//!
//! An object that has been copied has the address of the copy in place of its descriptor. The work
//! list is a stack of slots, so copying goes depth first. That puts an object next to what it refers
//! to, and reads most structures in the order in which they were built, which is what caches like.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use super::cards::CARD_SIZE;
use super::generation::Generation;
use super::map::{HeapMap, OLDEST, RegionState};
use super::mark::Marker;
use super::regions::Region;
use super::space::Space;
use super::walk::{for_each_slot_backwards, prefetch_neighbours};
use crate::object::{Address, ObjectRef, Slot};
use crate::platform::prefetch;
use crate::threads::StoppedWorld;

/// Added to the generation of each region that is being evacuated.
const CONDEMNED: u8 = 0x80;
/// Added to the address of a copy. A descriptor's address is even.
const FORWARDED: usize = 1;

/// Cards are scanned in batches of at least this many, so that their cache misses overlap.
const CARD_BATCH: usize = 128;
/// How many cards ahead of the scan the prefetching runs.
const CARD_LOOKAHEAD: usize = 6;
const CACHE_LINE: usize = 64;
const FIRST_PENDING: usize = 1024;

/// What an evacuation did.
#[derive(Clone, Copy, Default)]
pub struct Evacuated {
    /// The bytes that gen0 and gen1 held, if they were condemned.
    pub before: [usize; 2],
    pub survived: [usize; 2],
    pub cards: usize,
}

pub struct Evacuation<'a> {
    map: &'a HeapMap,
    space: &'a mut Space,
    generations: &'a mut [Generation; 3],
    /// Set during a background mark, which must keep whatever enters gen2.
    marker: Option<&'a mut Marker>,
    /// The oldest generation that is condemned.
    oldest: u8,
    condemned: Vec<Generation>,
    /// What is added to a survivor's generation: 1, or 0 if it is not promoted.
    promotion: u8,
    /// Where the survivors of gen0 and of gen1 go next.
    open: [Range<Address>; 2],
    /// Slots whose targets are condemned.
    pending: Vec<Slot>,
    result: Evacuated,
}

impl<'a> Evacuation<'a> {
    /// Condemns the generations up to `oldest`. The world is stopped, gen0 has taken over the
    /// nursery, and there is room to copy them all.
    pub fn begin(
        map: &'a HeapMap,
        space: &'a mut Space,
        generations: &'a mut [Generation; 3],
        marker: Option<&'a mut Marker>,
        oldest: u8,
        promotes: bool,
    ) -> Evacuation<'a> {
        let condemned: Vec<_> = generations[..=oldest as usize].iter_mut().map(mem::take).collect();
        let (mut result, mut open) = (Evacuated::default(), <[Range<Address>; 2]>::default());
        for (number, generation) in condemned.iter().enumerate() {
            for region in &generation.regions {
                map.generations.at(region.start()).store(number as u8 | CONDEMNED, Relaxed);
            }
            result.before[number] = generation.bytes;
            open[number] = generations[number + usize::from(promotes)].open.clone();
        }
        let (promotion, pending) = (promotes.into(), Vec::with_capacity(FIRST_PENDING));
        Evacuation { map, space, generations, marker, oldest, condemned, promotion, open, pending, result }
    }

    /// Copies all that the stacks, statics and handles reach.
    pub fn copy_from_roots(&mut self, stopped: &StoppedWorld) {
        stopped.for_each_root(|slot, _| push_if_condemned(self.map, &mut self.pending, slot));
        self.drain();
    }

    /// Copies all that the older generations reach.
    pub fn copy_from_cards(&mut self) {
        let (map, oldest) = (self.map, self.oldest);
        let mut cards = Vec::new();
        for extent in self.space.extents() {
            map.cards.for_each_marked_bundle(extent, oldest, |region| {
                if self.is_older(region) {
                    map.cards.take(region, oldest, &mut cards);
                }
                if cards.len() >= CARD_BATCH {
                    self.follow_cards(&mut cards);
                }
            });
        }
        self.follow_cards(&mut cards);
    }

    /// Updates the weak references, and frees the condemned regions.
    pub fn finish(mut self, stopped: &StoppedWorld) -> Evacuated {
        stopped.update_weak_references(|object| match self.map.generation(object.address()) {
            Some(generation) if generation & CONDEMNED != 0 => copy_of(object),
            _ => Some(object),
        });
        self.seal();
        for (number, generation) in self.condemned.iter().enumerate() {
            self.generations[number + self.promotion as usize].bytes += self.result.survived[number];
            for &region in &generation.regions {
                let is_open = generation.open.end == region.end();
                let used_to = if is_open { generation.open.start } else { region.end() };
                // SAFETY: all that was reachable has been copied out, and every reference updated.
                unsafe { self.space.regions.free(region, used_to) };
            }
        }
        self.result
    }

    fn is_older(&self, region: Region) -> bool {
        let generation = self.map.generations.at(region.start()).load(Relaxed);
        generation != 0 && generation & CONDEMNED == 0
    }

    /// Scans and empties `cards`. The slots are all found before any is followed, because the
    /// copies may go into the very regions that are being walked.
    fn follow_cards(&mut self, cards: &mut Vec<Address>) {
        self.seal();
        scan_cards(self.map, cards, &mut self.pending);
        self.pending.reverse();
        self.result.cards += cards.len();
        cards.clear();
        self.drain();
    }

    /// Points each pending slot at the copy of its target. Making a copy adds its slots.
    fn drain(&mut self) {
        let (map, mut pending) = (self.map, mem::take(&mut self.pending));
        while let Some(slot) = pending.pop() {
            let Some(target) = slot.load() else { continue };
            let from = map.generations.at(target.address()).load(Relaxed) & 1;
            let copy = copy_of(target).unwrap_or_else(
                #[inline(always)]
                || self.copy(map, target, from, &mut pending),
            );
            slot.store(Some(copy));
            // A root is in no generation, and has no card.
            let to = from + self.promotion;
            if map.generation(slot.address()).is_some_and(|holder| to < holder) {
                map.cards.remember(slot.address(), to);
            }
        }
        self.pending = pending;
    }

    /// Copies an object of generation `from`.
    #[inline(always)]
    fn copy(&mut self, map: &HeapMap, object: ObjectRef, from: u8, pending: &mut Vec<Slot>) -> ObjectRef {
        let (old, size, index) = (object.address(), object.size(), from as usize);
        prefetch_neighbours(old);
        if self.open[index].start + size > self.open[index].end {
            self.open_hole(from, size);
        }
        let new = self.open[index].start;
        self.open[index].start = new + size;
        self.result.survived[index] += size;
        map.starts.note(new);
        // SAFETY: the hole is free memory with room for the object, whose old place is then free.
        let copy = unsafe {
            copy_object(old, new, size);
            old.store_word(new.0 + FORWARDED);
            ObjectRef::at(new)
        };
        if let Some(marker) = &mut self.marker
            && from + self.promotion == OLDEST
        {
            marker.keep(map, new);
        }
        for_each_slot_backwards(
            copy,
            #[inline(always)]
            |slot| push_if_condemned(map, pending, slot),
        );
        copy
    }

    #[cold]
    #[inline(never)]
    fn open_hole(&mut self, from: u8, size: usize) {
        self.seal();
        let number = from + self.promotion;
        let generation = &mut self.generations[number as usize];
        generation.open_hole(number, size, self.space, self.map);
        self.open[from as usize] = generation.open.clone();
    }

    /// Makes the regions that are being filled fit to walk.
    fn seal(&mut self) {
        for from in 0..=self.oldest as usize {
            // SAFETY: nothing has been copied to the rest of the hole yet.
            unsafe { self.generations[from + self.promotion as usize].seal(self.open[from].clone()) };
        }
    }
}

#[inline(always)]
fn push_if_condemned(map: &HeapMap, pending: &mut Vec<Slot>, slot: Slot) {
    let target = slot.load_address();
    if map.generation(target).is_some_and(|generation| generation & CONDEMNED != 0) {
        prefetch(target.0);
        pending.push(slot);
    }
}

/// Where a condemned object has been copied to, if it has.
#[inline(always)]
fn copy_of(object: ObjectRef) -> Option<ObjectRef> {
    // SAFETY: the first word of an object, or of its old place, where `copy` put the copy's address.
    unsafe {
        let header = object.address().load_word();
        (header & FORWARDED != 0).then(|| ObjectRef::at(Address(header - FORWARDED)))
    }
}

/// Most objects are so small that a call to `memcpy` would cost more than the copying. Two moves of
/// a fixed size, which may overlap, cover them.
///
/// # Safety
/// `from` is an object of `size` bytes, and `to` is that much free memory.
#[inline(always)]
unsafe fn copy_object(from: Address, to: Address, size: usize) {
    // SAFETY: each call below stays within the `size` bytes, since no object has fewer than 16.
    let copy = |offset: usize, bytes: usize| unsafe {
        ptr::copy_nonoverlapping((from + offset).as_ptr::<u8>(), (to + offset).as_ptr(), bytes)
    };
    if size <= 32 {
        copy(0, 16);
        copy(size - 16, 16);
    } else if size <= 64 {
        copy(0, 32);
        copy(size - 32, 32);
    } else {
        copy(0, size);
    }
}

/// Adds to `pending` each slot on `cards` whose target is condemned, and marks again the cards that
/// lead to a younger generation that is not.
fn scan_cards(map: &HeapMap, cards: &[Address], pending: &mut Vec<Slot>) {
    cards.iter().for_each(|&card| map.starts.prefetch(card));
    for (index, &card) in cards.iter().enumerate() {
        if let Some(&ahead) = cards.get(index + CARD_LOOKAHEAD) {
            // The object that reaches into a card most often starts in the line before it.
            (ahead.0 - CACHE_LINE..ahead.0 + CARD_SIZE).step_by(CACHE_LINE).for_each(prefetch);
        }
        let holder = map.generations.at(card).load(Relaxed);
        let is_unswept = map.state(card) == RegionState::Unswept;
        map.for_each_object_in(card..card + CARD_SIZE, |object| {
            if is_unswept && !map.marks.is_marked(object.address()) {
                return;
            }
            object.for_each_slot_in(
                card..card + CARD_SIZE,
                #[inline(always)]
                |slot| match map.generation(slot.load_address()) {
                    Some(target) if target < holder => map.cards.remember(card, target),
                    _ => push_if_condemned(map, pending, slot),
                },
            );
        });
    }
}
