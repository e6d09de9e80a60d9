//! Each shared mechanism, shown by counts and events, with no compiler attached.

mod allocation;
mod background;
mod generations;
mod space;

use std::iter::successors;
use std::time::Duration;

use super::{Design, Marking, StartIndex};
use crate::events::{Collection, Reason};
use crate::gc::harness::{BYTES, Harness, LEAF, OBJECTS, Options, TestThread, slot_of, value_of};
use crate::gc::model::Model;
use crate::gc::{Barrier, Cards, Placement};
use crate::object::{Address, ObjectRef};
use crate::threads::{Root, WeakHandle, Weakness};

pub const KB: usize = 1 << 10;
pub const MB: usize = 1 << 20;

/// The collectors that are built on this heap.
const BOTH: [&str; 2] = ["clr", "fast"];

/// For tests of one part, which need a map but no collector.
pub const PLAIN: Design = Design {
    huge_pages: false,
    prefaults: false,
    start_index: StartIndex::Bricks,
    marking: Marking::IncrementalUpdate,
    placement: Placement::Inline,
    largest_group: 0,
    born_young_up_to: None,
    patience_per_finalizer: Duration::ZERO,
    works_while_idle: false,
};

/// For tests that allocate a great deal.
pub fn unverified(spec: &str) -> Harness {
    Harness::with(spec, Options { verify: false, ..Options::default() })
}

pub fn limited(spec: &str, max_heap: usize) -> Harness {
    Harness::with(spec, Options { max_heap, verify: false, ..Options::default() })
}

pub fn held(root: &Root) -> ObjectRef {
    root.get().unwrap()
}

pub fn generation(thread: &TestThread, root: &Root) -> u32 {
    thread.heap.collector().generation_of(held(root))
}

/// How often gen0, gen1 and gen2 have been collected.
pub fn counts(thread: &TestThread) -> [u64; 3] {
    [0, 1, 2].map(|generation| thread.heap.collector().collection_count(generation))
}

/// Moves all that is alive to gen2.
pub fn make_old(thread: &TestThread) {
    (0..2).for_each(|_| thread.collect_all());
}

/// Leaves a gap, so that compacting moves whatever is allocated next.
pub fn make_garbage(thread: &TestThread) {
    thread.allocate(&LEAF, 0);
}

/// A byte array that takes exactly `size` bytes.
pub fn block(thread: &TestThread, size: usize) -> ObjectRef {
    thread.allocate(&BYTES, size as u32 - 24)
}

/// An array of `count` blocks of `size` bytes.
pub fn blocks(thread: &TestThread, count: usize, size: usize) -> Root {
    let array = thread.root(thread.allocate(&OBJECTS, count as u32));
    for index in 0..count {
        let block = block(thread, size);
        thread.store(held(&array), index, Some(block));
    }
    array
}

/// A list of nodes whose values count down to zero.
pub fn list(thread: &TestThread, length: usize) -> Root {
    let head = thread.empty_root();
    for value in 0..length {
        let node = thread.node(value);
        thread.store(node, 0, head.get());
        head.set(Some(node));
    }
    head
}

pub fn nodes(list: &Root) -> impl Iterator<Item = ObjectRef> {
    successors(list.get(), |&node| slot_of(node, 0).load())
}

pub fn element(array: &Root, index: usize) -> ObjectRef {
    slot_of(held(array), index).load().unwrap()
}

/// Steps of the stress round. Each is followed by a young collection.
#[derive(Clone, Copy)]
pub enum Step {
    FirstPause = 4,
    MarkAll = 7,
    SecondPause = 8,
    SweepAll = 10,
    /// The first pause of a background collection that moves all that it can.
    FirstPauseOfMoving = 17,
    /// Up to the next pause, and that too.
    NextPause = 19,
}

pub fn take(thread: &TestThread, steps: &[Step]) {
    steps.iter().for_each(|&step| thread.heap.collector().stress_step(thread, step as u64));
}

pub fn background_collection(harness: &Harness) -> Option<Collection> {
    harness.collections().into_iter().find(|collection| collection.kind == "background")
}

/// Tells whether an object has been collected, without keeping it alive.
pub struct Watch(pub WeakHandle);

impl Watch {
    pub fn new(thread: &TestThread, object: ObjectRef) -> Watch {
        Watch(thread.weak_handle(object, object, Weakness::Short))
    }

    pub fn is_alive(&self, thread: &TestThread) -> bool {
        thread.weak_slot(self.0).load().is_some()
    }
}

pub fn last_collection(harness: &Harness) -> Collection {
    harness.collections().pop().unwrap()
}

pub fn kinds(harness: &Harness) -> Vec<&'static str> {
    harness.collections().iter().map(|collection| collection.kind).collect()
}

pub fn has_phase(collection: &Collection, name: &str) -> bool {
    collection.phases.iter().any(|phase| phase.name == name)
}

/// The tables as compiled code knows them.
pub fn tables(thread: &TestThread) -> Cards {
    let Barrier::Cards(cards) = thread.heap.fast_paths().barrier() else {
        panic!("a generational heap has a card barrier")
    };
    cards
}

/// The byte that compiled code would use for `address`, in one of the [`tables`].
pub fn table_byte(table: Address, shift: u8, address: Address) -> *mut u8 {
    table.0.wrapping_add(address.0 >> shift) as *mut u8
}

/// The card and the bundle of an object's first reference: 0 if clean, 1 for gen0, 2 for gen1.
pub fn marks_of(thread: &TestThread, holder: &Root) -> [u8; 2] {
    let (cards, slot) = (tables(thread), slot_of(held(holder), 0).address());
    // SAFETY: both tables cover the heap.
    [(cards.cards, cards.card_shift), (cards.bundles, cards.bundle_shift)]
        .map(|(table, shift)| unsafe { table_byte(table, shift, slot).read() })
}

#[test]
fn the_heap_matches_a_model_graph_under_each_setting() {
    for collector in BOTH {
        let settings = ["gen0=4K,quantum=32", "gen0=64K,background=off", "gen0=adaptive", "collect=off"];
        for (setting, seed) in settings.into_iter().zip(40..) {
            Harness::new(&format!("{collector}:{setting}")).run(|thread| Model::new(thread, seed).run(3000));
        }
    }
}
