//! Each mechanism, shown by counts and events, with no compiler attached.

mod allocation;
mod background;
mod generations;
mod space;

use std::iter::successors;

use crate::events::{Collection, Reason};
use crate::gc::harness::{BYTES, Harness, LEAF, OBJECTS, Options, TestThread, slot_of, value_of};
use crate::gc::model::Model;
use crate::gc::{Barrier, Cards};
use crate::object::{Address, ObjectRef};
use crate::threads::{Root, WeakHandle};

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

/// For tests that allocate a great deal.
fn unverified(spec: &str) -> Harness {
    Harness::with(spec, Options { verify: false, ..Options::default() })
}

fn limited(spec: &str, max_heap: usize) -> Harness {
    Harness::with(spec, Options { max_heap, verify: false, ..Options::default() })
}

fn held(root: &Root) -> ObjectRef {
    root.get().unwrap()
}

fn generation(thread: &TestThread, root: &Root) -> u32 {
    thread.heap.collector().generation_of(held(root))
}

/// How often gen0, gen1 and gen2 have been collected.
fn counts(thread: &TestThread) -> [u64; 3] {
    [0, 1, 2].map(|generation| thread.heap.collector().collection_count(generation))
}

/// Moves all that is alive to gen2.
fn make_old(thread: &TestThread) {
    (0..2).for_each(|_| thread.collect_all());
}

/// A byte array that takes exactly `size` bytes.
fn block(thread: &TestThread, size: usize) -> ObjectRef {
    thread.allocate(&BYTES, size as u32 - 24)
}

/// An array of `count` blocks of `size` bytes.
fn blocks(thread: &TestThread, count: usize, size: usize) -> Root {
    let array = thread.root(thread.allocate(&OBJECTS, count as u32));
    for index in 0..count {
        let block = block(thread, size);
        thread.store(held(&array), index, Some(block));
    }
    array
}

/// A list of nodes whose values count down to zero.
fn list(thread: &TestThread, length: usize) -> Root {
    let head = thread.empty_root();
    for value in 0..length {
        let node = thread.node(value);
        thread.store(node, 0, head.get());
        head.set(Some(node));
    }
    head
}

fn nodes(list: &Root) -> impl Iterator<Item = ObjectRef> {
    successors(list.get(), |&node| slot_of(node, 0).load())
}

fn element(array: &Root, index: usize) -> ObjectRef {
    slot_of(held(array), index).load().unwrap()
}

/// Tells whether an object has been collected, without keeping it alive.
struct Watch(WeakHandle);

impl Watch {
    fn new(thread: &TestThread, object: ObjectRef) -> Watch {
        Watch(thread.new_weak_handle(object, Some(object)))
    }

    fn is_alive(&self, thread: &TestThread) -> bool {
        thread.weak_slot(self.0).load().is_some()
    }
}

fn last_collection(harness: &Harness) -> Collection {
    harness.collections().pop().unwrap()
}

fn kinds(harness: &Harness) -> Vec<&'static str> {
    harness.collections().iter().map(|collection| collection.kind).collect()
}

fn has_phase(collection: &Collection, name: &str) -> bool {
    collection.phases.iter().any(|phase| phase.name == name)
}

/// The tables as compiled code knows them.
fn tables(thread: &TestThread) -> Cards {
    let Barrier::Cards(cards) = thread.heap.fast_paths().barrier() else {
        panic!("`clr` has a card barrier")
    };
    cards
}

/// The byte that compiled code would use for `address`, in one of the [`tables`].
fn table_byte(table: Address, shift: u8, address: Address) -> *mut u8 {
    table.0.wrapping_add(address.0 >> shift) as *mut u8
}

#[test]
fn the_heap_matches_a_model_graph_under_each_setting() {
    let specs =
        ["clr:gen0=4K,quantum=32", "clr:gen0=64K,background=off", "clr:gen0=adaptive", "clr:collect=off"];
    for (spec, seed) in specs.into_iter().zip(40..) {
        Harness::new(spec).run(|thread| Model::new(thread, seed).run(3000));
    }
}

#[test]
fn the_heap_matches_a_model_graph_when_there_is_no_room_to_copy() {
    let harness = Harness::with("clr", Options { max_heap: 6 * MB, ..Options::default() });
    harness.run(|thread| {
        let _ballast = thread.root(block(thread, 4 * MB));
        Model::new(thread, 50).run(1500);
    });
    let is_squeeze = |each: &Collection| each.reason != Reason::Induced && has_phase(each, "compact");
    assert!(harness.collections().iter().any(is_squeeze));
}
