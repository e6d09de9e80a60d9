//! Marking on several threads, which can stop at any time and go on later.
//!
//! Each worker has a stack of *grey* objects: ones that have been found but not looked at. A worker with
//! plenty puts a packet of them in a shared pool, where one with none finds it. When time is up they all put
//! back what they have left. The trace is over when the pool is empty and no worker is busy.
//!
//! An object is marked when it comes off a stack, not when it goes on. By then its size is known, so one
//! atomic operation both claims it and marks all its words. One that lies far from the last first waits in a
//! prefetch queue, while the worker goes on with others.

use std::mem;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::crew::Spin;
use super::time_box::TimeBox;
use crate::gc::generational::map::HeapMap;
use crate::gc::generational::walk::{for_each_slot_backwards, prefetch_neighbours};
use crate::gc::prefetch_queue::PrefetchQueue;
use crate::object::layout::WORD;
use crate::object::{Address, ObjectRef, Slot};

/// The most objects in a packet. A worker keeps no more than two packets' worth to itself.
const PACKET: usize = 2048;
/// A large object is scanned in slices of this many bytes, so that no step is long.
const SLICE: usize = 16 << 10;
/// Scanning so many bytes counts as one more unit of work.
const BYTES_PER_WORK: usize = 64;
/// An object this close to the last has most likely been prefetched as its neighbour.
const NEAR: usize = 1024;

/// What a trace marks. It follows no reference out of that.
pub trait Scope: Copy + Sync {
    /// Whether the survivors stay where they are for long, so that it pays to note where each starts.
    const NOTES_STARTS: bool;

    /// It is asked about null and frozen objects too.
    fn includes(self, map: &HeapMap, address: Address) -> bool;
}

enum Packet {
    Grey(Vec<ObjectRef>),
    /// A marked large object, and where its unscanned part starts.
    Elements(ObjectRef, Address),
}

/// The bytes of the objects that have been marked.
#[derive(Clone, Copy, Default)]
pub struct Live {
    pub small: usize,
    pub large: usize,
}

#[derive(Default)]
pub struct Trace {
    pool: Mutex<Pool>,
    /// Set by a worker that has found the pool empty.
    is_work_wanted: AtomicBool,
}

#[derive(Default)]
struct Pool {
    packets: Vec<Packet>,
    /// How many workers have grey objects of their own.
    busy: usize,
    live: Live,
}

impl Trace {
    /// Adds objects to trace from. Each is in the scope, and may be marked already.
    pub fn add(&self, grey: &[ObjectRef]) {
        self.pool.lock().packets.extend(grey.chunks(PACKET).map(|chunk| Packet::Grey(chunk.to_vec())));
    }

    /// Marks what those reach within `scope`, until time is up. Returns whether it has marked it all.
    pub fn run(&self, map: &HeapMap, scope: impl Scope, time: &TimeBox) -> bool {
        time.run(|| {
            let mut worker = Worker { trace: self, scope, grey: Vec::new(), live: Live::default() };
            while let Some(packet) = self.take(time) {
                worker.work_on(map, packet, time);
            }
            let total = &mut self.pool.lock().live;
            total.small += worker.live.small;
            total.large += worker.live.large;
        });
        self.pool.lock().packets.is_empty()
    }

    pub fn live(&self) -> Live {
        self.pool.lock().live
    }

    /// Waits for a packet, unless the trace is over or time is up. The worker then counts as busy.
    fn take(&self, time: &TimeBox) -> Option<Packet> {
        let mut patience = Spin::default();
        while !time.is_up() {
            let mut pool = self.pool.lock();
            if let Some(packet) = pool.packets.pop() {
                pool.busy += 1;
                return Some(packet);
            }
            if pool.busy == 0 {
                break;
            }
            drop(pool);
            self.is_work_wanted.store(true, Relaxed);
            patience.wait();
        }
        None
    }

    fn put(&self, packet: Packet) {
        self.pool.lock().packets.push(packet);
    }
}

struct Worker<'a, S> {
    trace: &'a Trace,
    scope: S,
    grey: Vec<ObjectRef>,
    live: Live,
}

impl<S: Scope> Worker<'_, S> {
    /// Follows a packet to its end, or until time is up.
    fn work_on(&mut self, map: &HeapMap, packet: Packet, time: &TimeBox) {
        match packet {
            Packet::Grey(mut objects) => self.grey.append(&mut objects),
            Packet::Elements(array, start) => {
                self.scan_slice(map, array, start);
                time.spend(SLICE / BYTES_PER_WORK);
            }
        }
        while !self.grey.is_empty() {
            let work = match time.is_shared() {
                true => self.scan::<true>(map, time.round()),
                false => self.scan::<false>(map, time.round()),
            };
            time.spend(work);
            if time.is_up() {
                break;
            }
            self.share();
        }
        self.trace.add(&self.grey);
        self.grey.clear();
        self.trace.pool.lock().busy -= 1;
    }

    /// Gives away the bottom of the stack. In a tree, those are the largest branches.
    fn share(&mut self) {
        let is_wanted = self.grey.len() > 1 && self.trace.is_work_wanted.load(Relaxed);
        if is_wanted || self.grey.len() > 2 * PACKET {
            self.trace.is_work_wanted.store(false, Relaxed);
            let half = self.grey.len() / 2;
            self.trace.add(self.grey.drain(..half).as_slice());
        }
    }

    /// Does about `round` units of work, and says how many. Atomic marking is slower, so it is only for when
    /// the trace is `SHARED` with other threads.
    #[inline(never)]
    fn scan<const SHARED: bool>(&mut self, map: &HeapMap, round: usize) -> usize {
        let scope = self.scope;
        let mut grey = mem::take(&mut self.grey);
        let mut far = PrefetchQueue::new();
        let mut last = Address::NULL;
        let mut visits = 0;
        let mut bytes = 0;
        loop {
            let has_time = visits + bytes / BYTES_PER_WORK < round;
            let next = match if has_time { grey.pop() } else { None } {
                Some(near) if near.address().0.wrapping_sub(last.0).wrapping_add(NEAR) < 2 * NEAR => {
                    Some(near)
                }
                Some(object) => {
                    map.marks.prefetch(object.address());
                    far.add(object, object.address());
                    if !far.is_full() {
                        continue;
                    }
                    far.take()
                }
                None => far.take(),
            };
            let Some(object) = next else { break };
            last = object.address();
            visits += 1;
            if map.is_large(last) {
                self.mark_large(map, object);
                continue;
            }
            let size = object.size();
            if !map.marks.claim::<SHARED>(last, size) {
                continue;
            }
            if S::NOTES_STARTS {
                // SAFETY: an object starts there. If it is moved later, its region's starts are cleared.
                unsafe { map.starts.note(last) };
            }
            bytes += size;
            prefetch_neighbours(last);
            for_each_slot_backwards(
                object,
                #[inline(always)]
                |slot| push_if_in_scope(map, scope, &mut grey, slot),
            );
        }
        self.grey = grey;
        self.live.small += bytes;
        visits + bytes / BYTES_PER_WORK
    }

    #[cold]
    fn mark_large(&mut self, map: &HeapMap, object: ObjectRef) {
        if map.marks.claim::<true>(object.address(), WORD) {
            self.live.large += object.size();
            if object.descriptor().has_references() {
                self.trace.put(Packet::Elements(object, object.address()));
            }
        }
    }

    fn scan_slice(&mut self, map: &HeapMap, array: ObjectRef, start: Address) {
        let end = start + SLICE;
        if end < array.address() + array.size() {
            self.trace.put(Packet::Elements(array, end));
        }
        array.for_each_slot_in(start..end, |slot| push_if_in_scope(map, self.scope, &mut self.grey, slot));
        // Neighbours in an array tend to be neighbours in memory, and are best read in their own order.
        self.grey.reverse();
    }
}

/// The slot is read once, since the program may be writing to it.
#[inline(always)]
fn push_if_in_scope(map: &HeapMap, scope: impl Scope, grey: &mut Vec<ObjectRef>, slot: Slot) {
    if let Some(target) = slot.load().filter(|target| scope.includes(map, target.address())) {
        grey.push(target);
    }
}
