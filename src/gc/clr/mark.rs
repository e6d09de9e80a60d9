//! Marking: finding what is reachable without moving it. A blocking gen2 collection marks every
//! generation in one go. A background one marks only gen2, in steps, while the program runs.

use std::io;
use std::ops::Range;

use super::map::{HeapMap, OLDEST};
use super::walk::{for_each_slot_backwards, prefetch_neighbours};
use crate::object::layout::{MIN_OBJECT_SIZE, WORD};
use crate::object::{Address, ObjectRef};
use crate::platform::{Reservation, prefetch};

/// How many objects wait between being prefetched and being scanned.
const LOOKAHEAD: usize = 8;
/// A large object is scanned in slices of this many bytes, so that no step is long.
const SLICE: usize = 32 << 10;
/// The part of the stack that keeps its memory between collections.
const RESIDENT_STACK: usize = 64 << 10;

pub struct Marker {
    /// Small objects that are marked but not scanned. Each is pushed once, and there are addresses
    /// for as many as the heap can hold, so it never overflows.
    stack: Reservation,
    depth: usize,
    /// Large objects that are marked, and where the unscanned part of each starts.
    large: Vec<(ObjectRef, Address)>,
    /// The generations that are being marked.
    condemned: Range<u8>,
    /// The bytes of the small objects that have been scanned, by generation.
    pub live: [usize; 3],
}

impl Marker {
    pub fn new(map: &HeapMap) -> io::Result<Marker> {
        let most_objects = (map.small.end - map.small.start) / MIN_OBJECT_SIZE;
        let stack = Reservation::committed(most_objects * WORD)?;
        Ok(Marker { stack, depth: 0, large: Vec::new(), condemned: 0..0, live: [0; 3] })
    }

    /// Starts a mark of the generations from `youngest` up. All mark bits are clear.
    pub fn begin(&mut self, youngest: u8) {
        self.large.clear();
        (self.depth, self.condemned, self.live) = (0, youngest..OLDEST + 1, [0; 3]);
    }

    /// Returns the memory of a stack that has been deep.
    pub fn release_stack(&mut self) {
        if self.depth == 0 {
            let start = self.stack.start();
            // SAFETY: the stack is empty.
            unsafe { self.stack.release(start + RESIDENT_STACK..start + self.stack.size()) };
        }
    }

    /// Marks the object at `address`, and queues it for scanning. It may be null or frozen.
    #[inline(always)]
    pub fn keep(&mut self, map: &HeapMap, address: Address) {
        let is_condemned =
            map.generation(address).is_some_and(|generation| self.condemned.contains(&generation));
        if is_condemned && map.marks.mark(address) {
            match map.is_large(address) {
                true => self.queue_large(map, address),
                false => self.push(address),
            }
        }
    }

    /// Counts an object that is entering gen2 as marked and scanned.
    #[inline(never)]
    pub fn adopt(&mut self, map: &HeapMap, object: ObjectRef) {
        map.marks.mark_whole(object.address(), object.size());
        self.live[OLDEST as usize] += object.size();
        self.keep_targets(map, object);
    }

    /// Keeps all that `object` refers to.
    #[inline(always)]
    pub fn keep_targets(&mut self, map: &HeapMap, object: ObjectRef) {
        for_each_slot_backwards(
            object,
            #[inline(always)]
            |slot| self.keep(map, slot.load_address()),
        );
    }

    /// Scans once more the marked gen2 objects in `written`, a unit of the write watch.
    pub fn rescan(&mut self, map: &HeapMap, written: Range<Address>) {
        if map.generation(written.start) == Some(OLDEST) {
            map.for_each_object_in(written.clone(), |object| {
                if map.marks.is_marked(object.address()) {
                    object.for_each_slot_in(written.clone(), |slot| self.keep(map, slot.load_address()));
                }
            });
        }
    }

    /// Scans about `bytes` of queued objects. Returns whether none is left.
    pub fn scan(&mut self, map: &HeapMap, bytes: usize) -> bool {
        let mut scanned = 0;
        while scanned < bytes {
            if self.depth > 0 {
                scanned += self.scan_small(map, bytes - scanned);
            } else if let Some((object, start)) = self.large.pop() {
                if start + SLICE < object.address() + object.size() {
                    self.large.push((object, start + SLICE));
                }
                object.for_each_slot_in(start..start + SLICE, |slot| self.keep(map, slot.load_address()));
                scanned += SLICE;
            } else {
                return true;
            }
        }
        false
    }

    /// Returns the bytes scanned. Each object passes through a short queue on its way from the
    /// stack, which gives its cache line time to arrive.
    fn scan_small(&mut self, map: &HeapMap, bytes: usize) -> usize {
        let mut queue = [Address::NULL; LOOKAHEAD];
        let (mut entered, mut left, mut scanned) = (0, 0, 0);
        loop {
            while entered - left < LOOKAHEAD && self.depth > 0 && scanned < bytes {
                let address = self.pop();
                prefetch(address.0);
                queue[entered % LOOKAHEAD] = address;
                entered += 1;
            }
            if entered == left {
                return scanned;
            }
            // SAFETY: only references are pushed, and what is being marked does not move.
            let object = unsafe { ObjectRef::at(queue[left % LOOKAHEAD]) };
            left += 1;
            prefetch_neighbours(object.address());
            let size = object.size();
            map.marks.mark_whole(object.address(), size);
            self.live[map.generation(object.address()).unwrap_or(OLDEST) as usize] += size;
            scanned += size;
            self.keep_targets(map, object);
        }
    }

    #[cold]
    fn queue_large(&mut self, map: &HeapMap, address: Address) {
        let object = map.large_object_at(address).filter(|object| object.descriptor().has_references());
        self.large.extend(object.map(|object| (object, address)));
    }

    #[inline(always)]
    fn push(&mut self, object: Address) {
        assert!(self.depth < self.stack.size() / WORD);
        // SAFETY: this word is within the stack, as just asserted.
        unsafe { Address(self.stack.start() + self.depth * WORD).store_word(object.0) };
        self.depth += 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Address {
        self.depth -= 1;
        // SAFETY: `push` wrote this word.
        Address(unsafe { Address(self.stack.start() + self.depth * WORD).load_word() })
    }
}
