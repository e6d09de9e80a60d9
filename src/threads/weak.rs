//! A table of weak handles: references that a collector updates and clears, but does not follow.

use std::sync::atomic::Ordering::Relaxed;

use super::cells::Cells;
use super::sync::Mutex;
use crate::object::{ObjectRef, Slot};

/// So many neighbouring cells share an age. No segment of [`Cells`] ends inside a clump.
const CLUMP: usize = 64;

#[derive(Default)]
pub(super) struct WeakCells {
    cells: Cells,
    /// For each clump of cells, a generation that nothing in it is younger than. A young collection
    /// skips the older clumps, as it skips the old heap.
    ages: Cells,
}

impl WeakCells {
    pub fn is_empty(&self) -> bool {
        self.cells.len() == 0
    }

    pub fn slot(&self, index: usize) -> Slot {
        self.cells.slot(index)
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectRef> {
        self.cells.slots().filter_map(Slot::load)
    }

    /// The write barrier of this table: whatever is stored may be young.
    pub fn store(&self, index: usize, object: Option<ObjectRef>) {
        self.cells.slot(index).store(object);
        self.ages.word(index / CLUMP).store(0, Relaxed);
    }

    /// Replaces each object that may be of generation `oldest` or a younger one with what `survivor` says of
    /// it, and learns the ages from `generation`, for next time.
    pub fn update(
        &self,
        oldest: u8,
        generation: impl Fn(ObjectRef) -> u8,
        survivor: impl Fn(ObjectRef) -> Option<ObjectRef>,
    ) {
        for (clump, age) in self.ages.words().enumerate() {
            if age.load(Relaxed) > oldest.into() {
                continue;
            }
            let mut youngest = u8::MAX;
            for slot in self.cells.slots_from(clump * CLUMP).take(CLUMP) {
                if let Some(object) = slot.load() {
                    youngest = youngest.min(generation(object));
                    slot.store(survivor(object));
                }
            }
            age.store(youngest.into(), Relaxed);
        }
    }

    /// The caller holds the table's lock.
    fn grow(&self) -> usize {
        let index = self.cells.grow();
        if index.is_multiple_of(CLUMP) {
            self.ages.grow();
        }
        index
    }
}

/// A handle is an index into both columns. It is never freed, but has an *owner*: once that object has
/// died, the index is given out again.
#[derive(Default)]
pub(super) struct WeakTable {
    pub owners: WeakCells,
    pub targets: WeakCells,
    recycling: Mutex<Recycling>,
}

#[derive(Default)]
struct Recycling {
    free: Vec<usize>,
    /// Handles to hand out before looking for dead owners again, which keeps the search linear.
    until_next_search: usize,
}

impl WeakTable {
    pub fn insert(&self, owner: ObjectRef) -> usize {
        let mut recycling = self.recycling.lock();
        if recycling.free.is_empty() && recycling.until_next_search == 0 {
            let owners = self.owners.cells.slots().enumerate();
            recycling.free.extend(owners.filter(|(_, owner)| owner.load().is_none()).map(|(index, _)| index));
            recycling.until_next_search = self.owners.cells.len() / 2;
        }
        recycling.until_next_search = recycling.until_next_search.saturating_sub(1);
        let index = recycling.free.pop().unwrap_or_else(|| {
            self.targets.grow();
            self.owners.grow()
        });
        self.owners.store(index, Some(owner));
        self.targets.store(index, None);
        index
    }
}
