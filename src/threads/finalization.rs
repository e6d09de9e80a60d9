//! The objects whose finalizers have yet to run.
//!
//! ```text
//!  new ──► registered ──► queued ──► finalized: an object like any other
//!                 a collection    the finalizer
//!                 finds it dead   thread takes it
//! ```
//!
//! Being registered does not keep an object alive. Being queued does, so the queue is a root.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::lock::Mutex;
use super::progress::Progress;
use crate::events::ThreadId;
use crate::object::{Address, ObjectRef, Slot};

const GENERATIONS: usize = 3;
/// A list with room for no more than this many objects is not worth shrinking.
const SMALL_LIST: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Finalization {
    /// A collector locks this in a stopped world, so no thread may be stopped with it. There is no safe point
    /// under it, and a collector that stops threads by signals has them take its own lock first.
    lists: Mutex<Lists>,
    /// How many objects have ever been queued, and how many of them the finalizer thread is done with.
    /// It takes them in order.
    pub queued: Progress,
    pub finished: Progress,
    /// The finalizer thread, or 0 until there is one.
    thread: AtomicU32,
}

#[derive(Default)]
struct Lists {
    /// No object is younger than the number of its list, so a young collection reads only the first lists.
    registered: [Vec<ObjectRef>; GENERATIONS],
    queue: VecDeque<ObjectRef>,
}

/// What the program's threads use.
impl Finalization {
    pub fn register(&self, object: ObjectRef) {
        self.lists.lock().registered[0].push(object);
    }

    pub fn take_next(&self) -> Option<ObjectRef> {
        let queue = &mut self.lists.lock().queue;
        if let Some(capacity) = smaller_capacity(queue.len(), queue.capacity()) {
            queue.shrink_to(capacity);
        }
        queue.pop_front()
    }

    /// For the finalizer thread: sleeps until an object is queued.
    pub fn wait_for_work(&self) {
        self.queued.wait_for(self.finished.count() + 1, Duration::MAX);
    }

    pub fn appoint(&self, thread: ThreadId) {
        self.thread.store(thread, Relaxed);
    }

    pub fn is_run_by(&self, thread: ThreadId) -> bool {
        self.thread.load(Relaxed) == thread
    }
}

/// What a collector uses.
impl Finalization {
    pub fn has_registered(&self) -> bool {
        self.lists.lock().registered.iter().any(|list| !list.is_empty())
    }

    pub fn for_each_registered(&self, visit: impl FnMut(ObjectRef)) {
        self.lists.lock().registered.iter().flatten().copied().for_each(visit);
    }

    /// The slots are good until the queue next changes.
    pub fn for_each_queued_slot(&self, visit: impl FnMut(Slot)) {
        self.lists.lock().queue.iter_mut().map(as_slot).for_each(visit);
    }

    /// Replaces each object that may be of generation `oldest` or a younger one with what `survivor` says of
    /// it. The dead are queued, or just forgotten if their finalizers are suppressed. Returns the slots of
    /// those that were queued, which are good until the queue next changes.
    pub fn update(&self, oldest: u8, survivor: impl Fn(ObjectRef) -> Option<ObjectRef>) -> Vec<Slot> {
        let Lists { registered, queue } = &mut *self.lists.lock();
        let first_new = queue.len();
        for list in registered.iter_mut().take(usize::from(oldest) + 1) {
            if let Some(capacity) = smaller_capacity(list.len(), list.capacity()) {
                list.shrink_to(capacity);
            }
            let first_of_list = queue.len();
            list.retain_mut(|object| {
                let survivor = survivor(*object);
                match survivor {
                    Some(moved) => *object = moved,
                    None if object.take_suppression() => {}
                    None => queue.push_back(*object),
                }
                survivor.is_some()
            });
            // No order is promised, but programs that print from their finalizers show .NET's: newest first.
            reverse_from(queue, first_of_list);
        }
        self.queued.add((queue.len() - first_new) as u64);
        queue.range_mut(first_new..).map(as_slot).collect()
    }

    /// After a collection of the generations up to `oldest`: moves the promoted to the lists of their new ones.
    pub fn regroup(&self, oldest: u8, generation: impl Fn(ObjectRef) -> u8) {
        let registered = &mut self.lists.lock().registered;
        for number in (0..GENERATIONS - 1).filter(|&number| number <= oldest.into()).rev() {
            let (list, older) = registered[number..].split_first_mut().expect("the number is of a list");
            list.retain(|&object| {
                let rise = usize::from(generation(object)).saturating_sub(number).min(older.len());
                if rise > 0 {
                    older[rise - 1].push(object);
                }
                rise == 0
            });
        }
    }
}

fn reverse_from(queue: &mut VecDeque<ObjectRef>, first: usize) {
    let count = queue.len() - first;
    for offset in 0..count / 2 {
        queue.swap(first + offset, first + count - 1 - offset);
    }
}

/// What a list that is mostly empty should shrink to, so that a burst of objects does not cost memory for good.
fn smaller_capacity(length: usize, capacity: usize) -> Option<usize> {
    (capacity > SMALL_LIST && length < capacity / 4).then_some(capacity / 2)
}

fn as_slot(entry: &mut ObjectRef) -> Slot {
    // SAFETY: the entry holds a reference, and a collector stores only the same object's new address in it.
    unsafe { Slot::at(Address::of(std::ptr::from_mut(entry))) }
}
