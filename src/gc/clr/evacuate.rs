//! Collecting gen0, or gen0 and gen1: copy out what is reachable, and free the regions whole.
//!
//! An object that has been copied leaves a corpse, which is put to two uses:
//!
//! ```text
//! | address of the copy + 1 | the next corpse whose copy is still to be scanned | ...
//! ```
//!
//! So the work list needs no memory of its own, however long a list or wide a tree is copied.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use super::cards::CARD_SIZE;
use super::generation::Generation;
use super::map::{HeapMap, OLDEST, RegionState};
use super::mark::Marker;
use super::regions::Region;
use super::space::Space;
use crate::object::layout::WORD;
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
    /// The first corpse of the work list.
    unscanned: Address,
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
        let (promotion, unscanned) = (promotes.into(), Address::NULL);
        Evacuation { map, space, generations, marker, oldest, condemned, promotion, open, unscanned, result }
    }

    /// Copies all that the stacks, statics and handles reach.
    pub fn copy_from_roots(&mut self, stopped: &StoppedWorld) {
        stopped.for_each_root(|slot, _| _ = self.forward(slot));
        self.scan_copies();
    }

    /// Copies all that the older generations reach.
    pub fn copy_from_cards(&mut self) {
        let (map, oldest) = (self.map, self.oldest);
        let (mut cards, mut slots) = (Vec::new(), Vec::new());
        for extent in self.space.extents() {
            map.cards.for_each_marked_bundle(extent, oldest, |region| {
                if self.is_older(region) {
                    map.cards.take(region, oldest, &mut cards);
                }
                if cards.len() >= CARD_BATCH {
                    self.follow_cards(&mut cards, &mut slots);
                }
            });
        }
        self.follow_cards(&mut cards, &mut slots);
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
    fn follow_cards(&mut self, cards: &mut Vec<Address>, slots: &mut Vec<Slot>) {
        self.seal();
        find_young_slots(self.map, cards, slots);
        self.result.cards += cards.len();
        cards.clear();
        for slot in slots.drain(..) {
            self.update(slot, self.map.generations.at(slot.address()).load(Relaxed));
        }
        self.scan_copies();
    }

    /// Scans the copies on the work list, which copies more, until the list is empty.
    fn scan_copies(&mut self) {
        while !self.unscanned.is_null() {
            let corpse = self.unscanned;
            // SAFETY: `copy` wrote both words of every corpse on the list.
            let copy = unsafe {
                self.unscanned = Address((corpse + WORD).load_word());
                ObjectRef::at(Address(corpse.load_word() - FORWARDED))
            };
            let generation = self.map.generations.at(copy.address()).load(Relaxed);
            copy.for_each_slot(
                #[inline(always)]
                |slot| self.update(slot, generation),
            );
        }
    }

    /// Forwards a slot of an object of generation `holder`, and keeps its card right.
    #[inline(always)]
    fn update(&mut self, slot: Slot, holder: u8) {
        let target = self.forward(slot);
        if target < holder {
            self.map.cards.remember(slot.address(), target);
        }
    }

    /// If the slot's target is condemned, points it at the copy. Gives the target's new generation.
    #[inline(always)]
    fn forward(&mut self, slot: Slot) -> u8 {
        let Some(target) = slot.load() else { return OLDEST };
        let generation = self.map.generation(target.address()).unwrap_or(OLDEST);
        if generation & CONDEMNED == 0 {
            return generation;
        }
        let from = generation & 1;
        slot.store(Some(match copy_of(target) {
            Some(copy) => copy,
            None => self.copy(target, from),
        }));
        from + self.promotion
    }

    /// Copies an object of generation `from`, and puts it on the work list.
    #[inline(always)]
    fn copy(&mut self, object: ObjectRef, from: u8) -> ObjectRef {
        let (corpse, size, index) = (object.address(), object.size(), from as usize);
        let has_references = object.descriptor().has_references();
        if self.open[index].start + size > self.open[index].end {
            self.open_hole(from, size);
        }
        let copy = self.open[index].start;
        self.open[index].start = copy + size;
        self.result.survived[index] += size;
        self.map.starts.note(copy);
        // SAFETY: the hole is free memory with room for the object. Once that is copied, its first
        // two words are free to overwrite.
        unsafe {
            copy_object(corpse, copy, size);
            corpse.store_word(copy.0 + FORWARDED);
            if has_references {
                (corpse + WORD).store_word(mem::replace(&mut self.unscanned, corpse).0);
            }
        }
        if from + self.promotion == OLDEST
            && let Some(marker) = &mut self.marker
        {
            marker.keep(self.map, copy);
        }
        // SAFETY: the object has just been copied there.
        unsafe { ObjectRef::at(copy) }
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

/// Where a condemned object has been copied to, if it has.
#[inline(always)]
fn copy_of(object: ObjectRef) -> Option<ObjectRef> {
    // SAFETY: the first word of an object, or of a corpse, where `copy` put the copy's address.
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

/// Adds to `slots` each slot on `cards` that refers to something outside gen2.
fn find_young_slots(map: &HeapMap, cards: &[Address], slots: &mut Vec<Slot>) {
    for &card in cards {
        map.starts.prefetch(card);
    }
    for (index, &card) in cards.iter().enumerate() {
        if let Some(&ahead) = cards.get(index + CARD_LOOKAHEAD) {
            // The object that reaches into a card most often starts in the line before it.
            (ahead.0 - CACHE_LINE..ahead.0 + CARD_SIZE).step_by(CACHE_LINE).for_each(prefetch);
        }
        let is_unswept = map.state(card) == RegionState::Unswept;
        map.for_each_object_in(card..card + CARD_SIZE, |object| {
            if is_unswept && !map.marks.is_marked(object.address()) {
                return;
            }
            object.for_each_slot_in(card..card + CARD_SIZE, |slot| {
                let target = slot.load_address();
                if map.generation(target).is_some_and(|generation| generation != OLDEST) {
                    prefetch(target.0);
                    slots.push(slot);
                }
            });
        });
    }
}
