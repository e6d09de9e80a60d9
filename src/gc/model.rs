//! A seeded random program, run on a real heap and on a plain Rust graph side by side.
//!
//! Each object carries its number in the model as its hash code, which a collector must preserve.
//! Whatever the collector does, the two graphs must stay the same.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::sync::atomic::Ordering::Relaxed;

use super::harness::{BYTES, ENTRIES, LEAF, NODE, OBJECTS, TestThread, slot_of};
use crate::object::layout::{HEADER_SIZE, LENGTH_OFFSET, WORD};
use crate::object::{ObjectRef, TypeDescriptor};
use crate::threads::{Root, WeakHandle, Weakness};

const VARIABLES: usize = 12;

/// An index into `Model::objects`.
type Id = usize;

struct ModelObject {
    descriptor: &'static TypeDescriptor,
    length: u32,
    references: Vec<Option<Id>>,
    /// The weak handle that this object owns, and its target.
    weak: Option<(WeakHandle, Id)>,
    /// How many times it is registered or queued for finalization.
    registrations: usize,
}

pub struct Model<'a> {
    thread: &'a TestThread<'a>,
    random: TestRng,
    objects: Vec<ModelObject>,
    variables: Vec<(Root, Option<Id>)>,
    stress_steps: u64,
    has_finalizers: bool,
}

impl<'a> Model<'a> {
    pub fn new(thread: &'a TestThread<'a>, seed: u8) -> Model<'a> {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let variables = (0..VARIABLES).map(|_| (thread.empty_root(), None)).collect();
        let mut model =
            Model { thread, random, objects: Vec::new(), variables, stress_steps: 0, has_finalizers: false };
        // Variable 0 is never assigned again. What hangs from it lives long enough to grow old.
        model.allocate(0, &OBJECTS, 200);
        model
    }

    /// Registers objects for finalization too, and resurrects them. It must be the heap's only model.
    pub fn with_finalizers(self) -> Model<'a> {
        Model { has_finalizers: true, ..self }
    }

    pub fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            self.step();
        }
        self.thread.collect_all();
        self.compare();
    }

    fn step(&mut self) {
        let (to, from) = (self.random.random_range(1..VARIABLES), self.random.random_range(0..VARIABLES));
        let collector = self.thread.heap.collector();
        match self.random.random_range(0..200) {
            0..8 if self.has_finalizers => self.register(from),
            8 if self.has_finalizers => self.resurrect(),
            0..60 => self.allocate_any(to),
            60..110 => self.store(from, to),
            110..122 => self.store(0, to),
            122..126 => self.copy(0, to),
            126..128 => self.copy(to, from),
            128..130 => self.copy(from, from),
            130..175 => self.load(to, from),
            175..180 => self.assign(to, None),
            180..184 => self.make_weak(to, from),
            184..190 => self.load_weak(to, from),
            190..196 => {
                collector.stress_step(self.thread, self.stress_steps);
                self.stress_steps += 1;
            }
            196 => self.thread.collect(self.random.random_range(0..=collector.max_generation())),
            _ => drop(self.compare()),
        }
    }

    fn allocate_any(&mut self, to: usize) {
        let (descriptor, lengths) = match self.random.random_range(0..100) {
            0..55 => (&NODE, 0..1),
            55..65 => (&LEAF, 0..1),
            65..78 => (&OBJECTS, 0..70),
            78..86 => (&ENTRIES, 0..20),
            86..97 => (&BYTES, 0..5000),
            97..99 => (&BYTES, 84_000..86_000),
            _ => (&OBJECTS, 10_000..12_000),
        };
        let length = self.random.random_range(lengths);
        self.allocate(to, descriptor, length);
    }

    fn allocate(&mut self, to: usize, descriptor: &'static TypeDescriptor, length: u32) {
        let (object, id) = (self.thread.allocate(descriptor, length), self.objects.len());
        assert_eq!(object.hash_word().swap(id as u32, Relaxed), 0);
        for offset in data_words(object) {
            // SAFETY: a word of the new object that holds no reference.
            unsafe {
                assert_eq!((object.address() + offset).load_word(), 0, "new memory is zeroed");
                (object.address() + offset).store_word(id ^ offset);
            }
        }
        let count = descriptor.references.len() + descriptor.element_references.len() * length as usize;
        self.objects.push(ModelObject {
            descriptor,
            length,
            references: vec![None; count],
            weak: None,
            registrations: 0,
        });
        self.assign(to, Some((object, id)));
    }

    fn variable(&self, index: usize) -> Option<(ObjectRef, Id)> {
        let (root, id) = &self.variables[index];
        self.pair(root.get(), *id)
    }

    fn assign(&mut self, index: usize, value: Option<(ObjectRef, Id)>) {
        self.variables[index].0.set(value.map(|(object, _)| object));
        self.variables[index].1 = value.map(|(_, id)| id);
    }

    /// An object, its id, and the index of one of its references.
    fn any_field(&mut self, variable: usize) -> Option<(ObjectRef, Id, usize)> {
        let (object, id) = self.variable(variable)?;
        let count = self.objects[id].references.len();
        (count > 0).then(|| (object, id, self.random.random_range(0..count)))
    }

    fn store(&mut self, holder: usize, value: usize) {
        let Some((object, id, index)) = self.any_field(holder) else { return };
        let (target, target_id) = self.variable(value).unzip();
        self.thread.store(object, index, target);
        self.objects[id].references[index] = target_id;
    }

    /// `Array.Copy`, if both variables hold arrays of references.
    fn copy(&mut self, to: usize, from: usize) {
        let (Some((target, to_id, to)), Some((source, from_id, from))) =
            (self.any_field(to), self.any_field(from))
        else {
            return;
        };
        if target.descriptor().is_reference_array() && source.descriptor().is_reference_array() {
            let most = (target.length() as usize - to).min(source.length() as usize - from);
            let count = self.random.random_range(0..=most);
            let (source, start) = (slot_of(source, from).address(), slot_of(target, to).address());
            // SAFETY: both arrays are of this heap, and have `count` references from there on.
            unsafe { self.thread.heap.copy(self.thread, source, target, start, count * WORD) };
            let copied = self.objects[from_id].references[from..from + count].to_vec();
            self.objects[to_id].references[to..to + count].copy_from_slice(&copied);
        }
    }

    fn load(&mut self, to: usize, holder: usize) {
        let Some((object, id, index)) = self.any_field(holder) else { return };
        if let Some(value) = self.pair(slot_of(object, index).load(), self.objects[id].references[index]) {
            self.assign(to, Some(value));
        }
    }

    fn make_weak(&mut self, owner: usize, target: usize) {
        if let (Some((owner, id)), Some((target, target_id))) = (self.variable(owner), self.variable(target))
        {
            // Through a long handle, the model could take hold of an object that is queued already.
            let weakness =
                if self.has_finalizers || self.random.random() { Weakness::Short } else { Weakness::Long };
            self.objects[id].weak = Some((self.thread.weak_handle(owner, target, weakness), target_id));
        }
    }

    fn load_weak(&mut self, to: usize, owner: usize) {
        let Some((handle, id)) = self.variable(owner).and_then(|(_, id)| self.objects[id].weak) else {
            return;
        };
        if let Some(target) = self.read_weak(handle) {
            self.assign(to, self.pair(Some(target), Some(id)));
        }
    }

    fn read_weak(&self, handle: WeakHandle) -> Option<ObjectRef> {
        // SAFETY: the model puts a reference in a root before its next safe point.
        unsafe { self.thread.heap.read_weak(self.thread, handle) }
    }

    fn register(&mut self, variable: usize) {
        if let Some((object, id)) = self.variable(variable) {
            self.thread.heap.register_finalizer(self.thread, object);
            self.objects[id].registrations += 1;
        }
    }

    /// Empties the finalization queue into the variables, and checks what was in it.
    fn resurrect(&mut self) {
        let places = self.compare();
        for (owner, place) in self.objects.iter_mut().zip(&places) {
            // The handles of the dead, and those to the dead, stay cleared when they come back.
            owner.weak = owner.weak.filter(|&(_, target)| place.and(places[target]).is_some());
        }
        let queued = self.thread.take_finalizable();
        for (object, variable) in queued.into_iter().zip((1..VARIABLES).cycle()) {
            let id = object.hash_word().load(Relaxed) as Id;
            assert_eq!(places[id], None, "an object was queued while it could be reached");
            let registrations = &mut self.objects[id].registrations;
            *registrations =
                registrations.checked_sub(1).expect("an object is queued once for each registration");
            self.assign(variable, Some((object, id)));
        }
        self.compare();
    }

    /// Checks that the heap and the model agree on what one reference is.
    fn pair(&self, object: Option<ObjectRef>, id: Option<Id>) -> Option<(ObjectRef, Id)> {
        assert_eq!(object.map(|object| object.hash_word().load(Relaxed) as Id), id);
        object.zip(id)
    }

    /// Walks both graphs from the variables. Returns where each object is, if they reach it.
    fn compare(&self) -> Vec<Option<ObjectRef>> {
        let mut places = vec![None; self.objects.len()];
        let mut pending: Vec<_> = (0..VARIABLES).filter_map(|index| self.variable(index)).collect();
        while let Some((object, id)) = pending.pop() {
            if let Some(earlier) = places[id].replace(object) {
                assert_eq!(earlier, object, "an object has been duplicated");
                continue;
            }
            let model = &self.objects[id];
            assert_eq!((object.descriptor().id, object.length()), (model.descriptor.id, model.length));
            for offset in data_words(object) {
                // SAFETY: a word of a live object.
                assert_eq!(unsafe { (object.address() + offset).load_word() }, id ^ offset);
            }
            let mut references = model.references.iter();
            object.for_each_slot(|slot| pending.extend(self.pair(slot.load(), *references.next().unwrap())));
        }
        let owners = self.objects.iter().zip(&places).filter(|(_, place)| place.is_some());
        for (handle, target) in owners.filter_map(|(owner, _)| owner.weak) {
            if places[target].is_some() {
                assert_eq!(
                    self.thread.weak_slot(handle).load(),
                    places[target],
                    "a held object's weak handle"
                );
            }
        }
        places
    }
}

/// The offsets of a few words, at both ends of the object, that hold neither header nor references.
fn data_words(object: ObjectRef) -> Vec<usize> {
    let start = if object.descriptor().has_elements() { LENGTH_OFFSET + WORD } else { HEADER_SIZE };
    let is_data = |&offset: &usize| {
        let mut is_reference = false;
        let word = object.address() + offset;
        object.for_each_slot_in(word..word + WORD, |_| is_reference = true);
        !is_reference
    };
    let mut offsets = (start..object.size()).step_by(WORD);
    [offsets.next(), offsets.next(), offsets.next_back()].into_iter().flatten().filter(is_data).collect()
}
