//! What `--gc-verify` checks of a generational heap: the cards around each pause, and the marks before
//! anything is freed by them.

use super::map::{HeapMap, RegionState};
use crate::gc::HeapView;
use crate::object::{Address, ObjectRef, Slot};

pub struct View<'a> {
    map: &'a HeapMap,
    /// If marking has just ended, the youngest generation that it covered.
    marked_from: Option<u8>,
}

impl View<'_> {
    pub fn of_cards(map: &HeapMap) -> View<'_> {
        View { map, marked_from: None }
    }

    pub fn of_marks(map: &HeapMap, youngest: u8) -> View<'_> {
        View { map, marked_from: Some(youngest) }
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
            RegionState::InUse => true,
            RegionState::Unswept => self.map.marks.is_marked(address),
        };
        // SAFETY: this is heap memory, and the verifier checks the header before it trusts it.
        is_in_use.then(|| unsafe { ObjectRef::at(address) })
    }

    fn age(&self, object: ObjectRef) -> &'static str {
        if self.generation(object) == 0 { "young" } else { "old" }
    }

    fn check_reachable(&self, object: ObjectRef) -> Result<(), &'static str> {
        let is_condemned = self.marked_from.is_some_and(|youngest| self.generation(object) >= youngest);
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
