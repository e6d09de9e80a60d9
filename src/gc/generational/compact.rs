//! Carrying out a [`CompactionPlan`], in two passes.
//!
//! 1. **Relocate**: make every reference to a survivor point to where that will be. Nothing has moved
//!    yet, so no reference may be followed until the second pass is over.
//! 2. **Compact**: move the survivors, a plug at a time, and free the regions that are left empty.

use std::ops::Range;
use std::ptr;

use super::generation::Generation;
use super::map::OLDEST;
use super::plan::{CompactionPlan, Group};
use super::space::Space;
use super::walk::walk;
use crate::object::{Address, ObjectRef, Slot, fill_gap};
use crate::threads::{StoppedWorld, Traced};

/// Where a plan takes the survivors of the generations up to `oldest`.
struct Moves<'a> {
    plan: &'a CompactionPlan<'a>,
    oldest: u8,
}

impl Traced for Moves<'_> {
    fn oldest(&self) -> u8 {
        self.oldest
    }

    fn generation(&self, object: ObjectRef) -> u8 {
        self.plan.map.age(object)
    }

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        Some(self.plan.moved(object))
    }
}

impl CompactionPlan<'_> {
    /// Updates the roots, the handles and the survivors of the generations up to `oldest`.
    /// `update_older` is given the plan, to [`Self::update`] the slots of older objects.
    ///
    /// # Safety
    /// `update_older` updates, once each, all other slots that refer to those generations, and
    /// [`Self::compact`] follows.
    pub unsafe fn relocate(&self, stopped: &StoppedWorld, oldest: u8, update_older: impl FnOnce(&Self)) {
        let map = self.map;
        // From here on, a new address tells the generation that its object will be in.
        for group in &self.groups {
            for source in &group.sources[..group.kept.len()] {
                map.prepare_for_survivors(source.region, group.generation);
            }
        }
        // SAFETY: the visit is to each root once.
        stopped.for_each_root(|slot, _| unsafe { self.update(slot, slot.address(), 0) });
        stopped.handles().follow_moves(&Moves { plan: self, oldest });
        // This comes before the survivors, which mark cards over the holes that they have yet to fill.
        update_older(self);
        for group in &self.groups {
            for source in &group.sources {
                self.for_each_move(source.region, |run, to| {
                    // SAFETY: the run is survivors that have not moved, and each run is visited once.
                    unsafe { self.update_run(run, to, group.generation) }
                });
            }
        }
    }

    /// [`Self::relocate`] when all generations are condemned, so that only large objects are older.
    ///
    /// # Safety
    /// All regions are in the plan, the dead large objects have been swept, and [`Self::compact`] follows.
    pub unsafe fn relocate_everything(&self, stopped: &StoppedWorld, space: &Space) {
        let update_large_objects = |plan: &Self| {
            for object in space.large.objects() {
                // SAFETY: each slot of a live large object, once.
                object.for_each_slot(|slot| unsafe { plan.update(slot, slot.address(), OLDEST) });
            }
        };
        // SAFETY: no object is outside both the plan and the large heap, by this function's contract.
        unsafe { self.relocate(stopped, OLDEST, update_large_objects) }
    }

    /// Updates a slot that will be at `place`, in generation `holder`, and keeps its card right.
    ///
    /// # Safety
    /// The slot has not been updated yet, and what it refers to is marked if it is condemned.
    #[inline(always)]
    pub unsafe fn update(&self, slot: Slot, place: Address, holder: u8) {
        let Some(target) = slot.load().map(|object| self.moved(object)) else { return };
        slot.store(Some(target));
        if let Some(generation) = self.map.generation(target.address()).filter(|&it| it < holder) {
            self.map.cards.remember(place, generation);
        }
    }

    /// Moves the survivors, and hands the regions back. Returns the runs of objects that are new to gen2.
    ///
    /// # Safety
    /// The plan has been relocated.
    pub unsafe fn compact(self, generations: &mut [Generation; 3], space: &mut Space) -> Vec<Range<Address>> {
        for group in &self.groups {
            for source in &group.sources {
                self.for_each_move(source.region, |run, to| {
                    let size = run.end - run.start;
                    // SAFETY: runs move in order, so all that was alive at `to` has left, or is this run.
                    unsafe {
                        if to != run.start {
                            ptr::copy(run.start.as_ptr::<u8>(), to.as_ptr(), size);
                        }
                        self.map.starts.note_run(to..to + size);
                    }
                });
            }
        }
        for group in &self.groups {
            // SAFETY: all survivors have just been moved.
            unsafe { self.hand_back(group, &mut generations[group.generation as usize], space) };
        }
        let into_gen2 = self.groups.iter().filter(|group| group.generation == OLDEST);
        into_gen2
            .flat_map(|group| group.holes.iter().chain(&group.kept))
            .map(|place| place.filled())
            .collect()
    }

    /// # Safety
    /// Objects fill `run` with no gap, and none of their slots has been updated yet.
    #[inline(always)]
    unsafe fn update_run(&self, run: Range<Address>, to: Address, generation: u8) {
        let from = run.start;
        // SAFETY: by this function's contract.
        unsafe {
            walk(run, |object, _| {
                object.for_each_slot(
                    #[inline(always)]
                    |slot| self.update(slot, to + (slot.address() - from), generation),
                );
            });
        }
    }

    /// Gives the generation what has been filled, and the pool what is empty.
    ///
    /// # Safety
    /// The group's survivors have been moved.
    unsafe fn hand_back(&self, group: &Group, generation: &mut Generation, space: &mut Space) {
        for hole in &group.holes {
            generation.filled_bytes += hole.filled_bytes();
        }
        for (index, &source) in group.sources.iter().enumerate() {
            if self.has_survivors(source.region) {
                self.map.marks.clear(source.region.range());
            }
            match group.kept.get(index) {
                Some(kept) => {
                    // SAFETY: the objects of this region now end at `filled_to`.
                    unsafe { self.map.poison(kept.filled_to..source.used_to.max(kept.filled_to)) };
                    generation.regions.push(source.region);
                }
                // SAFETY: its objects have moved elsewhere.
                None => unsafe { space.regions.free(source) },
            }
        }
        for destination in group.holes.iter().chain(&group.kept) {
            generation.bytes += destination.filled_bytes();
            // SAFETY: no survivor was given the rest, which lies in a region of this generation.
            unsafe {
                fill_gap(destination.rest());
                generation.replace_open(destination.rest());
            }
        }
    }

    #[inline(always)]
    fn moved(&self, object: ObjectRef) -> ObjectRef {
        // SAFETY: the object will be there before anything follows this reference.
        unsafe { ObjectRef::at(self.new_address(object.address())) }
    }
}
