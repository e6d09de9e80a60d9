//! Sizes, kinds, the trigger, growth and the limit.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::events::Reason;
use crate::gc::boehm::settings::Settings;
use crate::gc::boehm::size_class::{BLOCK_SIZE, Kind, SizeClass};
use crate::gc::boehm::state::Boehm;
use crate::gc::harness::{BYTES, ENTRIES, NODE, OBJECTS, slot_of, value_of};
use crate::gc::{FastPaths, GcContext, NoGcRegionError, OutOfMemory};
use crate::object::{NewObject, Role, TypeDescriptor};

#[test]
fn compiled_code_needs_no_stack_maps_or_polls_and_a_barrier_only_if_incremental() {
    let paths = Harness::new("boehm").heap.fast_paths();
    assert!(matches!(paths, FastPaths::Conservative { barrier: Some(_) }));
    let paths = Harness::new("boehm:incremental=off").heap.fast_paths();
    assert_eq!(paths, FastPaths::Conservative { barrier: None });
}

#[test]
fn the_extra_byte_makes_a_32_byte_object_take_48() {
    here(&Harness::new("boehm"), |thread| {
        let [first, second] = [(); 2].map(|()| thread.allocate(&LEAF, 0));
        assert_eq!((first.size(), second.address() - first.address()), (32, 48));
    });
}

#[test]
fn classes_are_every_granule_to_384_bytes_and_then_fill_their_blocks() {
    let mut cells: Vec<usize> =
        (24..4096).filter_map(|size| SizeClass::of(Kind::Typed, size)).map(SizeClass::cell_size).collect();
    assert_eq!(cells.len(), 2048 - 24, "2,048 bytes and up are large");
    assert!(cells.iter().zip(24..).all(|(&cell, size)| cell > size));
    cells.dedup();
    let (tiny, shared) = cells.split_at(23);
    assert!(tiny.iter().copied().eq((32..=384).step_by(16)));
    assert_eq!(shared, [448, 512, 672, 800, 1024, 1344, 2048]);
}

#[test]
fn the_kind_follows_from_the_descriptor() {
    let class = |references| TypeDescriptor::fixed(9, "Wide", Role::Class, 1000, references, &["Field"]);
    assert_eq!([&LEAF, &BYTES].map(Kind::of), [Kind::PointerFree; 2]);
    assert_eq!([&NODE, &ENTRIES, &class(&[60 * 8])].map(Kind::of), [Kind::Typed; 3]);
    assert_eq!([&OBJECTS, &class(&[61 * 8])].map(Kind::of), [Kind::Conservative; 2]);
}

#[test]
fn reused_memory_is_zeroed_in_every_kind_and_size() {
    for harness in [Harness::new("boehm:min-trigger=8K"), unverified("boehm:min-trigger=8K")] {
        here(&harness, |thread| {
            for length in [1, 40, 200, 3000].repeat(100) {
                let bytes = thread.allocate(&BYTES, length);
                // SAFETY: the elements of an array that only this test has.
                let bytes = unsafe {
                    std::slice::from_raw_parts_mut(bytes.elements().as_ptr::<u8>(), length as usize)
                };
                assert!(bytes.iter().all(|&byte| byte == 0));
                bytes.fill(0xFF);
                for array in [&OBJECTS, &ENTRIES].map(|descriptor| thread.allocate(descriptor, length)) {
                    array.for_each_slot(|slot| assert_eq!(slot.load(), None));
                    thread.store(array, length as usize - 1, Some(array));
                }
            }
        });
        assert!(harness.collections().len() > 50);
    }
}

#[test]
fn an_address_never_changes() {
    let harness = Harness::new("boehm");
    let head = elsewhere(&harness, |thread| list(thread, 1000));
    let addresses = || std::iter::successors(head.get(), |&node| slot_of(node, 0).load()).collect::<Vec<_>>();
    let before = addresses();
    churn_until_collected(&harness);
    collect_fully(&harness);
    assert_eq!(addresses(), before);
    assert!(before.into_iter().map(value_of).eq((0..1000).rev()));
}

/// The bytes of garbage that it takes to start a collection while 6 MB of nodes are alive.
fn trigger_of(spec: &str) -> usize {
    let harness = unverified(spec);
    let _live = elsewhere(&harness, |thread| list(thread, (6 << 20) / 48));
    collect_fully(&harness);
    let before = harness.world.bytes_allocated();
    churn_until_collected(&harness);
    (harness.world.bytes_allocated() - before) / 32 * 48
}

#[test]
fn the_trigger_is_a_third_of_the_scanning_work_or_a_sixth_if_incremental() {
    assert!((2 << 20..(2 << 20) + (64 << 10)).contains(&trigger_of("boehm")));
    // Tested only when the heap runs out of blocks, so up to one growth late.
    assert!((4 << 20..8 << 20).contains(&trigger_of("boehm:incremental=off")));
    assert!((5 << 20..(5 << 20) + 2 * BLOCK_SIZE).contains(&trigger_of("boehm:min-trigger=5M")));
}

#[test]
fn large_garbage_starts_collections_and_its_blocks_are_reused() {
    for spec in ["boehm", "boehm:incremental=off", "boehm:markers=2"] {
        let harness = unverified(spec);
        here(&harness, |thread| (0..2000).for_each(|round| _ = thread.allocate(&BYTES, 50_000 + round * 20)));
        assert!(harness.collections().iter().all(|collection| collection.reason == Reason::LargeAllocation));
        assert!(harness.heap.context().peak_heap_size() < 4 << 20, "{spec}");
    }
}

#[test]
fn the_limit_gives_out_of_memory_and_the_heap_recovers() {
    for spec in ["boehm", "boehm:incremental=off", "boehm:thread-local=on"] {
        let harness = Harness::with(spec, Options { max_heap: 1 << 20, ..Options::default() });
        let mut kept = elsewhere(&harness, |thread| {
            let cells = std::iter::from_fn(|| thread.try_allocate(&BYTES, 200).ok());
            cells.map(|object| thread.root(object)).collect::<Vec<_>>()
        });
        assert!(kept.len() * 240 > 950 << 10, "{spec}: the heap was not full");
        assert_eq!(harness.collections().pop().unwrap().reason, Reason::OutOfMemory);
        kept.clear();
        assert!(elsewhere(&harness, |thread| thread.try_allocate(&BYTES, 100_000).is_ok()), "{spec}");
    }
}

#[test]
fn with_the_collector_off_the_heap_only_grows() {
    let harness =
        Harness::with("boehm:collect=off", Options { max_heap: 4 << 20, stress: 1, ..Options::default() });
    here(&harness, |thread| {
        (0..50_000).for_each(|_| _ = thread.allocate(&LEAF, 0));
        thread.collect_all();
        assert_eq!(thread.heap.collector().bytes_in_use(thread), 50_000usize.div_ceil(85) * BLOCK_SIZE);
        assert_eq!(thread.try_allocate(&BYTES, 3 << 20), Err(OutOfMemory));
    });
    assert!(harness.collections().is_empty());
}

#[test]
fn a_no_gc_region_ignores_its_budget_and_blocks_even_an_induced_collection() {
    let harness = Harness::new("boehm");
    here(&harness, |thread| {
        let collector = thread.heap.collector();
        assert_eq!(collector.end_no_gc_region(thread), Err(NoGcRegionError::NotStarted));
        assert_eq!(collector.start_no_gc_region(thread, 1), Ok(true));
        assert_eq!(collector.start_no_gc_region(thread, 1), Err(NoGcRegionError::AlreadyStarted));
        (0..20_000).for_each(|_| _ = thread.allocate(&LEAF, 0));
        thread.collect_all();
        assert_eq!(collector.collection_count(0), 0);
        assert_eq!(collector.end_no_gc_region(thread), Ok(()));
    });
    assert_eq!(churn_until_collected(&harness).number, 1);
}

#[test]
fn every_object_is_counted_whatever_its_kind_and_size() {
    let count_with = |given| {
        let harness = Harness::new("boehm");
        let settings = Settings::read(&mut crate::gc::Settings::parse("boehm", given).unwrap()).unwrap();
        let context = GcContext::new(Arc::clone(&harness.world), 1 << 20, None).unwrap();
        let boehm = Boehm::new(settings, Arc::new(context)).unwrap();
        here(&harness, |thread| {
            for (descriptor, length) in [(&NODE, 0), (&LEAF, 0), (&OBJECTS, 3), (&BYTES, 10_000)] {
                boehm.allocate_object(thread, NewObject { descriptor, length }).unwrap();
            }
        });
        boehm.object_count.0.load(Relaxed)
    };
    assert_eq!(["", "thread-local=on", "count-objects=off"].map(count_with), [4, 4, 0]);
}
