//! What `--gc-verify` checks of a generational heap: the cards around each pause, and the marks before
//! anything is freed by them.

use super::map::{HeapMap, RegionState};
use crate::gc::HeapView;
use crate::object::{Address, ObjectRef, Slot};

pub struct View<'a> {
    map: &'a HeapMap,
    marked: Marked,
}

/// What a mark that has just ended has covered.
#[derive(Clone, Copy)]
pub enum Marked {
    Nothing,
    /// This generation and the older ones.
    From(u8),
    Snapshot,
}

impl View<'_> {
    pub fn new(map: &HeapMap, marked: Marked) -> View<'_> {
        View { map, marked }
    }

    fn generation(&self, object: ObjectRef) -> u8 {
        self.map.generation(object.address()).expect("the verifier asks only about heap objects")
    }
}

impl HeapView for View<'_> {
    fn object_at(&self, address: Address) -> Option<ObjectRef> {
        if !self.map.small.contains(&address) {
            return self.map.large_object_at(address).filter(|object| object.address() == address);
        }
        let is_in_use = match self.map.state(address) {
            RegionState::Free => false,
            RegionState::InUse | RegionState::InSnapshot => true,
            RegionState::Unswept => self.map.marks.is_marked(address),
        };
        // SAFETY: this is heap memory, and the verifier checks the header before it trusts it.
        is_in_use.then(|| unsafe { ObjectRef::at(address) })
    }

    fn age(&self, object: ObjectRef) -> &'static str {
        if self.generation(object) == 0 { "young" } else { "old" }
    }

    fn check_reachable(&self, object: ObjectRef) -> Result<(), &'static str> {
        let is_condemned = match self.marked {
            Marked::Nothing => false,
            Marked::From(youngest) => self.generation(object) >= youngest,
            Marked::Snapshot => self.map.is_in_snapshot(object.address()),
        };
        if is_condemned && !self.map.marks.is_marked(object.address()) {
            return Err("the collector has not marked it, and is about to free it");
        }
        Ok(())
    }

    fn check_reference(&self, holder: ObjectRef, slot: Slot, target: ObjectRef) -> Result<(), &'static str> {
        match self.generation(target) {
            younger if younger >= self.generation(holder) => Ok(()),
            younger if self.map.cards.is_remembered(slot.address(), younger) => Ok(()),
            0 => Err("its card is clean"),
            _ => Err("its card is clean, though it leads from gen2 to gen1"),
        }
    }
}
