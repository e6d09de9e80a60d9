//! Evacuation: copying the marked objects out of their regions, so that those can be freed whole.
//!
//! Objects are copied in the order of their addresses, which keeps together what was made together. The old
//! place of each gets a *forwarding address* instead of its descriptor. Then every reference is updated.

use std::ops::Range;
use std::ptr;

use super::cards::{self, Condemned};
use super::time_box::TimeBox;
use super::trace::Scope;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::HeapMap;
use crate::gc::generational::region::Region;
use crate::gc::generational::space::Space;
use crate::gc::generational::walk::walk;
use crate::object::{Address, ObjectRef, Slot, fill_gap};
use crate::platform::prefetch;
use crate::threads::Traced;

/// Added to the address of a copy. A descriptor's address is even.
const FORWARDED: usize = 1;
/// The crew updates slots, and copies, so many at a time.
const SHARE: usize = 1024;
/// How many slots ahead of the update the prefetching runs.
const LOOKAHEAD: usize = 16;

pub struct Evacuation<'a> {
    map: &'a HeapMap,
    condemned: Condemned,
    /// The copies that have slots.
    copies: Vec<ObjectRef>,
}

impl<'a> Evacuation<'a> {
    pub fn new(map: &'a HeapMap, condemned: Condemned) -> Evacuation<'a> {
        Evacuation { map, condemned, copies: Vec::new() }
    }

    /// Copies the marked objects of `regions` into `generation`, whose number is given.
    ///
    /// # Safety
    /// The world is stopped, the regions are condemned and no generation lists them, and there is room to copy
    /// them. [`Evacuation::update`] follows.
    pub unsafe fn copy(
        &mut self,
        regions: impl Iterator<Item = Region>,
        number: u8,
        generation: &mut Generation,
        space: &mut Space,
    ) {
        let map = self.map;
        let mut open = generation.open.clone();
        for plug in regions.flat_map(|region| map.marks.plugs(region)) {
            let copy = |object: ObjectRef, size| {
                if open.start + size > open.end {
                    // SAFETY: nothing has been copied to what is left of the hole.
                    open = unsafe { next_hole(map, open.clone(), size, number, generation, space) };
                }
                let new = open.start;
                open.start += size;
                let has_slots = object.descriptor().has_references();
                // SAFETY: the hole is free memory with room for the object, whose old place is then free.
                unsafe {
                    copy_object(object.address(), new, size);
                    map.starts.note(new);
                    object.address().store_word(new.0 + FORWARDED);
                    if has_slots {
                        self.copies.push(ObjectRef::at(new));
                    }
                }
            };
            // SAFETY: a plug is marked objects with no gap between them.
            unsafe { walk(plug, copy) };
        }
        // SAFETY: nothing has been copied to what is left of the hole.
        unsafe { fill_gap(open.clone()) };
        generation.open = open;
    }

    /// Makes the copies and `incoming` refer to copies, and marks the cards that they need.
    ///
    /// # Safety
    /// All marked objects have been copied, and their regions not yet freed. The slots are outside them.
    pub unsafe fn update(&self, incoming: &[Slot], time: &TimeBox) {
        time.deal(incoming, SHARE, |slots| {
            for (index, &slot) in slots.iter().enumerate() {
                slots.get(index + LOOKAHEAD).inspect(|ahead| prefetch(ahead.address().0));
                self.update_slot(slot);
            }
        });
        time.deal(&self.copies, SHARE, |copies| {
            for copy in copies {
                copy.for_each_slot(
                    #[inline(always)]
                    |slot| self.update_slot(slot),
                );
            }
        });
    }

    /// It does no harm to come to a slot twice.
    #[inline(always)]
    fn update_slot(&self, slot: Slot) {
        let Some(target) = slot.load() else { return };
        if let Some(copy) = self.copy_of(target) {
            slot.store(Some(copy));
        }
        cards::remember(self.map, slot);
    }

    /// Where an object has been copied to, if it has.
    #[inline(always)]
    fn copy_of(&self, object: ObjectRef) -> Option<ObjectRef> {
        if !self.condemned.includes(self.map, object.address()) {
            return None;
        }
        // SAFETY: the first word of an object, or of its old place, where `copy` put the copy's address.
        unsafe {
            let header = object.address().load_word();
            (header & FORWARDED != 0).then(|| ObjectRef::at(Address(header - FORWARDED)))
        }
    }
}

/// For the weak references and the lists of finalization, once the dead are gone from them.
impl Traced for Evacuation<'_> {
    fn oldest(&self) -> u8 {
        self.condemned.oldest()
    }

    fn generation(&self, object: ObjectRef) -> u8 {
        self.map.age(object)
    }

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        Some(self.copy_of(object).unwrap_or(object))
    }
}

/// Gives up `rest`, and opens a hole with room for `size` bytes: one from the free list, or else a new region.
///
/// # Safety
/// `rest` is the unused end of the generation's open hole.
#[inline(never)]
unsafe fn next_hole(
    map: &HeapMap,
    rest: Range<Address>,
    size: usize,
    number: u8,
    generation: &mut Generation,
    space: &mut Space,
) -> Range<Address> {
    let hole = generation.take_hole(size).unwrap_or_else(|| {
        let (region, _) = space.take_region().expect("room was made for every survivor");
        map.prepare_for_survivors(region, number);
        generation.regions.push(region);
        region.range()
    });
    // SAFETY: by this function's contract.
    unsafe {
        fill_gap(rest.clone());
        generation.add_hole(rest);
    }
    hole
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
