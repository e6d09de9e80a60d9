//! The objects that the program took a reference to out of the old heap, before a background mark had come to
//! them. It serves marking from a [snapshot](super::Marking::Snapshot).

use std::mem;

use parking_lot::Mutex;

use crate::events::ThreadId;
use crate::object::ObjectRef;

/// Threads share a list only if there are more of them than this.
const LISTS: usize = 16;

#[derive(Default)]
pub struct Overwritten {
    lists: Box<[List; LISTS]>,
}

/// It is aligned so that two threads do not fight over a cache line. Nothing passes a safe point with the lock.
#[derive(Default)]
#[repr(align(64))]
struct List(Mutex<Vec<ObjectRef>>);

impl Overwritten {
    pub fn add(&self, thread: ThreadId, object: ObjectRef) {
        self.lists[thread as usize % LISTS].0.lock().push(object);
    }

    /// Empties the lists.
    pub fn take(&self) -> impl Iterator<Item = Vec<ObjectRef>> {
        self.lists.iter().map(|list| mem::take(&mut *list.0.lock()))
    }
}
