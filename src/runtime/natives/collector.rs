//! `GC` and `WeakReference`.

use super::table::natives;
use crate::events::Reason;
use crate::gc::NoGcRegionError;
use crate::object::ObjectRef;
use crate::runtime::ManagedThread;
use crate::threads::WeakHandle;

natives! {
    Blocking Collect(thread, generation: u32) = thread.collector().collect(thread, generation, Reason::Induced);
    Leaf CollectionCount(thread, generation: u32) -> i32 = thread.heap().collector().collection_count(generation) as i32;
    Leaf MaxGeneration(thread) -> u32 = thread.heap().collector().max_generation();
    Leaf GenerationOf(thread, object: ObjectRef) -> u32 = thread.heap().collector().generation_of(object);

    Blocking HeapBytes(thread) -> u64 = thread.collector().bytes_in_use(thread) as u64;
    Leaf AllocatedBytes(thread) -> u64 = allocated_by_all(thread) as u64;
    Leaf ThreadAllocatedBytes(thread) -> u64 = thread.bytes_allocated() as u64;
    Leaf PauseNanoseconds(thread) -> u64 = thread.world().total_pause().as_nanos() as u64;

    Blocking StartNoCollectionRegion(thread, bytes: u64) -> bool =
        or_fail(thread, thread.collector().start_no_gc_region(thread, bytes as usize));
    Blocking EndNoCollectionRegion(thread) = or_fail(thread, thread.collector().end_no_gc_region(thread));

    Leaf NewWeakSlot(thread, owner: ObjectRef) -> u32 = thread.new_weak_handle(owner, None).0;
    Blocking WeakTarget(thread, slot: u32) -> Option<ObjectRef> =
        thread.collector().read_weak(thread, thread.weak_slot(WeakHandle(slot)));
    Leaf SetWeakTarget(thread, slot: u32, target: Option<ObjectRef>) = thread.set_weak_target(WeakHandle(slot), target);
}

fn allocated_by_all(thread: &ManagedThread) -> usize {
    // Asking for the thread's own count adds its current buffer to the total.
    thread.bytes_allocated();
    thread.world().bytes_allocated()
}

fn or_fail<T>(thread: &ManagedThread, outcome: Result<T, NoGcRegionError>) -> T {
    outcome.unwrap_or_else(|error| {
        let type_name = match error {
            NoGcRegionError::TooLarge => "System.ArgumentOutOfRangeException",
            _ => "System.InvalidOperationException",
        };
        thread.fail(type_name, &error.to_string())
    })
}
