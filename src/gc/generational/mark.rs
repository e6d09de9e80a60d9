//! Marking: finding what is reachable without moving it.
//!
//! A marker follows references only into the generations that are *condemned*. A blocking collection
//! marks them in one go. A background one marks gen2 in steps, while the program runs.

use std::io;
use std::ops::{Range, RangeInclusive};

use super::map::{HeapMap, OLDEST};
use super::walk::{for_each_slot_backwards, walk};
use crate::gc::finalization::Revive;
use crate::gc::mark_stack::MarkStack;
use crate::gc::prefetch_queue::PrefetchQueue;
use crate::object::{Address, ObjectRef, Slot};
use crate::threads::Traced;

/// A large object is scanned in slices of this many bytes, so that no step is long.
const SLICE: usize = 32 << 10;

pub struct Marker {
    /// Small objects that are marked but not scanned.
    stack: MarkStack<ObjectRef>,
    /// Large objects that are marked, and where the unscanned part of each starts.
    large: Vec<(ObjectRef, Address)>,
    condemned: Range<u8>,
    /// The bytes of the small objects that have been scanned, by generation.
    pub live: [usize; 3],
}

impl Marker {
    pub fn new() -> io::Result<Marker> {
        let stack = MarkStack::new()?;
        Ok(Marker { stack, large: Vec::new(), condemned: 0..0, live: [0; 3] })
    }

    /// Starts a mark of these generations, whose mark bits are clear.
    pub fn begin(&mut self, condemned: RangeInclusive<u8>) {
        self.abandon();
        self.condemned = *condemned.start()..condemned.end() + 1;
        self.live = [0; 3];
    }

    /// Forgets the objects that are still to be scanned.
    pub fn abandon(&mut self) {
        while self.stack.pop().is_some() {}
        self.stack.overflowed = false;
        self.large.clear();
    }

    /// Returns the memory of a stack that has been deep.
    pub fn release_stack(&mut self) {
        if self.stack.is_empty()
            && !self.stack.overflowed
            && let Ok(small) = MarkStack::new()
        {
            self.stack = small;
        }
    }

    /// Marks `object` and queues it for scanning, if it is condemned and not marked yet.
    #[inline(always)]
    pub fn keep(&mut self, map: &HeapMap, object: Option<ObjectRef>) {
        let Some(object) = object else { return };
        if self.is_condemned(map, object.address()) && map.marks.mark(object.address()) {
            match map.is_large(object.address()) {
                true => self.queue_large(object),
                false => self.stack.push(object),
            }
        }
    }

    /// Keeps all that `object` refers to.
    #[inline(always)]
    pub fn keep_targets(&mut self, map: &HeapMap, object: ObjectRef) {
        for_each_slot_backwards(
            object,
            #[inline(always)]
            |slot| self.keep(map, slot.load()),
        );
    }

    /// Scans once more the marked gen2 objects in `written`, a page of the write watch.
    pub fn rescan(&mut self, map: &HeapMap, written: Range<Address>) {
        if map.generation(written.start) != Some(OLDEST) {
            return;
        }
        let rescan = |object: ObjectRef| {
            if map.marks.is_marked(object.address()) {
                object.for_each_slot_in(written.clone(), |slot| self.keep(map, slot.load()));
            }
        };
        // SAFETY: the range is in gen2, as just checked.
        unsafe { map.for_each_object_in(written.clone(), Address::NULL, rescan) };
    }

    /// Scans about `bytes` of queued objects. Returns whether none is left.
    pub fn scan(&mut self, map: &HeapMap, bytes: usize) -> bool {
        let mut scanned = 0;
        while scanned < bytes {
            if !self.stack.is_empty() {
                scanned += self.scan_small(map, bytes - scanned);
            } else if let Some((object, start)) = self.large.pop() {
                if start + SLICE < object.address() + object.size() {
                    self.large.push((object, start + SLICE));
                }
                object.for_each_slot_in(start..start + SLICE, |slot| self.keep(map, slot.load()));
                scanned += SLICE;
            } else if self.stack.overflowed {
                self.queue_unscanned(map);
            } else {
                return true;
            }
        }
        false
    }

    /// Returns the bytes scanned.
    #[inline(never)]
    fn scan_small(&mut self, map: &HeapMap, bytes: usize) -> usize {
        let mut queue = PrefetchQueue::new();
        let mut scanned = 0;
        loop {
            while !queue.is_full()
                && scanned < bytes
                && let Some(object) = self.stack.pop()
            {
                queue.add(object, object.address());
            }
            let Some(object) = queue.take() else { return scanned };
            let size = object.size();
            map.marks.mark_whole(object.address(), size);
            self.live[map.generation(object.address()).unwrap_or(OLDEST) as usize] += size;
            scanned += size;
            self.keep_targets(map, object);
        }
    }

    #[inline(always)]
    fn is_condemned(&self, map: &HeapMap, address: Address) -> bool {
        map.generation(address).is_some_and(|generation| self.condemned.contains(&generation))
    }

    #[cold]
    fn queue_large(&mut self, object: ObjectRef) {
        if object.descriptor().has_references() {
            self.large.push((object, object.address()));
        }
    }

    /// Finds the objects that a full stack had no room for. Such an object has only its first bit
    /// set, so it ends a plug and reaches beyond it.
    #[cold]
    fn queue_unscanned(&mut self, map: &HeapMap) {
        self.stack.overflowed = false;
        for region in map.regions_in_use() {
            if !self.is_condemned(map, region.start()) {
                continue;
            }
            for plug in map.marks.plugs(region) {
                let queue_if_unscanned = |object: ObjectRef, size| {
                    if object.address() + size > plug.end {
                        self.stack.push(object);
                    }
                };
                // SAFETY: the objects that start in a plug are marked, and have no gap between them.
                unsafe { walk(plug.clone(), queue_if_unscanned) };
            }
        }
    }
}

/// A marker that has nothing left to scan.
pub struct EndedMark<'a> {
    pub map: &'a HeapMap,
    pub marker: &'a mut Marker,
}

impl Traced for EndedMark<'_> {
    fn oldest(&self) -> u8 {
        self.marker.condemned.end - 1
    }

    fn generation(&self, object: ObjectRef) -> u8 {
        self.map.age(object)
    }

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        let address = object.address();
        (!self.marker.is_condemned(self.map, address) || self.map.marks.is_marked(address)).then_some(object)
    }
}

impl Revive for EndedMark<'_> {
    fn revive(&mut self, slots: Vec<Slot>) {
        slots.into_iter().for_each(|slot| self.marker.keep(self.map, slot.load()));
        self.marker.scan(self.map, usize::MAX);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gc::generational::map::RegionState;
    use crate::gc::generational::region::Region;
    use crate::gc::generational::tests::PLAIN;
    use crate::gc::harness::{NODE, slot_of};
    use crate::object::NewObject;

    #[test]
    fn objects_that_the_stack_had_no_room_for_are_found_again() {
        let map = HeapMap::new(1 << 20, PLAIN, false).unwrap();
        let region = Region::containing(map.small.start);
        map.commit(&region.range()).unwrap();
        map.label(region, 0, RegionState::InUse);
        let new = NewObject { descriptor: &NODE, length: 0 };
        // SAFETY: the region is committed, zeroed and unused, and these nodes do not overlap.
        let nodes = [0, 1, 2, 3].map(|index| unsafe { new.initialize(region.start() + index * new.size()) });
        slot_of(nodes[0], 0).store(Some(nodes[1]));
        slot_of(nodes[1], 0).store(Some(nodes[3]));

        let mut marker = Marker::new().unwrap();
        marker.begin(0..=0);
        marker.keep(&map, Some(nodes[0]));
        marker.scan(&map, 1);
        assert_eq!(marker.stack.pop(), Some(nodes[1]));
        marker.stack.overflowed = true;

        assert!(marker.scan(&map, usize::MAX));
        assert_eq!(nodes.map(|node| map.marks.is_marked(node.address())), [true, true, false, true]);
        assert_eq!(marker.live[0], 3 * new.size());
    }
}
