//! The generational heap as a [`Collector`]: what it asks of the compiler, and the `GC.*` calls.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::collect::{Kind, Request};
use super::collecting::Generational;
use super::design::Marking;
use super::large::LARGE_FROM;
use super::map::OLDEST;
use super::no_gc::NoGcRegion;
use super::policy::Method;
use super::region::REGION_SIZE;
use crate::events::Reason;
use crate::gc::{
    Allocation, Bump, Cards, Collector, FastPaths, Footprint, Latency, NoGcRegionError, WhileMarking,
};
use crate::object::{NewObject, ObjectRef};
use crate::platform;
use crate::threads::Mutator;

/// `GCCollectionMode.Optimized` collects once this much of gen0's budget is spent.
const NEARLY_SPENT_PERCENT: usize = 70;

// SAFETY: objects move only in a pause, which stops at safe points and takes every buffer away. What a pause
// keeps and updates is the contract of `Policy`. The tables belong to the map, and are committed with the heap.
unsafe impl Collector for Generational {
    fn fast_paths(&self) -> FastPaths {
        let (map, design) = (&*self.map, self.design);
        let bump =
            Bump { large_from: LARGE_FROM, largest_group: design.largest_group, placement: design.placement };
        let cards = Cards {
            heap_start: map.small.start,
            heap_size: map.large.end - map.small.start,
            ranks: map.ranks.biased(),
            region_shift: map.ranks.shift(),
            cards: map.cards.cards.biased(),
            card_shift: map.cards.cards.shift(),
            bundles: map.cards.bundles.biased(),
            bundle_shift: map.cards.bundles.shift(),
            is_marking: map.marking_flag(),
            while_marking: match design.marking {
                Marking::IncrementalUpdate => WhileMarking::Watch {
                    table: map.watch.written.biased(),
                    shift: map.watch.written.shift(),
                },
                Marking::Snapshot => WhileMarking::KeepOverwritten,
            },
            born_young_up_to: design.born_young_up_to,
            placement: design.placement,
        };
        FastPaths::Precise { allocation: Allocation::Bump(bump), barrier: Some(cards) }
    }

    fn wants_calls(&self) -> bool {
        !self.settings.compiled_new
    }

    fn detach(&self, thread: &Mutator) {
        let mut space = self.space.lock(thread);
        // SAFETY: it has just been taken from its thread.
        unsafe { space.take_back(thread.take_buffer()) };
    }

    fn keep_in_snapshot(&self, thread: &Mutator, object: ObjectRef) {
        if self.map.is_in_snapshot(object.address()) && !self.map.marks.is_marked(object.address()) {
            self.map.overwritten.add(thread.id(), object);
        }
    }

    fn allocate(&self, thread: &Mutator, new: NewObject) -> Option<ObjectRef> {
        self.allocate_large(thread, new)
    }

    fn refill(&self, thread: &Mutator, bytes: usize) -> bool {
        self.refill_buffer(thread, bytes)
    }

    fn collect(&self, thread: &Mutator, generation: u32, reason: Reason) {
        if self.settings.collect {
            let generation = generation.min(OLDEST.into()) as u8;
            self.collecting(thread).collect(Request::AtLeast(generation), reason);
        }
    }

    fn stress_step(&self, thread: &Mutator, step: u64) {
        if self.settings.collect {
            self.collecting(thread).stress(step);
        }
    }

    fn bytes_in_use(&self, thread: &Mutator) -> usize {
        let space = self.space.lock(thread);
        let unused = thread.buffer();
        space.object_bytes() - (unused.end - unused.start)
    }

    fn collection_count(&self, generation: u32) -> u64 {
        self.collections.get(generation as usize).map_or(0, |count| count.load(Relaxed))
    }

    fn max_generation(&self) -> u32 {
        OLDEST.into()
    }

    /// As in .NET, a frozen object is older than any generation.
    fn generation_of(&self, object: ObjectRef) -> u32 {
        self.map.generation(object.address()).map_or(i32::MAX as u32, u32::from)
    }

    fn start_no_gc_region(&self, thread: &Mutator, bytes: usize) -> Result<bool, NoGcRegionError> {
        let mut collecting = self.collecting(thread);
        let space = || self.space.lock(thread);
        // As in .NET, a twentieth more allows for what the threads' buffers leave unused.
        let allowance = bytes.saturating_add(bytes.div_ceil(20));
        if !matches!(space().no_gc, NoGcRegion::Off) {
            return Err(NoGcRegionError::AlreadyStarted);
        }
        if allowance > space().limit {
            return Err(NoGcRegionError::TooLarge);
        }
        // Its second pause would fall inside the region.
        collecting.finish_background();
        let fits = || allowance.next_multiple_of(REGION_SIZE) <= space().room();
        if !fits() && self.settings.collect {
            collecting.collect(Request::AtLeast(OLDEST), Reason::NoGcRegion);
        }
        if !fits() {
            return Ok(false);
        }
        let mut space = space();
        space.no_gc = NoGcRegion::On {
            small_limit: space.nursery.bytes + allowance,
            large_limit: space.large.bytes + allowance,
        };
        Ok(true)
    }

    fn end_no_gc_region(&self, thread: &Mutator) -> Result<(), NoGcRegionError> {
        self.space.lock(thread).no_gc.end()
    }

    fn latency(&self, thread: &Mutator) -> Latency {
        if self.space.lock(thread).no_gc.is_on() {
            Latency::NoGcRegion
        } else if self.settings.background {
            Latency::Interactive
        } else {
            Latency::Batch
        }
    }

    fn compact(&self, thread: &Mutator) {
        if self.settings.collect {
            self.collecting(thread).collect(Request::Exactly(Kind::Full(Method::Compact)), Reason::Induced);
        }
    }

    fn is_collection_near(&self, thread: &Mutator) -> bool {
        let nursery = &self.space.lock(thread).nursery;
        nursery.bytes * 100 > nursery.collect_at * NEARLY_SPENT_PERCENT
    }

    fn add_memory_pressure(&self, thread: &Mutator, bytes: i64) {
        let heap_bytes = self.bytes_in_use(thread);
        let is_due_after = |bytes| {
            let mut pressure = self.pressure.lock();
            pressure.change(bytes, self.collection_count(OLDEST.into()));
            pressure.is_due(heap_bytes, platform::now())
        };
        if !is_due_after(bytes) || bytes < 0 || !self.settings.collect {
            return;
        }
        let mut collecting = self.collecting(thread);
        // Another thread may have collected while this one waited, or may be collecting in the background.
        if is_due_after(0) && collecting.state.cycle.is_none() {
            let start = platform::now();
            collecting.collect(Request::ByBudget, Reason::MemoryPressure);
            self.pressure.lock().note_collection(start, platform::now());
        }
    }

    fn spend_spare_time(&self, thread: &Mutator, until: Duration) -> bool {
        self.leave_time_to_background(thread, until)
    }

    fn may_collect(&self, thread: &Mutator) -> bool {
        self.settings.collect && !self.space.lock(thread).no_gc.is_on()
    }

    fn footprint(&self, thread: &Mutator) -> Footprint {
        let space = self.space.lock(thread);
        let idle_bytes = space.regions.idle_bytes() + space.large.idle_bytes();
        Footprint { heap_bytes: space.resident(), used_bytes: space.resident() - idle_bytes }
    }
}
