//! Free lists of a thread's own, as bdwgc's `THREAD_LOCAL_ALLOC` keeps. Unity builds without it.
//!
//! A thread takes the lock once for a whole list of tiny cells, and then pops them with no lock.

use super::blocks::Blocks;
use super::cell::{Cell, FreeList};
use super::size_class::SizeClass;
use crate::threads::{Mutator, StoppedWorld, ThreadRecord};

struct LocalLists([FreeList; SizeClass::TINY_COUNT]);

/// The thread's own list for `class`, if that is a tiny one.
#[inline]
pub fn list_of(thread: &Mutator, class: SizeClass) -> Option<&FreeList> {
    let lists = thread.collector_state(|| LocalLists(std::array::from_fn(|_| FreeList::default())));
    lists.0.get(class.index())
}

pub fn forget_lists(thread: &Mutator) {
    lists_of(thread).for_each(FreeList::forget);
}

/// The shared lists are simply emptied after each collection, but a thread may have been stopped
/// halfway through popping one of its own. So those stay, and are marked to keep the sweep off them.
pub fn mark_lists(stopped: &StoppedWorld, blocks: &Blocks) {
    cells(stopped).filter_map(|cell| blocks.find(cell.address())).for_each(|hit| hit.mark.set());
}

/// The cells on all threads' lists.
pub fn cells(stopped: &StoppedWorld) -> impl Iterator<Item = Cell> {
    // SAFETY: the other threads are stopped, and this one is collecting.
    stopped.threads().flat_map(lists_of).flat_map(|list| unsafe { list.cells() })
}

fn lists_of(thread: &ThreadRecord) -> impl Iterator<Item = &FreeList> {
    thread.existing_collector_state::<LocalLists>().into_iter().flat_map(|lists| &lists.0)
}
