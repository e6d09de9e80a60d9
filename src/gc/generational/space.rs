//! All that the allocation lock guards: the nursery, the free memory, and the heap's limit.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::design::Design;
use super::large::{LARGE_FROM, LargeHeap};
use super::map::{HeapMap, RegionState};
use super::no_gc::NoGcRegion;
use super::pool::RegionPool;
use super::region::{REGION_SIZE, Region};
use crate::gc::GcContext;
use crate::object::{Address, fill_gap};
use crate::platform::PAGE_SIZE;

/// The nursery comes first, so that a refill writes to just one cache line, which has the lock too.
#[repr(C)]
pub struct Space {
    pub nursery: Nursery,
    pub no_gc: NoGcRegion,
    pub regions: RegionPool,
    pub large: LargeHeap,
    /// The bytes of the small objects that have survived a collection.
    pub survivor_bytes: usize,
    /// With more [`Space::object_bytes`] than this, allocators help the background collection.
    pub help_from: usize,
    /// The idle bytes that the nursery leaves for the next collection to copy into. Then a growing heap has its page
    /// faults in one allocating thread, and not in a pause.
    pub kept_for_copying: usize,
    /// The most memory that the heap may hold.
    pub limit: usize,
    map: Arc<HeapMap>,
    context: Arc<GcContext>,
}

/// The part of gen0 that has been allocated since the last collection.
#[derive(Default)]
#[repr(C)]
pub struct Nursery {
    /// What is left of the last region.
    pub open: Range<Address>,
    /// Handed out to threads, less what they have given back.
    pub bytes: usize,
    /// A collection is due when `bytes` has reached this.
    pub collect_at: usize,
    /// How much a refill hands out.
    pub quantum: usize,
    open_is_zero: bool,
    pub regions: Vec<Region>,
}

/// Memory for a thread to allocate in. It does any zeroing itself, once it has let go of the lock.
pub struct Grant {
    pub range: Range<Address>,
    pub is_zero: bool,
}

impl Space {
    pub fn new(map: &Arc<HeapMap>, context: &Arc<GcContext>, design: Design) -> Space {
        Space {
            nursery: Nursery::default(),
            no_gc: NoGcRegion::Off,
            regions: RegionPool::new(map, context.is_verifying(), design.prefaults),
            large: LargeHeap::new(map),
            survivor_bytes: 0,
            help_from: usize::MAX,
            kept_for_copying: 0,
            limit: context.max_heap.max(map.small.end - map.small.start),
            map: Arc::clone(map),
            context: Arc::clone(context),
        }
    }

    /// Takes back the unused end of a buffer. It is handed out again only if nothing lies after it.
    ///
    /// # Safety
    /// `unused` has just been taken from a thread, which got it from [`Space::grant_buffer`].
    #[inline]
    pub unsafe fn take_back(&mut self, unused: Range<Address>) {
        if unused.is_empty() {
            return;
        }
        self.nursery.bytes -= unused.end - unused.start;
        if unused.end == self.nursery.open.start {
            self.nursery.open.start = unused.start;
            // The buffer may be unused from its start, where no object need begin next time.
            self.map.starts.forget(unused);
        } else {
            // SAFETY: no object is there, by this function's contract.
            unsafe { fill_gap(unused) };
        }
    }

    /// Whether a buffer with room for `bytes` has to come from another region.
    #[inline]
    pub fn needs_region(&self, bytes: usize) -> bool {
        self.nursery.open.end - self.nursery.open.start < bytes
    }

    /// Ends allocation in the nursery's last region, and gives the part that a filler now has.
    pub fn close_region(&mut self) -> Range<Address> {
        let rest = mem::take(&mut self.nursery.open);
        // SAFETY: the open part has been given to no thread.
        unsafe { fill_gap(rest.clone()) };
        rest
    }

    /// A buffer of gen0 with room for `bytes`.
    #[inline]
    pub fn grant_buffer(&mut self, bytes: usize) -> Option<Grant> {
        if self.needs_region(bytes) {
            self.grow_nursery()?;
        }
        let nursery = &mut self.nursery;
        let start = nursery.open.start;
        nursery.open.start = nursery.open.end.min(start + bytes.max(nursery.quantum));
        nursery.bytes += nursery.open.start - start;
        Some(Grant { range: start..nursery.open.start, is_zero: nursery.open_is_zero })
    }

    fn grow_nursery(&mut self) -> Option<()> {
        let is_idle_scarce = self.regions.idle_bytes() <= self.kept_for_copying;
        let fresh = if is_idle_scarce { self.take_fresh_region() } else { None };
        let (region, is_zero) = fresh.or_else(|| self.take_region())?;
        self.close_region();
        self.map.label(region, 0, RegionState::InUse);
        self.map.starts.clear(region);
        self.nursery.regions.push(region);
        (self.nursery.open, self.nursery.open_is_zero) = (region.range(), is_zero);
        Some(())
    }

    /// Room for a large object.
    pub fn grant_large(&mut self, size: usize) -> Option<Grant> {
        if let Some(start) = self.large.take_idle(size) {
            return Some(Grant { range: start..start + size, is_zero: false });
        }
        self.make_room(size.next_multiple_of(PAGE_SIZE))?;
        let start = self.large.take_fresh(size)?;
        self.context.note_heap_size(self.resident());
        Some(Grant { range: start..start + size, is_zero: true })
    }

    /// A free region, and whether it reads as zero.
    pub fn take_region(&mut self) -> Option<(Region, bool)> {
        if let Some(region) = self.regions.take_idle() {
            return Some((region, false));
        }
        self.make_room(REGION_SIZE)?;
        self.take_fresh_region()
    }

    /// The same from the system, if the limit allows that as the heap is.
    fn take_fresh_region(&mut self) -> Option<(Region, bool)> {
        if self.resident() + REGION_SIZE > self.limit {
            return None;
        }
        let region = self.regions.take_fresh()?;
        self.regions.prefault((self.limit - self.resident()) / 2);
        self.context.note_heap_size(self.resident());
        Some((region, true))
    }

    /// Makes sure that the heap may take `bytes` more from the system, if need be by giving some back.
    fn make_room(&mut self, bytes: usize) -> Option<()> {
        if bytes <= self.room() && self.resident() + bytes > self.limit {
            self.regions.release_reserve();
            self.regions.release_all_but(0);
            self.large.release_idle();
        }
        (self.resident() + bytes <= self.limit).then_some(())
    }

    /// The memory that the heap holds, free space included.
    pub fn resident(&self) -> usize {
        self.regions.resident() + self.large.resident()
    }

    /// How much more memory can be put to use.
    pub fn room(&self) -> usize {
        self.limit - self.resident() + self.regions.idle_bytes() + self.large.idle_bytes()
    }

    /// Whether nine tenths of the limit are in use.
    pub fn is_nearly_full(&self) -> bool {
        self.room() < self.limit / 10
    }

    /// Makes sure, if it can, that `bytes` of small objects will fit in new regions of two generations.
    pub fn make_room_to_copy(&mut self, bytes: usize) -> bool {
        // At worst each region ends in a gap that the largest of them just fails to fill.
        let regions = bytes / (REGION_SIZE - LARGE_FROM) + 2;
        regions <= self.room() / REGION_SIZE && self.regions.commit_ahead(regions).is_some()
    }

    /// The bytes of all objects, dead or alive, and of the threads' buffers.
    pub fn object_bytes(&self) -> usize {
        self.nursery.bytes + self.survivor_bytes + self.large.bytes
    }

    /// Whether the heap has grown further than the background collection has earned.
    pub fn needs_help(&self) -> bool {
        self.object_bytes() > self.help_from
    }

    /// The addresses that small and large objects have had so far.
    pub fn extents(&self) -> [Range<Address>; 2] {
        [self.regions.extent(), self.large.extent()]
    }
}
