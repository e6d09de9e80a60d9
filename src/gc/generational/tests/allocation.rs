//! Buffers, large objects, no-GC regions, and threads.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use super::*;
use crate::gc::NoGcRegionError;

/// The size of the buffer that a thread's next refill gives it, when it has none.
fn next_buffer(thread: &TestThread) -> usize {
    let first = thread.allocate(&LEAF, 0);
    thread.buffer().end - first.address()
}

#[test]
fn objects_follow_each_other_across_refills() {
    for collector in BOTH {
        Harness::new(collector).run(|thread| {
            let addresses: Vec<_> = (0..1000).map(|value| thread.node(value).address()).collect();
            assert!(addresses.windows(2).all(|pair| pair[1] - pair[0] == 40));
        });
    }
}

#[test]
fn a_refill_is_half_the_budget_but_from_1_to_8_kilobytes() {
    for collector in BOTH {
        for (setting, size) in [("", 8 * KB), ("gen0=6K", 3 * KB), ("gen0=1K", KB), ("quantum=256", 256)] {
            let spec = format!("{collector}:{setting}");
            assert_eq!(Harness::new(&spec).run(next_buffer), size, "{spec}");
        }
    }
}

#[test]
fn gen0_is_collected_each_time_its_budget_is_spent() {
    for collector in BOTH {
        let harness = Harness::new(&format!("{collector}:gen0=1M"));
        harness.run(|thread| (0..10 * KB + 100).for_each(|_| _ = block(thread, KB)));
        assert_eq!(kinds(&harness), ["gen0"; 10]);
        assert!(harness.heap.context().peak_heap_size() <= 2 * MB);
    }
}

#[test]
fn from_85000_bytes_an_object_is_born_old_and_never_moves() {
    for collector in BOTH {
        Harness::new(collector).run(|thread| {
            make_garbage(thread);
            let [small, large] = [84_992, 85_000].map(|size| thread.root(block(thread, size)));
            assert_eq!([generation(thread, &small), generation(thread, &large)], [0, 2]);
            let before = [held(&small), held(&large)];
            thread.collect(0);
            thread.collect_all();
            assert!(held(&small) != before[0] && held(&large) == before[1]);
        });
    }
}

#[test]
fn three_megabytes_of_large_objects_bring_a_gen2_collection_and_their_pages_are_used_again() {
    for collector in BOTH {
        let harness = Harness::new(collector);
        harness.run(|thread| {
            for _ in 0..31 {
                let large = block(thread, MB);
                // SAFETY: the last word of the array.
                unsafe {
                    assert_eq!((large.address() + MB - 8).load_word(), 0);
                    (large.address() + MB - 8).store_word(7);
                }
            }
        });
        assert_eq!(kinds(&harness), ["gen2"; 10]);
        assert_eq!(last_collection(&harness).reason, Reason::LargeAllocation);
        assert!(harness.heap.context().peak_heap_size() <= 4 * MB);
    }
}

#[test]
fn a_no_gc_region_holds_off_collections_until_its_budget_is_spent() {
    for collector in BOTH {
        Harness::new(&format!("{collector}:gen0=64K")).run(|thread| {
            let gc = thread.heap.collector();
            let region = |work: &dyn Fn()| {
                assert_eq!(gc.start_no_gc_region(thread, MB), Ok(true));
                let before = counts(thread);
                work();
                (counts(thread) == before, gc.end_no_gc_region(thread))
            };
            let allocate = |kilobytes| (0..kilobytes).for_each(|_| _ = block(thread, KB));
            assert_eq!(region(&|| allocate(1024)), (true, Ok(())));
            assert_eq!(region(&|| gc.stress_step(thread, 0)), (true, Ok(())));
            assert_eq!(region(&|| allocate(1100)), (false, Err(NoGcRegionError::BudgetExceeded)));
            assert_eq!(region(&|| thread.collect(0)), (false, Err(NoGcRegionError::Induced)));
        });
    }
}

#[test]
fn a_no_gc_region_makes_room_or_says_why_it_cannot_start() {
    for collector in BOTH {
        let harness = limited(collector, 16 * MB);
        harness.run(|thread| {
            let gc = thread.heap.collector();
            let large = thread.root(block(thread, 10 * MB));
            assert_eq!(gc.start_no_gc_region(thread, 17 * MB), Err(NoGcRegionError::TooLarge));
            assert_eq!(gc.start_no_gc_region(thread, 10 * MB), Ok(false));
            assert_eq!(gc.end_no_gc_region(thread), Err(NoGcRegionError::NotStarted));
            large.set(None);
            assert_eq!(gc.start_no_gc_region(thread, 10 * MB), Ok(true));
            assert_eq!(gc.start_no_gc_region(thread, KB), Err(NoGcRegionError::AlreadyStarted));
        });
        assert_eq!(last_collection(&harness).reason, Reason::NoGcRegion);
    }
}

#[test]
fn with_collecting_off_the_heap_grows_until_it_is_full() {
    for collector in BOTH {
        let harness = limited(&format!("{collector}:collect=off,gen0=64K"), 4 * MB);
        harness.run(|thread| {
            thread.collect_all();
            let fitted = std::iter::from_fn(|| thread.try_allocate(&BYTES, 1000).ok()).count();
            assert_eq!(fitted, 4 * KB);
        });
        assert!(harness.collections().is_empty());
    }
}

#[test]
fn a_native_thread_runs_on_while_the_world_is_stopped_and_its_object_moves() {
    for collector in BOTH {
        let (harness, progress, is_done) =
            (Harness::new(collector), AtomicUsize::new(0), AtomicBool::new(false));
        let wait_for_progress = || {
            let before = progress.load(SeqCst);
            while progress.load(SeqCst) == before {
                thread::yield_now();
            }
        };
        let native = |thread: &TestThread| {
            make_garbage(thread);
            let node = thread.root(thread.node(5));
            let before = held(&node);
            thread.in_native_mode(|| {
                while !is_done.load(SeqCst) {
                    progress.fetch_add(1, SeqCst);
                    thread::yield_now();
                }
            });
            assert!(held(&node) != before && value_of(held(&node)) == 5);
        };
        thread::scope(|scope| {
            scope.spawn(|| harness.run(native));
            wait_for_progress();
            harness.world.stop_at_safe_points(None, |_| wait_for_progress());
            harness.run(|thread| thread.collect(0));
            is_done.store(true, SeqCst);
        });
    }
}

#[test]
fn memory_pressure_starts_a_gen2_collection() {
    for collector in BOTH {
        let harness = Harness::new(collector);
        harness.run(|thread| {
            thread.heap.add_memory_pressure(thread, 3 << 20);
            thread.heap.add_memory_pressure(thread, -3 << 20);
            assert_eq!(counts(thread), [0, 0, 0]);
            thread.heap.add_memory_pressure(thread, 1 << 20);
            assert_eq!(counts(thread), [1, 1, 1]);
        });
        assert_eq!(last_collection(&harness).reason, Reason::MemoryPressure);
    }
}

#[test]
fn a_collection_is_near_once_most_of_the_nursery_is_used_and_compacts_if_asked_to() {
    for collector in BOTH {
        let harness = Harness::new(&format!("{collector}:gen0=1M"));
        harness.run(|thread| {
            let _kept = blocks(thread, 600, KB);
            assert!(!thread.heap.is_collection_near(thread));
            let _more = blocks(thread, 380, KB);
            assert!(thread.heap.is_collection_near(thread));
            thread.heap.compact(thread);
        });
        assert!(has_phase(&last_collection(&harness), "compact"));
    }
}
