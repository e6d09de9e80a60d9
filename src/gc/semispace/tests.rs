//! What is particular to this collector. `gc/tests.rs` holds it to all that the others must do.

use crate::gc::harness::{Harness, LEAF, NODE, slot_of, value_of};

#[test]
fn survivors_are_copied_once_and_lie_end_to_end_in_breadth_first_order() {
    let harness = Harness::new("semispace");
    harness.run(|thread| {
        let [grandchild, _garbage, right, left, parent] = [3, 99, 2, 1, 0].map(|value| thread.node(value));
        for (holder, field, target) in
            [(parent, 0, left), (parent, 1, right), (left, 0, grandchild), (grandchild, 0, parent)]
        {
            thread.store(holder, field, Some(target));
        }
        let root = thread.root(parent);
        thread.collect_all();

        let copy = root.get().unwrap();
        assert_ne!(copy, parent);
        let child = |object, field| slot_of(object, field).load().unwrap();
        let copies = [copy, child(copy, 0), child(copy, 1), child(child(copy, 0), 0)];
        assert_eq!(copies.map(value_of), [0, 1, 2, 3]);
        assert_eq!(copies.map(|each| each.address() - copy.address()), [0, 40, 80, 120]);
        assert_eq!(child(copies[3], 0), copy);
    });
    assert_eq!(harness.collections()[0].bytes_after, 4 * NODE.size_with(0));
}

#[test]
fn collections_grow_rarer_as_more_survives() {
    let collections = |keeps: bool| {
        let harness = Harness::new("semispace:space=4K");
        harness.run(|thread| {
            let kept = (0..4096).map(|_| thread.root(thread.allocate(&LEAF, 0))).filter(|_| keeps);
            drop(kept.collect::<Vec<_>>());
        });
        harness.collections().len()
    };
    // 128K in all: a collection every 4K, against one at 4K, 8K, 16K, 32K and 64K.
    assert_eq!((collections(false), collections(true)), (31, 5));
}
