//! Sweeping or compacting, the heap's limit, and memory going back to the system.

use super::*;
use crate::gc::OutOfMemory;

/// The step of the stress round that promotes gen1, however little of it is alive.
const PROMOTE_GEN1: u64 = 11;

/// Makes 2 MB of old blocks, drops those whose index `dies`, and collects.
fn old_blocks_with_gaps(thread: &TestThread, dies: impl Fn(usize) -> bool) -> (Root, Vec<ObjectRef>) {
    let array = blocks(thread, 2000, KB);
    make_old(thread);
    let places = (0..2000).map(|index| element(&array, index)).collect();
    (0..2000).filter(|&index| dies(index)).for_each(|index| thread.store(held(&array), index, None));
    thread.collect_all();
    (array, places)
}

#[test]
fn a_few_gaps_are_swept_and_then_filled_by_promotion() {
    for collector in BOTH {
        let harness = Harness::new(collector);
        harness.run(|thread| {
            let (array, places) = old_blocks_with_gaps(thread, |index| index % 10 == 5);
            let collection = last_collection(&harness);
            assert!(!has_phase(&collection, "compact"));
            assert_eq!(element(&array, 1999), places[1999]);

            let newcomer = thread.root(block(thread, KB));
            thread.collect(0);
            thread.heap.collector().stress_step(thread, PROMOTE_GEN1);
            assert!(places.iter().skip(5).step_by(10).any(|&place| place == held(&newcomer)));
        });
    }
}

#[test]
fn a_fragmented_gen2_is_compacted_in_order() {
    for collector in BOTH {
        let harness = Harness::new(collector);
        harness.run(|thread| {
            let (array, places) = old_blocks_with_gaps(thread, |index| index % 2 == 0);
            let collection = last_collection(&harness);
            assert!(has_phase(&collection, "compact"));
            assert_ne!(element(&array, 1999), places[1999]);
            let neighbours = (1..1999).step_by(2).filter(|&index| {
                element(&array, index).address() + KB == element(&array, index + 2).address()
            });
            // All but the last of each region.
            assert!(neighbours.count() >= 995);
            assert_eq!(thread.heap.collector().bytes_in_use(thread), 1000 * KB + 16_024);
        });
    }
}

#[test]
fn compaction_lets_nearly_all_of_the_limit_be_used() {
    for collector in BOTH {
        let harness = limited(collector, 8 * MB);
        harness.run(|thread| {
            let mut kept = Vec::new();
            while let Ok(object) = thread.try_allocate(&BYTES, 1000) {
                kept.push(thread.root(object));
                _ = thread.try_allocate(&BYTES, 3000);
            }
            assert!(kept.len() * KB > 8 * MB / 100 * 95, "{} objects fitted", kept.len());
            assert_eq!(thread.try_allocate(&BYTES, MB as u32), Err(OutOfMemory));
            kept.clear();
            block(thread, 7 * MB);
        });
        assert!(harness.heap.context().peak_heap_size() <= 8 * MB);
    }
}

#[test]
fn the_smallest_heap_works() {
    for collector in BOTH {
        limited(collector, 1).run(|thread| assert_eq!(thread.try_allocate(&LEAF, 0), Err(OutOfMemory)));
        limited(collector, 64 * KB).run(|thread| {
            let list = list(thread, 100);
            (0..5000).for_each(|_| _ = block(thread, KB));
            assert!(nodes(&list).map(value_of).eq((0..100).rev()));
        });
    }
}

#[test]
fn an_induced_collection_returns_free_memory() {
    for collector in BOTH {
        let harness = unverified(&format!("{collector}:gen0=1M"));
        harness.run(|thread| {
            let kept = [blocks(thread, 1000, 16 * KB), blocks(thread, 16, MB)];
            thread.collect_all();
            assert!(last_collection(&harness).heap_size > 30 * MB);
            drop(kept);
            thread.collect_all();
            assert!(last_collection(&harness).heap_size <= 2 * MB);
        });
    }
}

#[test]
fn a_list_of_ten_million_nodes_is_copied_marked_and_compacted() {
    for collector in BOTH {
        const LENGTH: usize = 10_000_000;
        unverified(&format!("{collector}:gen0=64M")).run(|thread| {
            let list = list(thread, LENGTH);
            thread.heap.collector().collect(thread, 2, Reason::OutOfMemory);
            assert!(nodes(&list).map(value_of).eq((0..LENGTH).rev()));
        });
    }
}
