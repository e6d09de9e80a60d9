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

use super::progress::Progress;
use super::sync::Mutex;
use crate::events::ThreadId;
use crate::object::{Address, ObjectRef, Slot};

const GENERATIONS: usize = 3;
/// A list with room for no more than this many objects is not worth shrinking.
const SMALL_LIST: usize = 1 << 16;

/// A collector locks both mutexes in a stopped world, so no thread may be stopped with one. There is no safe point
/// under them, and a collector that stops threads by signals has them take its own lock first.
#[derive(Default)]
pub(super) struct Finalization {
    registered: Registered,
    /// A batch for each collection, and none is empty. No order is promised within one, but programs that print
    /// from their finalizers show .NET's: newest first.
    queue: Mutex<VecDeque<Vec<ObjectRef>>>,
    /// How many objects have ever been queued, and how many of them the finalizer thread is done with.
    /// It takes the batches in order.
    pub queued: Progress,
    pub finished: Progress,
    /// The finalizer thread, or 0 until there is one.
    thread: AtomicU32,
}

/// No object is younger than the number of its list, so a young collection reads only the first lists.
/// It is aligned so that a thread that registers shares no cache line with the finalizer thread.
#[derive(Default)]
#[repr(align(64))]
struct Registered(Mutex<[Vec<Hidden>; GENERATIONS]>);

/// A reference with its bits flipped. A list that grows is copied through vector registers, where a conservative
/// collector would find real addresses and keep their objects for as long as the thread sleeps.
#[derive(Clone, Copy)]
struct Hidden(usize);

impl Hidden {
    fn new(object: ObjectRef) -> Hidden {
        Hidden(!object.address().0)
    }

    fn reveal(self) -> ObjectRef {
        // SAFETY: this was made from a reference, and every collection that moves or frees the object updates it.
        unsafe { ObjectRef::at(Address(!self.0)) }
    }
}

/// What the program's threads use.
impl Finalization {
    pub fn register(&self, object: ObjectRef) {
        self.registered.0.lock()[0].push(Hidden::new(object));
    }

    pub fn take_next(&self) -> Option<ObjectRef> {
        let mut queue = self.queue.lock();
        let batch = queue.front_mut()?;
        let next = batch.pop();
        if batch.is_empty() {
            queue.pop_front();
        }
        next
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
    /// For each generation.
    pub fn registered_counts(&self) -> [usize; GENERATIONS] {
        self.registered.0.lock().each_ref().map(Vec::len)
    }

    /// How many objects have been queued that the finalizer thread has yet to finish with.
    pub fn pending_count(&self) -> usize {
        let finished = self.finished.count();
        (self.queued.count() - finished) as usize
    }

    pub fn for_each_registered(&self, visit: impl FnMut(ObjectRef)) {
        self.registered.0.lock().iter().flatten().map(|entry| entry.reveal()).for_each(visit);
    }

    /// The slots are good until the queue next changes.
    pub fn for_each_queued_slot(&self, visit: impl FnMut(Slot)) {
        self.queue.lock().iter_mut().flatten().map(as_slot).for_each(visit);
    }

    /// Replaces each object that may be of generation `oldest` or a younger one with what `survivor` says of
    /// it. The dead are queued, or just forgotten if their finalizers are suppressed. Returns the slots of
    /// those that were queued, which are good until the queue next changes.
    pub fn update(&self, oldest: u8, survivor: impl Fn(ObjectRef) -> Option<ObjectRef>) -> Vec<Slot> {
        let mut dead = Vec::new();
        for list in self.registered.0.lock().iter_mut().take(usize::from(oldest) + 1) {
            // A burst of objects must not cost memory for good.
            if list.capacity() > SMALL_LIST.max(4 * list.len()) {
                list.shrink_to(list.capacity() / 2);
            }
            list.retain_mut(|entry| {
                let survivor = survivor(entry.reveal());
                match survivor {
                    Some(moved) => *entry = Hidden::new(moved),
                    None if entry.reveal().take_suppression() => {}
                    None => dead.push(*entry),
                }
                survivor.is_some()
            });
        }
        if dead.is_empty() {
            return Vec::new();
        }
        let mut queue = self.queue.lock();
        self.queued.add(dead.len() as u64);
        queue.push_back(dead.into_iter().map(Hidden::reveal).collect());
        queue.back_mut().into_iter().flatten().map(as_slot).collect()
    }

    /// After a collection of the generations up to `oldest`: moves the promoted to the lists of their new ones.
    pub fn regroup(&self, oldest: u8, generation: impl Fn(ObjectRef) -> u8) {
        let mut registered = self.registered.0.lock();
        for number in (0..GENERATIONS - 1).filter(|&number| number <= oldest.into()).rev() {
            let (list, older) = registered[number..].split_first_mut().expect("the number is of a list");
            list.retain(|&entry| {
                let rise = usize::from(generation(entry.reveal())).saturating_sub(number).min(older.len());
                if rise > 0 {
                    older[rise - 1].push(entry);
                }
                rise == 0
            });
        }
    }
}

fn as_slot(entry: &mut ObjectRef) -> Slot {
    // SAFETY: the entry holds a reference, and a collector stores only the same object's new address in it.
    unsafe { Slot::at(Address::of(std::ptr::from_mut(entry))) }
}
