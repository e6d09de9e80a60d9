//! The large object heap. Copying these would cost more than it saves, so they never move: each
//! takes whole pages from a free list, and is swept along with gen2.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::frontier::Frontier;
use super::map::{HeapMap, pages_of};
use crate::object::{Address, ObjectRef};
use crate::platform::PAGE_SIZE;

/// The size from which an object is large.
pub const LARGE_FROM: usize = 85_000;

pub struct LargeHeap {
    map: Arc<HeapMap>,
    /// The start and size of each object.
    objects: Vec<(Address, usize)>,
    /// The same for those that a sweep has yet to come to. The unmarked ones are dead.
    unswept: Vec<(Address, usize)>,
    /// Free pages that still have their memory, and old bytes in it.
    idle: FreeRuns,
    /// The fewest bytes that `idle` has held since [`LargeHeap::take_unneeded`]. So many were not needed.
    least_idle: usize,
    /// Free pages that have no memory, and read as zero.
    fresh: FreeRuns,
    frontier: Frontier,
    /// The sum of the objects' sizes.
    pub bytes: usize,
    /// A gen2 collection is due when `bytes` has reached this.
    pub collect_at: usize,
    /// From this size on, an allocator waits for the background collection if the machine is short of memory.
    pub check_memory_at: usize,
}

impl LargeHeap {
    pub fn new(map: &Arc<HeapMap>) -> LargeHeap {
        let mut fresh = FreeRuns::default();
        fresh.add(map.large.clone());
        LargeHeap {
            map: Arc::clone(map),
            objects: Vec::new(),
            unswept: Vec::new(),
            idle: FreeRuns::default(),
            least_idle: 0,
            fresh,
            frontier: Frontier::new(&map.large),
            bytes: 0,
            collect_at: 0,
            check_memory_at: usize::MAX,
        }
    }

    /// Room for an object, which holds old bytes but costs no more memory.
    pub fn take_idle(&mut self, size: usize) -> Option<Address> {
        let start = self.idle.take(size.next_multiple_of(PAGE_SIZE))?;
        self.least_idle = self.least_idle.min(self.idle.bytes);
        self.bytes += size;
        Some(start)
    }

    /// Room for an object, which reads as zero.
    pub fn take_fresh(&mut self, size: usize) -> Option<Address> {
        let whole_pages = size.next_multiple_of(PAGE_SIZE);
        let start = self.fresh.take(whole_pages).or_else(|| {
            // Idle and fresh runs that lie side by side may be long enough together.
            self.release_idle();
            self.fresh.take(whole_pages)
        })?;
        if self.frontier.advance_to(&self.map, start + whole_pages).is_none() {
            self.fresh.add(pages_of(start, size));
            return None;
        }
        self.bytes += size;
        Some(start)
    }

    /// From now on, collections free the object that has been given this room, unless they mark it.
    pub fn list(&mut self, start: Address, size: usize) {
        self.objects.push((start, size));
    }

    /// All but the unswept. The world must be stopped, so that no object is still being made.
    pub fn objects(&self) -> impl Iterator<Item = ObjectRef> {
        self.objects.iter().filter_map(|&(start, _)| self.map.large_object_at(start))
    }

    /// The others. The unmarked among them are dead, and may refer to memory that has been used again.
    pub fn unswept_objects(&self) -> impl Iterator<Item = ObjectRef> {
        self.unswept.iter().filter_map(|&(start, _)| self.map.large_object_at(start))
    }

    /// Leaves the present objects to [`LargeHeap::sweep`].
    ///
    /// # Safety
    /// The world is stopped, and every live large object is marked.
    pub unsafe fn begin_sweep(&mut self) {
        self.unswept = mem::take(&mut self.objects);
    }

    /// Looks at up to `count` unswept objects, and frees the unmarked. Returns whether that was all of them.
    pub fn sweep(&mut self, count: usize) -> bool {
        for (start, size) in self.unswept.split_off(self.unswept.len().saturating_sub(count)) {
            if self.map.marks.is_marked(start) {
                self.map.marks.clear(start..start + 1);
                self.objects.push((start, size));
            } else {
                // SAFETY: the object is dead, by the contract of `begin_sweep`.
                unsafe { self.map.poison(start..start + size) };
                self.map.remove_large(pages_of(start, size));
                self.idle.add(pages_of(start, size));
                self.bytes -= size;
            }
        }
        self.unswept.is_empty()
    }

    /// Drops a mark or a sweep that is under way.
    pub fn clear_marks(&mut self) {
        self.objects.append(&mut self.unswept);
        self.objects.iter().for_each(|&(start, _)| self.map.marks.clear(start..start + 1));
    }

    /// How many idle bytes nothing has needed since the last call.
    pub fn take_unneeded(&mut self) -> usize {
        mem::replace(&mut self.least_idle, self.idle.bytes)
    }

    /// Returns idle pages to the system: up to `bytes`, which is whole pages. Says how many bytes it has.
    pub fn release(&mut self, bytes: usize) -> usize {
        let mut released = 0;
        while released < bytes
            && let Some(run) = self.idle.take_last(bytes - released)
        {
            released += run.end - run.start;
            // SAFETY: these pages are free.
            unsafe { self.map.release(run.clone()) };
            self.fresh.add(run);
        }
        self.least_idle = self.least_idle.min(self.idle.bytes);
        released
    }

    /// Returns all idle pages to the system.
    pub fn release_idle(&mut self) {
        self.release(self.idle.bytes);
    }

    /// The addresses that large objects have had so far.
    pub fn extent(&self) -> Range<Address> {
        self.frontier.used()
    }

    /// The bytes of the pages that have memory, idle ones included.
    pub fn resident(&self) -> usize {
        self.map.large.end - self.map.large.start - self.fresh.bytes
    }

    pub fn idle_bytes(&self) -> usize {
        self.idle.bytes
    }
}

/// Runs of free pages. Neighbours are merged, and a request takes from the shortest run that fits.
#[derive(Default)]
struct FreeRuns {
    by_address: BTreeMap<Address, usize>,
    by_size: BTreeSet<(usize, Address)>,
    bytes: usize,
}

impl FreeRuns {
    fn add(&mut self, mut run: Range<Address>) {
        if let Some((&start, &size)) = self.by_address.range(..run.start).next_back()
            && start + size == run.start
        {
            self.remove(start, size);
            run.start = start;
        }
        if let Some(&size) = self.by_address.get(&run.end) {
            self.remove(run.end, size);
            run.end += size;
        }
        self.by_address.insert(run.start, run.end - run.start);
        self.by_size.insert((run.end - run.start, run.start));
        self.bytes += run.end - run.start;
    }

    fn take(&mut self, wanted: usize) -> Option<Address> {
        let &(size, start) = self.by_size.range((wanted, Address::NULL)..).next()?;
        self.remove(start, size);
        if size > wanted {
            self.add(start + wanted..start + size);
        }
        Some(start)
    }

    /// The end of the run at the highest address, up to `most` bytes of it.
    fn take_last(&mut self, most: usize) -> Option<Range<Address>> {
        let (&start, &size) = self.by_address.last_key_value()?;
        let kept = size.saturating_sub(most);
        self.remove(start, size);
        if kept > 0 {
            self.add(start..start + kept);
        }
        Some(start + kept..start + size)
    }

    fn remove(&mut self, start: Address, size: usize) {
        self.by_address.remove(&start);
        self.by_size.remove(&(size, start));
        self.bytes -= size;
    }
}
