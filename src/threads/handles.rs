//! References that live outside the heap and outside any frame: strong roots, and weak handles.
//!
//! A collector reads both tables while a stopped thread may be in the middle of adding to one. So
//! cells never move, and only those who add or remove take the lock.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, OnceLock};

use super::lock::Mutex;
use super::{Mutator, World};
use crate::object::{Address, ObjectRef, Slot};

const FIRST_SEGMENT: usize = 64;
/// So many neighbouring weak cells share an age.
const CLUMP: usize = 64;

/// An array of slots that grows by segments, each twice the size of the one before.
#[derive(Default)]
struct Cells {
    segments: [OnceLock<Box<[AtomicUsize]>>; 26],
    length: AtomicUsize,
}

impl Cells {
    /// Adds `count` null cells, and returns the index of the first. The caller holds its table's lock.
    fn grow(&self, count: usize) -> usize {
        let first = self.length.load(SeqCst);
        let (segment, _) = Cells::locate(first + count - 1);
        self.segments[segment]
            .get_or_init(|| (0..FIRST_SEGMENT << segment).map(|_| AtomicUsize::new(0)).collect());
        self.length.store(first + count, SeqCst);
        first
    }

    fn locate(index: usize) -> (usize, usize) {
        let segment = (index / FIRST_SEGMENT + 1).ilog2() as usize;
        (segment, index + FIRST_SEGMENT - (FIRST_SEGMENT << segment))
    }

    fn word(&self, index: usize) -> &AtomicUsize {
        let (segment, offset) = Cells::locate(index);
        &self.segments[segment].get().expect("a handle names a cell that exists")[offset]
    }

    fn words(&self) -> impl Iterator<Item = &AtomicUsize> {
        let cells = self.segments.iter().map_while(OnceLock::get).flat_map(|segment| segment.iter());
        cells.take(self.length.load(SeqCst))
    }

    fn slot(&self, index: usize) -> Slot {
        Cells::as_slot(self.word(index))
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        self.words().map(Cells::as_slot)
    }

    fn as_slot(cell: &AtomicUsize) -> Slot {
        // SAFETY: a cell lasts as long as its world, and only references or null are stored in it.
        unsafe { Slot::at(Address::of(cell)) }
    }
}

#[derive(Default)]
pub(super) struct RootTable {
    cells: Cells,
    free: Mutex<Vec<usize>>,
}

impl RootTable {
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.cells.slots()
    }
}

/// Keeps an object alive, and follows it when it moves. Make, use and drop it in managed mode.
pub struct Root {
    world: Arc<World>,
    index: usize,
    slot: Slot,
}

impl Root {
    /// # Safety
    /// The calling thread is in managed mode in the root's world, and does not use the result after
    /// its next safe point.
    pub unsafe fn load(&self) -> Option<ObjectRef> {
        self.slot.load()
    }

    pub fn belongs_to(&self, world: &Arc<World>) -> bool {
        Arc::ptr_eq(&self.world, world)
    }

    pub fn set(&self, object: Option<ObjectRef>) {
        self.slot.store(object);
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.set(None);
        self.world.roots.free.lock().push(self.index);
    }
}

/// Pairs of weak cells: an owner, then a target.
#[derive(Default)]
pub(super) struct WeakTable {
    cells: Cells,
    /// For each clump of cells, a generation that nothing in it is younger than. A young collection
    /// skips the older clumps, as it skips the old heap.
    ages: Cells,
    recycling: Mutex<Recycling>,
}

#[derive(Default)]
struct Recycling {
    free: Vec<usize>,
    /// Handles to hand out before looking for dead owners again, which keeps the search linear.
    until_next_search: usize,
}

impl WeakTable {
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.cells.slots()
    }

    /// Visits the slots that may refer to generation `oldest` or a younger one, and learns their ages
    /// from `generation`, for next time.
    pub fn visit_up_to(&self, oldest: u8, generation: impl Fn(ObjectRef) -> u8, mut visit: impl FnMut(Slot)) {
        for (clump, age) in self.ages.words().enumerate() {
            if age.load(Relaxed) <= oldest.into() {
                let youngest = self.slots_of(clump).filter_map(Slot::load).map(&generation).min();
                age.store(youngest.unwrap_or(u8::MAX).into(), Relaxed);
                self.slots_of(clump).for_each(&mut visit);
            }
        }
    }

    fn slots_of(&self, clump: usize) -> impl Iterator<Item = Slot> {
        let end = self.cells.length.load(SeqCst).min((clump + 1) * CLUMP);
        (clump * CLUMP..end).map(|index| self.cells.slot(index))
    }

    /// The write barrier of this table: whatever is stored may be young.
    fn store(&self, index: usize, object: Option<ObjectRef>) {
        self.cells.slot(index).store(object);
        self.ages.word(index / CLUMP).store(0, Relaxed);
    }

    /// Adds a pair of cells. The caller holds the lock.
    fn grow(&self) -> usize {
        let index = self.cells.grow(2);
        if index.is_multiple_of(CLUMP) {
            self.ages.grow(1);
        }
        index
    }

    fn insert(&self, owner: ObjectRef, target: Option<ObjectRef>) -> usize {
        let mut recycling = self.recycling.lock();
        if recycling.free.is_empty() && recycling.until_next_search == 0 {
            let owners = self.cells.slots().enumerate().step_by(2);
            recycling.free.extend(owners.filter(|(_, owner)| owner.load().is_none()).map(|(index, _)| index));
            recycling.until_next_search = self.cells.length.load(SeqCst) / 4;
        }
        recycling.until_next_search = recycling.until_next_search.saturating_sub(1);
        let index = recycling.free.pop().unwrap_or_else(|| self.grow());
        self.store(index, Some(owner));
        self.store(index + 1, target);
        index
    }
}

/// A small number that stands for a weak reference. Mini has no finalizers, so a handle is not
/// freed but has an *owner*: once that object has died, the number is given out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WeakHandle(pub u32);

/// None of these is a safe point.
impl Mutator {
    pub fn root(&self, object: Option<ObjectRef>) -> Root {
        let table = &self.world.roots;
        let mut free = table.free.lock();
        let index = free.pop().unwrap_or_else(|| table.cells.grow(1));
        let slot = table.cells.slot(index);
        slot.store(object);
        Root { world: Arc::clone(&self.world), index, slot }
    }

    /// Neither `owner` nor `target` is kept alive by the handle.
    pub fn new_weak_handle(&self, owner: ObjectRef, target: Option<ObjectRef>) -> WeakHandle {
        WeakHandle((self.world.weak.insert(owner, target) / 2) as u32)
    }

    pub fn set_weak_target(&self, handle: WeakHandle, target: Option<ObjectRef>) {
        self.world.weak.store(handle.0 as usize * 2 + 1, target);
    }

    /// Where a handle's target is kept, to be read through the collector.
    ///
    /// # Safety
    /// What is loaded from the slot is not used after the thread's next safe point.
    pub unsafe fn weak_slot(&self, handle: WeakHandle) -> Slot {
        self.world.weak.cells.slot(handle.0 as usize * 2 + 1)
    }
}
