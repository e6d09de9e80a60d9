//! The storage of the tables of handles.
//!
//! A collector reads a table while a stopped thread may be in the middle of adding to it. So cells never
//! move, and only those who add or remove take a lock.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::object::{Address, Slot};

const FIRST_SEGMENT: usize = 64;

/// An array of words that grows by segments, each twice the size of the one before.
#[derive(Default)]
pub(super) struct Cells {
    segments: [OnceLock<Box<[AtomicUsize]>>; 26],
    length: AtomicUsize,
}

impl Cells {
    /// Adds a null cell, and returns its index. The caller holds its table's lock.
    pub fn grow(&self) -> usize {
        let index = self.len();
        let (segment, _) = locate(index);
        self.segments[segment]
            .get_or_init(|| (0..FIRST_SEGMENT << segment).map(|_| AtomicUsize::new(0)).collect());
        self.length.store(index + 1, SeqCst);
        index
    }

    pub fn len(&self) -> usize {
        self.length.load(SeqCst)
    }

    pub fn word(&self, index: usize) -> &AtomicUsize {
        &self.words_from(index)[0]
    }

    pub fn words(&self) -> impl Iterator<Item = &AtomicUsize> {
        let cells = self.segments.iter().map_while(OnceLock::get).flat_map(|segment| segment.iter());
        cells.take(self.len())
    }

    pub fn slot(&self, index: usize) -> Slot {
        as_slot(self.word(index))
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.words().map(as_slot)
    }

    /// The slots from `index` to the end of its segment. Those that have not been added yet are null.
    pub fn slots_from(&self, index: usize) -> impl Iterator<Item = Slot> {
        self.words_from(index).iter().map(as_slot)
    }

    fn words_from(&self, index: usize) -> &[AtomicUsize] {
        let (segment, offset) = locate(index);
        &self.segments[segment].get().expect("a handle names a cell that exists")[offset..]
    }
}

/// The segment of a cell, and its place there.
fn locate(index: usize) -> (usize, usize) {
    let segment = (index / FIRST_SEGMENT + 1).ilog2() as usize;
    (segment, index + FIRST_SEGMENT - (FIRST_SEGMENT << segment))
}

fn as_slot(cell: &AtomicUsize) -> Slot {
    // SAFETY: a cell lasts as long as its world, and only references or null are stored in one that is
    // used as a slot.
    unsafe { Slot::at(Address::of(cell)) }
}
