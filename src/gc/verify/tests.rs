//! The verifier on a heap made by hand, so that each kind of damage can be planted.

use super::*;
use crate::events::{Events, ThreadRole};
use crate::gc::harness::{ENTRIES, NODE, slot_of};
use crate::object::{NewObject, TypeDescriptor};
use crate::threads::{Mutator, World};

/// Its first object is old, the others are young, and no card is ever marked.
struct ToyHeap(Vec<ObjectRef>);

impl ToyHeap {
    fn of(types: &[&'static TypeDescriptor]) -> ToyHeap {
        let object = |&descriptor: &&'static TypeDescriptor| {
            let memory = vec![0usize; 16].leak();
            // SAFETY: zeroed, never freed, and enough for a node or for three entries.
            unsafe { NewObject { descriptor, length: 3 }.initialize(Address::of(memory.as_mut_ptr())) }
        };
        ToyHeap(types.iter().map(object).collect())
    }

    fn explain(&self, root: ObjectRef) -> Result<(), String> {
        let world = World::new(Events::new(Vec::new()), None);
        let _root = Mutator::new(&world, ThreadRole::Main).root(Some(root));
        let mut scratch = Scratch::new().unwrap();
        let (verdict, _) =
            world.stop_at_safe_points(None, |stopped| check(stopped, self, Moment::After, &mut scratch));
        verdict.map_err(|damage| damage.explain(&world))
    }
}

impl HeapView for ToyHeap {
    fn object_at(&self, address: Address) -> Option<ObjectRef> {
        self.0.iter().copied().find(|object| object.address() == address)
    }

    fn age(&self, object: ObjectRef) -> &'static str {
        if object == self.0[0] { "old" } else { "young" }
    }

    fn check_reference(&self, holder: ObjectRef, _: Slot, target: ObjectRef) -> Result<(), &'static str> {
        if (self.age(holder), self.age(target)) == ("old", "young") {
            Err("its card is clean")
        } else {
            Ok(())
        }
    }
}

#[test]
fn a_broken_rule_is_explained_by_field_name() {
    let heap = ToyHeap::of(&[&NODE, &NODE]);
    let (old, young) = (heap.0[0], heap.0[1]);
    slot_of(young, 0).store(Some(young));
    slot_of(young, 1).store(Some(old));
    assert_eq!(heap.explain(young), Ok(()));

    slot_of(old, 0).store(Some(young));
    assert_eq!(
        heap.explain(young).unwrap_err(),
        "old `Node.Next` points at a young `Node`, but its card is clean"
    );
}

#[test]
fn a_reference_to_poison_is_explained_by_element() {
    let heap = ToyHeap::of(&[&NODE, &ENTRIES]);
    slot_of(heap.0[1], 5).store(Some(heap.0[0]));
    // SAFETY: the node's memory is this test's, and only the verifier looks at it again.
    unsafe { heap.0[0].address().poison(40) };
    assert_eq!(
        heap.explain(heap.0[1]).unwrap_err(),
        "`Value` in element 2 of young `Entry[]` still points at an object that the collection has just freed or moved"
    );
}

#[test]
fn the_visited_set_survives_growing() {
    let mut visited = Visited::new().unwrap();
    let addresses = (1..20_000).map(|index| Address(index * 328));
    assert!(addresses.clone().all(|address| visited.insert(address).unwrap()));
    assert!(addresses.clone().all(|address| !visited.insert(address).unwrap()));
}
