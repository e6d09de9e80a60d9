//! `GC`, `WeakReference` and the finalizer thread.

use std::time::Duration;

use super::table::natives;
use super::text::leave;
use crate::gc::{Heap, NoGcRegionError};
use crate::object::Object;
use crate::threads::{WeakHandle, Weakness};

natives! {
    Collect(thread: Blocking, generation: u32) = thread.collect(generation);
    Compact(thread: Blocking) = thread.with_collector(Heap::compact);
    IsCollectionNear(thread: Blocking) -> bool = thread.with_collector(Heap::is_collection_near);
    AddMemoryPressure(thread: Blocking, bytes: i64) = thread.with_collector(|heap, thread| heap.add_memory_pressure(thread, bytes));
    LatencyMode(thread: Blocking) -> u32 = thread.with_collector(Heap::latency) as u32;
    CollectionCount(thread: Leaf, generation: u32) -> i32 = thread.collection_count(generation) as i32;
    MaxGeneration(thread: Leaf) -> u32 = thread.max_generation();
    GenerationOf(thread: Leaf, object: Object) -> u32 = thread.generation_of(object);

    HeapBytes(thread: Blocking) -> u64 = thread.bytes_in_use() as u64;
    AllocatedBytes(thread: Leaf) -> u64 = thread.bytes_allocated_by_all() as u64;
    ThreadAllocatedBytes(thread: Leaf) -> u64 = thread.bytes_allocated() as u64;
    PauseNanoseconds(thread: Leaf) -> u64 = thread.total_pause().as_nanos() as u64;

    StartNoCollectionRegion(thread: Blocking, bytes: u64) -> i32 =
        thread.start_no_gc_region(bytes as usize).map_or_else(refuse, i32::from);
    EndNoCollectionRegion(thread: Blocking) -> i32 = thread.end_no_gc_region().map_or_else(refuse, |()| 1);

    NewWeakSlot(thread: Leaf, owner: Object, is_long: bool) -> u32 =
        thread.new_weak_handle(owner, if is_long { Weakness::Long } else { Weakness::Short }).0;
    OwnsWeakSlot(thread: Leaf, owner: Object, slot: u32) -> bool = thread.owns_weak_handle(owner, WeakHandle(slot));
    WeakTarget(thread: Leaf, slot: u32) -> Option<Object<'_>> = thread.weak_target(WeakHandle(slot));
    HasWeakTarget(thread: Leaf, slot: u32) -> bool = thread.has_weak_target(WeakHandle(slot));
    SetWeakTarget(thread: Leaf, slot: u32, target: Option<Object>) = thread.set_weak_target(WeakHandle(slot), target);

    RegisterFinalizer(thread: Leaf, object: Object) = thread.register_finalizer(object);
    SuppressFinalizer(thread: Leaf, object: Object) = thread.suppress_finalizer(object);
    WaitForFinalizable(thread: Blocking) = thread.with_collector(|_, thread| thread.wait_for_finalizable());
    TakeFinalizable(thread: Leaf) -> Option<Object<'_>> = thread.take_finalizable();
    CountFinalized(thread: Leaf) = thread.count_finalized();
    FinalizedCount(thread: Leaf) -> u64 = thread.finalized_count();
    WaitForFinalizers(thread: Blocking) = thread.with_collector(|_, thread| thread.wait_for_finalizers(Duration::MAX));
}

/// Leaves the error's message, and gives the number by which `GC.RegionOutcome` knows its kind.
fn refuse(error: NoGcRegionError) -> i32 {
    leave(&error.to_string());
    if matches!(error, NoGcRegionError::TooLarge) { 2 } else { 3 }
}
