//! How long objects live, from a sample of them that is followed through weak references.
//!
//! Allocated bytes are picked at random, one in [`BYTES_PER_SAMPLE`]. An object stands for that many bytes
//! for each of its own that is picked.

use std::hash::Hash;
use std::mem;
use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::dice::Dice;
use crate::events::Survival;
use crate::gc::{Heap, OutOfMemory};
use crate::object::{NewObject, ObjectRef, Role, Slot, TypeDescriptor};
use crate::threads::{Mutator, Root, WeakHandle, Weakness};

const BYTES_PER_SAMPLE: usize = 16 << 10;

static OWNER: TypeDescriptor =
    TypeDescriptor::fixed(TypeDescriptor::NO_ID, "Profiler", Role::Class, 0, &[], &[]);

/// Picks the samples of one thread.
pub struct Picker {
    /// The number of the next byte to pick, counting from 1.
    next: usize,
}

impl Default for Picker {
    fn default() -> Picker {
        Picker { next: BYTES_PER_SAMPLE }
    }
}

impl Picker {
    /// How many bytes a new object of `size` stands for. Mostly none.
    pub fn weigh(&mut self, size: usize, dice: &mut Dice) -> usize {
        let mut weight = 0;
        while self.next <= size {
            self.next += dice.roll(2 * BYTES_PER_SAMPLE);
            weight += BYTES_PER_SAMPLE;
        }
        self.next -= size;
        weight
    }
}

/// The samples of all threads. `Site` says where an object was allocated.
pub struct Followed<Site> {
    /// A weak handle lasts as long as its owner. This one never dies, so the handles are ours to reuse.
    owner: OnceLock<Root>,
    samples: Mutex<Samples<Site>>,
}

struct Samples<Site> {
    /// No collection has examined these yet.
    young: Vec<Sample<Site>>,
    old: Vec<Sample<Site>>,
    /// The length of `old` when its dead were last dropped.
    old_alive: usize,
    free: Vec<WeakHandle>,
    /// How many collections there had been when `young` was last reviewed.
    collections: u64,
    /// The weight of all samples so far, which serves as a clock.
    allocated: usize,
    survived: FxHashMap<Site, usize>,
}

struct Sample<Site> {
    site: Site,
    weight: usize,
    born: usize,
    /// A large object is old from birth, so young collections do not have to keep it.
    is_born_old: bool,
    handle: WeakHandle,
    slot: Slot,
}

impl<Site> Sample<Site> {
    fn is_dead(&self) -> bool {
        self.slot.load_address().is_null()
    }
}

impl<Site> Default for Followed<Site> {
    fn default() -> Followed<Site> {
        let samples = Samples {
            young: Vec::new(),
            old: Vec::new(),
            old_alive: 0,
            free: Vec::new(),
            collections: 0,
            allocated: 0,
            survived: FxHashMap::default(),
        };
        Followed { owner: OnceLock::new(), samples: Mutex::new(samples) }
    }
}

impl<Site: Copy + Eq + Hash> Followed<Site> {
    /// Must come before [`Followed::follow`]. This is a safe point.
    pub fn prepare(&self, heap: &Heap, thread: &Mutator) -> Result<(), OutOfMemory> {
        if self.owner.get().is_none() {
            // SAFETY: the reference goes straight into a root.
            let owner =
                unsafe { heap.allocate_unstressed(thread, NewObject { descriptor: &OWNER, length: 0 }) }?;
            // If another thread was first, its owner will do.
            _ = self.owner.set(thread.root(Some(owner)));
        }
        Ok(())
    }

    /// Follows an object that the thread has just allocated. Not a safe point.
    pub fn follow(&self, heap: &Heap, thread: &Mutator, object: ObjectRef, site: Site, weight: usize) {
        let mut samples = self.samples.lock();
        samples.review(heap);
        let handle = samples.free.pop().unwrap_or_else(|| {
            // SAFETY: the thread is in managed mode, and the reference goes straight into the weak table.
            let owner = self.owner.get().and_then(|owner| unsafe { owner.load() });
            thread.new_weak_handle(owner.expect("`prepare` has made the owner"), Weakness::Short)
        });
        thread.set_weak_target(handle, Some(object));
        // SAFETY: the slot is only ever tested for null.
        let slot = unsafe { thread.weak_slot(handle) };
        samples.allocated += weight;
        let born = samples.allocated;
        samples.young.push(Sample {
            site,
            weight,
            born,
            is_born_old: heap.is_large(object.size()),
            handle,
            slot,
        });
    }

    /// What has become of each site's objects by now.
    pub fn by_site(&self, heap: &Heap) -> FxHashMap<Site, Survival> {
        let mut samples = self.samples.lock();
        samples.review(heap);
        let mut sites = FxHashMap::<Site, Survival>::default();
        for (&site, &bytes) in &samples.survived {
            sites.entry(site).or_default().survived_bytes = bytes;
        }
        let middle = samples.allocated / 4..samples.allocated / 4 * 3;
        for sample in samples.old.iter().filter(|sample| !sample.is_dead()) {
            let survival = sites.entry(sample.site).or_default();
            survival.kept_bytes += sample.weight;
            if middle.contains(&sample.born) {
                survival.accumulated_bytes += sample.weight;
            }
        }
        sites
    }
}

impl<Site: Copy + Eq + Hash> Samples<Site> {
    /// If there has been a collection, sees which of the young samples it kept.
    fn review(&mut self, heap: &Heap) {
        let collections = heap.collection_count(0);
        if mem::replace(&mut self.collections, collections) == collections {
            return;
        }
        for sample in self.young.drain(..) {
            if sample.is_dead() {
                self.free.push(sample.handle);
                continue;
            }
            if !sample.is_born_old {
                *self.survived.entry(sample.site).or_default() += sample.weight;
            }
            self.old.push(sample);
        }
        // Waiting until they have doubled keeps the work linear.
        if self.old.len() > 2 * self.old_alive {
            self.free.extend(self.old.extract_if(.., |sample| sample.is_dead()).map(|sample| sample.handle));
            self.old_alive = self.old.len();
        }
    }
}
