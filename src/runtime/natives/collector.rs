//! `GC` and `WeakReference`.

use super::table::natives;
use crate::gc::NoGcRegionError;
use crate::object::Object;
use crate::runtime::Blocking;
use crate::threads::WeakHandle;

natives! {
    Collect(thread: Blocking, generation: u32) = thread.collect(generation);
    CollectionCount(thread: Leaf, generation: u32) -> i32 = thread.collection_count(generation) as i32;
    MaxGeneration(thread: Leaf) -> u32 = thread.max_generation();
    GenerationOf(thread: Leaf, object: Object) -> u32 = thread.generation_of(object);

    HeapBytes(thread: Blocking) -> u64 = thread.bytes_in_use() as u64;
    AllocatedBytes(thread: Leaf) -> u64 = thread.bytes_allocated_by_all() as u64;
    ThreadAllocatedBytes(thread: Leaf) -> u64 = thread.bytes_allocated() as u64;
    PauseNanoseconds(thread: Leaf) -> u64 = thread.total_pause().as_nanos() as u64;

    StartNoCollectionRegion(thread: Blocking, bytes: u64) -> bool =
        thread.start_no_gc_region(bytes as usize).unwrap_or_else(|error| fail(thread, error));
    EndNoCollectionRegion(thread: Blocking) = thread.end_no_gc_region().unwrap_or_else(|error| fail(thread, error));

    NewWeakSlot(thread: Leaf, owner: Object) -> u32 = thread.new_weak_handle(owner).0;
    WeakTarget(thread: Blocking, slot: u32) -> Option<Object<'_>> = thread.weak_target(WeakHandle(slot));
    SetWeakTarget(thread: Leaf, slot: u32, target: Option<Object>) = thread.set_weak_target(WeakHandle(slot), target);
}

fn fail(thread: &Blocking, error: NoGcRegionError) -> ! {
    let type_name = match error {
        NoGcRegionError::TooLarge => "System.ArgumentOutOfRangeException",
        _ => "System.InvalidOperationException",
    };
    thread.fail(type_name, &error.to_string())
}
