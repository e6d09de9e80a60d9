//! Drives any collector from a test, with no compiler attached.
//!
//! ```ignore
//! let harness = Harness::new("clr:gen0=256K");
//! harness.run(|thread| {
//!     let node = thread.root(thread.node(7));
//!     thread.collect(0);
//!     assert_eq!(value_of(node.get().unwrap()), 7);
//! });
//! ```
//!
//! The verifier is on, and damage is a panic with its explanation.

use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use super::context::DamageHandler;
use super::{Heap, HeapOptions, OutOfMemory};
use crate::events::{Collection, Event, Events, Listener, Reason, RunStart, ThreadRole};
use crate::object::{NewObject, ObjectRef, Role, Slot, TypeDescriptor};
use crate::threads::{Mutator, Root, Sabotage, WeakHandle, Weakness, World};

/// `class Node { Node Next; long Value; Node Other; }`
pub static NODE: TypeDescriptor =
    TypeDescriptor::fixed(0, "Node", Role::Class, 40, &[16, 32], &["Node.Next", "Node.Other"]);
/// `class Leaf { long Unused; long Value; }`: 32 bytes, and no references.
pub static LEAF: TypeDescriptor = TypeDescriptor::fixed(1, "Leaf", Role::Class, 32, &[], &[]);
pub static OBJECTS: TypeDescriptor = TypeDescriptor::sequence(2, "object[]", Role::Array, 8, &[0], &[""]);
pub static BYTES: TypeDescriptor = TypeDescriptor::sequence(3, "byte[]", Role::Array, 1, &[], &[]);
/// An array of `struct Entry { long Hash; object Key; object Value; }`.
pub static ENTRIES: TypeDescriptor =
    TypeDescriptor::sequence(4, "Entry[]", Role::Array, 24, &[8, 16], &["Key", "Value"]);

/// Where a `Node` or a `Leaf` keeps its value.
const VALUE_OFFSET: usize = 24;

pub struct Options {
    pub max_heap: usize,
    /// 0 for none.
    pub stress: u32,
    pub verify: bool,
    pub sabotage: Option<Sabotage>,
    pub widen_races: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { max_heap: 1 << 30, stress: 0, verify: true, sabotage: None, widen_races: false }
    }
}

pub struct Harness {
    pub world: Arc<World>,
    pub heap: Heap,
    events: Arc<Mutex<Vec<Event>>>,
}

impl Listener for Arc<Mutex<Vec<Event>>> {
    fn on_event(&mut self, event: &Event) {
        self.lock().unwrap().push(event.clone());
    }
}

impl Harness {
    /// `spec` is what `--gc` would be given.
    pub fn new(spec: &str) -> Harness {
        Harness::with(spec, Options::default())
    }

    pub fn with(spec: &str, options: Options) -> Harness {
        let events = Arc::new(Mutex::new(Vec::new()));
        let world = World::new(Events::new(vec![Box::new(Arc::clone(&events))]), options.sabotage);
        if options.widen_races {
            world.widen_races();
        }
        let on_damage: DamageHandler = Box::new(|stopped, damage| {
            stopped.abandon();
            panic!("{}", damage.explain(stopped.world()))
        });
        let heap_options = HeapOptions {
            collector: spec.parse().unwrap(),
            max_heap: Some(options.max_heap),
            stress: NonZeroU32::new(options.stress),
            on_damage: options.verify.then_some(on_damage),
        };
        let heap = Heap::new(&world, heap_options).unwrap();
        let start = RunStart {
            frames: Default::default(),
            compiled_at: crate::platform::now(),
            at: crate::platform::now(),
            collector: "",
            settings: Vec::new(),
            max_heap: options.max_heap,
            bytes_allocated: 0,
        };
        world.events.start(Event::RunStarted(start));
        Harness { world, heap, events }
    }

    /// Attaches the calling thread while `body` runs. For more threads, call it from each; one
    /// that waits for another must do so in native mode.
    pub fn run<R>(&self, body: impl FnOnce(&TestThread) -> R) -> R {
        let mutator = Mutator::new(&self.world, ThreadRole::Worker);
        self.heap.with_thread(&mutator, || body(&TestThread { mutator: &mutator, heap: &self.heap }))
    }

    pub fn events(&self) -> Vec<Event> {
        self.events.lock().unwrap().clone()
    }

    /// The collections that have finished.
    pub fn collections(&self) -> Vec<Collection> {
        let collection =
            |event| if let Event::Collection(collection) = event { Some(collection) } else { None };
        self.events().into_iter().filter_map(collection).collect()
    }
}

/// Does what compiled code would. Any call that allocates or collects may move objects.
pub struct TestThread<'a> {
    mutator: &'a Mutator,
    pub heap: &'a Heap,
}

impl Deref for TestThread<'_> {
    type Target = Mutator;

    fn deref(&self) -> &Mutator {
        self.mutator
    }
}

impl TestThread<'_> {
    pub fn try_allocate(
        &self,
        descriptor: &'static TypeDescriptor,
        length: u32,
    ) -> Result<ObjectRef, OutOfMemory> {
        // SAFETY: a test reads through a reference only up to its next safe point.
        unsafe { self.heap.allocate(self, NewObject { descriptor, length }) }
    }

    pub fn allocate(&self, descriptor: &'static TypeDescriptor, length: u32) -> ObjectRef {
        self.try_allocate(descriptor, length).unwrap()
    }

    pub fn node(&self, value: usize) -> ObjectRef {
        let node = self.allocate(&NODE, 0);
        // SAFETY: a node has a number at this offset.
        unsafe { (node.address() + VALUE_OFFSET).store_word(value) };
        node
    }

    pub fn root(&self, object: ObjectRef) -> Root {
        self.mutator.root(Some(object))
    }

    pub fn weak_handle(&self, owner: ObjectRef, target: ObjectRef, weakness: Weakness) -> WeakHandle {
        let handle = self.new_weak_handle(owner, weakness);
        self.heap.write_weak(self, handle, Some(target));
        handle
    }

    pub fn weak_slot(&self, handle: WeakHandle) -> Slot {
        // SAFETY: a test reads through a reference only up to its next safe point.
        unsafe { self.mutator.weak_slot(handle) }
    }

    pub fn empty_root(&self) -> Root {
        self.mutator.root(None)
    }

    /// Stores into the `index`th reference of `object`, with the barrier.
    pub fn store(&self, object: ObjectRef, index: usize, value: Option<ObjectRef>) {
        // SAFETY: tests make all their objects in this heap.
        unsafe { self.heap.store(self, slot_of(object, index), value) }
    }

    /// Empties the finalization queue, and gives the objects whose finalizers would run.
    pub fn take_finalizable(&self) -> Vec<ObjectRef> {
        let mut objects = Vec::new();
        while self.has_pending_finalizers() {
            // SAFETY: a test reads through a reference only up to its next safe point.
            objects.extend(unsafe { self.heap.take_finalizable(self) });
            self.count_finalized();
        }
        objects
    }

    pub fn collect(&self, generation: u32) {
        self.heap.collector().collect(self, generation, Reason::Induced);
    }

    pub fn collect_all(&self) {
        self.collect(self.heap.collector().max_generation());
    }
}

impl Root {
    /// For the collectors' own tests, which keep raw references on purpose to see what became of them.
    pub(super) fn get(&self) -> Option<ObjectRef> {
        // SAFETY: a test reads through a reference only up to its next safe point.
        unsafe { self.load() }
    }
}

/// The `index`th reference of `object`. Storing through it skips the barrier.
pub fn slot_of(object: ObjectRef, index: usize) -> Slot {
    let descriptor = object.descriptor();
    let address = match descriptor.element_references {
        [] => object.address() + descriptor.references[index] as usize,
        offsets => {
            let element = index / offsets.len();
            assert!(element < object.length() as usize);
            object.elements()
                + element * descriptor.element_size as usize
                + offsets[index % offsets.len()] as usize
        }
    };
    // SAFETY: the descriptor lists a reference there.
    unsafe { Slot::at(address) }
}

/// The value of a `Node` or a `Leaf`.
pub fn value_of(object: ObjectRef) -> usize {
    assert!([NODE.id, LEAF.id].contains(&object.descriptor().id));
    // SAFETY: both types have a number at this offset.
    unsafe { (object.address() + VALUE_OFFSET).load_word() }
}
