//! Collecting gen0, or gen0 and gen1: copy out what is reachable, and free the regions whole.
//!
//! If most of a generation survives, copying gains little room and needs a lot. Then the same trace
//! marks its survivors where they are, and its regions are swept and join the next generation.
//!
//! An object that has been copied has the address of the copy in place of its descriptor. The work
//! list is a stack of slots, so copying goes depth first. That puts an object next to what it refers
//! to, and reads most structures in the order in which they were built, which is what caches like.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use super::condemned::{CONDEMNED, IN_PLACE, generation_in, push_if_condemned, scan_cards};
use crate::gc::finalization::Revive;
use crate::gc::generational::adaptive::YoungWork;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::{HeapMap, OLDEST};
use crate::gc::generational::mark::Marker;
use crate::gc::generational::policy::Fate;
use crate::gc::generational::region::{REGION_SIZE, Region};
use crate::gc::generational::space::Space;
use crate::gc::generational::sweep::sweep_region;
use crate::gc::generational::walk::{for_each_slot_backwards, prefetch_neighbours};
use crate::object::{Address, ObjectRef, Slot, fill_gap};
use crate::threads::{StoppedWorld, Traced};

/// Added to the address of a copy. A descriptor's address is even.
const FORWARDED: usize = 1;

/// Cards are scanned in batches of at least this many, so that their cache misses overlap.
const CARD_BATCH: usize = 128;
const FIRST_PENDING: usize = 1024;

/// What an evacuation did.
#[derive(Clone, Copy, Default)]
pub struct Evacuated {
    pub work: YoungWork,
    /// The free bytes in the regions that have joined gen2 as they were.
    pub gaps_into_gen2: usize,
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
        fate: Fate,
    ) -> Evacuation<'a> {
        let condemned: Vec<_> = generations[..=oldest as usize].iter_mut().map(mem::take).collect();
        let promotion = u8::from(fate.promotes);
        let mut result = Evacuated::default();
        let mut open = <[Range<Address>; 2]>::default();
        for (number, generation) in condemned.iter().enumerate() {
            for &region in &generation.regions {
                match fate.in_place[number] {
                    true => map.prepare_for_survivors(region, number as u8 | CONDEMNED | IN_PLACE),
                    false => map.generations.at(region.start()).store(number as u8 | CONDEMNED, Relaxed),
                }
            }
            result.work.survival[number].before = generation.bytes;
            open[number] = generations[number + promotion as usize].open.clone();
        }
        let pending = Vec::with_capacity(FIRST_PENDING);
        Evacuation { map, space, generations, marker, oldest, condemned, promotion, open, pending, result }
    }

    /// Keeps all that the stacks, statics and handles reach.
    pub fn trace_from_roots(&mut self, stopped: &StoppedWorld) {
        stopped.for_each_root(|slot, _| push_if_condemned(self.map, &mut self.pending, slot));
        self.drain();
    }

    /// Keeps all that the older generations reach.
    pub fn trace_from_cards(&mut self) {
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

    /// Frees or sweeps the condemned regions.
    ///
    /// # Safety
    /// The roots and the cards have been traced, and the trace ended.
    pub unsafe fn finish(mut self) -> Evacuated {
        let map = self.map;
        self.seal();
        for (from, condemned) in (0..).zip(&self.condemned) {
            let to = from + self.promotion;
            let next = &mut self.generations[to as usize];
            next.bytes += self.result.work.survival[from as usize].survived;
            let regions_before = next.regions.len();
            for used in condemned.used_regions() {
                let region = used.region;
                let is_in_place = map.generations.at(region.start()).load(Relaxed) & IN_PLACE != 0;
                // SAFETY: all that was reachable is marked or has been copied out, and every
                // reference to a copy has been updated.
                unsafe {
                    if !(is_in_place && sweep_region(map, region, to, next)) {
                        self.space.regions.free(used);
                    }
                }
                // What enters gen2 during a background mark stays marked.
                if is_in_place && (to < OLDEST || self.marker.is_none()) {
                    map.marks.clear(region.range());
                }
            }
            if to == OLDEST {
                let joined = (next.regions.len() - regions_before) * REGION_SIZE;
                self.result.gaps_into_gen2 = joined.saturating_sub(self.result.work.survival[1].survived);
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
        // SAFETY: the cards are from older regions, and sealing has made those fit to walk.
        unsafe { scan_cards(self.map, cards, &mut self.pending) };
        self.pending.reverse();
        self.result.work.cards += cards.len();
        cards.clear();
        self.drain();
    }

    /// Keeps the target of each pending slot. Keeping an object for the first time adds its slots.
    fn drain(&mut self) {
        let map = self.map;
        let mut pending = mem::take(&mut self.pending);
        while let Some(slot) = pending.pop() {
            let Some(target) = slot.load() else { continue };
            let label = map.generations.at(target.address()).load(Relaxed);
            // Only gen0 and gen1 are ever condemned.
            let from = label & 1;
            let newly_kept = if label & IN_PLACE != 0 {
                self.mark(map, target, from)
            } else if let Some(copy) = copy_of(target) {
                slot.store(Some(copy));
                None
            } else {
                let copy = self.copy(map, target, from);
                slot.store(Some(copy));
                Some(copy)
            };
            if let Some(object) = newly_kept {
                prefetch_neighbours(target.address());
                if let Some(marker) = &mut self.marker
                    && from + self.promotion == OLDEST
                {
                    marker.adopt(map, object);
                }
                for_each_slot_backwards(
                    object,
                    #[inline(always)]
                    |slot| push_if_condemned(map, &mut pending, slot),
                );
            }
            // A root has no generation and no card. A holder that stays in place is promoted.
            let holder = map.generation(slot.address()).unwrap_or(0);
            let holder = if holder & IN_PLACE != 0 { generation_in(holder) + 1 } else { holder };
            if from + self.promotion < holder {
                map.cards.remember(slot.address(), from + self.promotion);
            }
        }
        self.pending = pending;
    }

    /// Marks an object of generation `from`, and returns it unless it was marked already.
    #[inline(always)]
    fn mark(&mut self, map: &HeapMap, object: ObjectRef, from: u8) -> Option<ObjectRef> {
        if map.marks.is_marked(object.address()) {
            return None;
        }
        let size = object.size();
        map.marks.mark_whole(object.address(), size);
        // SAFETY: the object stays where it is.
        unsafe { map.starts.note(object.address()) };
        self.result.work.survival[from as usize].survived += size;
        Some(object)
    }

    /// Copies an object of generation `from`.
    #[inline(always)]
    fn copy(&mut self, map: &HeapMap, object: ObjectRef, from: u8) -> ObjectRef {
        let old = object.address();
        let size = object.size();
        let index = from as usize;
        if self.open[index].start + size > self.open[index].end {
            self.open_hole(from, size);
        }
        let new = self.open[index].start;
        self.open[index].start = new + size;
        self.result.work.survival[index].survived += size;
        // SAFETY: the hole is free memory with room for the object, whose old place is then free.
        unsafe {
            copy_object(old, new, size);
            map.starts.note(new);
            old.store_word(new.0 + FORWARDED);
            ObjectRef::at(new)
        }
    }

    /// Opens a hole with room for `size` bytes: one from the free list, or else a new region.
    #[cold]
    #[inline(never)]
    fn open_hole(&mut self, from: u8, size: usize) {
        self.seal();
        let number = from + self.promotion;
        let generation = &mut self.generations[number as usize];
        let hole = generation.take_hole(size).unwrap_or_else(|| {
            let (region, _) = self.space.take_region().expect("room was made for every survivor");
            self.map.prepare_for_survivors(region, number);
            generation.regions.push(region);
            region.range()
        });
        self.open[from as usize] = hole.clone();
        // SAFETY: sealing has put a filler in the old hole, and will put one in the new before any walk.
        unsafe { generation.replace_open(hole) };
    }

    /// Makes the regions that are being filled fit to walk, and tells their generations how full they are.
    fn seal(&mut self) {
        for from in 0..=self.oldest as usize {
            let rest = self.open[from].clone();
            // SAFETY: nothing has been copied to the rest of the hole yet.
            unsafe { fill_gap(rest.clone()) };
            self.generations[from + self.promotion as usize].open = rest;
        }
    }
}

impl Traced for Evacuation<'_> {
    fn oldest(&self) -> u8 {
        self.oldest
    }

    fn generation(&self, object: ObjectRef) -> u8 {
        generation_in(self.map.age(object))
    }

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        match self.map.generation(object.address()) {
            Some(label) if label & IN_PLACE != 0 => {
                self.map.marks.is_marked(object.address()).then_some(object)
            }
            Some(label) if label & CONDEMNED != 0 => copy_of(object),
            _ => Some(object),
        }
    }
}

impl Revive for Evacuation<'_> {
    /// A dead object is a condemned one, so each slot is fit to be pending.
    fn revive(&mut self, slots: Vec<Slot>) {
        self.pending = slots;
        self.drain();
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
