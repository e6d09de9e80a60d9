//! Finalization, under every collector.
//!
//! A stale word on a test's own stack would keep garbage alive under `boehm`. So each step of a test has a
//! thread of its own.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use super::each_collector;
use crate::events::Reason;
use crate::gc::OutOfMemory;
use crate::gc::harness::{BYTES, Harness, OBJECTS, Options, TestThread, slot_of, value_of};
use crate::gc::model::Model;
use crate::object::ObjectRef;
use crate::threads::{WeakHandle, Weakness};

const LIMIT: usize = 4 << 20;

fn step<R: Send>(harness: &Harness, body: impl FnOnce(&TestThread) -> R + Send) -> R {
    #[inline(never)]
    fn wipe_stack() {
        black_box(&mut [0u8; 64 << 10]);
    }
    let run = || {
        wipe_stack();
        harness.run(body)
    };
    thread::scope(|scope| scope.spawn(run).join().unwrap())
}

fn collect(harness: &Harness) {
    step(harness, |thread| thread.collect_all());
}

fn finalizable(thread: &TestThread, value: usize) -> ObjectRef {
    let node = thread.node(value);
    thread.heap.register_finalizer(thread, node);
    node
}

/// Collects, and gives the values of the nodes whose finalizers are then due.
fn finalized(harness: &Harness) -> Vec<usize> {
    collect(harness);
    step(harness, |thread| thread.take_finalizable().into_iter().map(value_of).collect())
}

fn are_set<const N: usize>(harness: &Harness, handles: [WeakHandle; N]) -> [bool; N] {
    step(harness, |thread| handles.map(|handle| thread.weak_slot(handle).load().is_some()))
}

#[test]
fn the_heap_matches_a_model_graph_whose_dead_come_back() {
    let test = |spec: &str| {
        for seed in 60..64 {
            println!("seed {seed}");
            let harness =
                Harness::with(spec, Options { stress: [0, 3][seed as usize % 2], ..Options::default() });
            harness.run(|thread| Model::new(thread, seed).with_finalizers().run(4000));
            assert!(harness.collections().iter().map(|it| it.work.queued_finalizers).sum::<usize>() > 10);
        }
    };
    each_collector(test);
    test("boehm:incremental=off,thread-local=on,markers=2");
}

#[test]
fn only_the_dead_are_finalized_once_each_and_a_cycle_all_at_once() {
    each_collector(|name| {
        let harness = &Harness::new(name);
        let live = step(harness, |thread| {
            let ring = [1, 2, 3].map(|value| finalizable(thread, value));
            (0..3).for_each(|index| thread.store(ring[index], 0, Some(ring[(index + 1) % 3])));
            thread.root(finalizable(thread, 4))
        });
        assert_eq!(finalized(harness), [3, 2, 1]);
        assert_eq!(harness.collections()[0].work.queued_finalizers, 3);
        assert_eq!(finalized(harness), [0; 0]);
        step(harness, |_| drop(live));
        assert_eq!(finalized(harness), [4]);
    });
}

#[test]
fn a_short_weak_reference_is_cleared_before_the_finalizer_and_a_long_one_after() {
    each_collector(|name| {
        let harness = &Harness::new(name);
        let (_owner, handles) = step(harness, |thread| {
            let [owner, child, parent] = [thread.node(0), thread.node(1), finalizable(thread, 2)];
            thread.store(parent, 0, Some(child));
            let long = thread.weak_handle(owner, child, Weakness::Long);
            (thread.root(owner), [thread.weak_handle(owner, child, Weakness::Short), long])
        });
        // The queue is a root, for however many collections the finalizer takes to come.
        for _ in 0..3 {
            collect(harness);
            assert_eq!(are_set(harness, handles), [false, true]);
        }
        step(harness, |thread| {
            let child = slot_of(thread.take_finalizable()[0], 0).load();
            assert_eq!((child.map(value_of), child), (Some(1), thread.weak_slot(handles[1]).load()));
        });
        collect(harness);
        assert_eq!(are_set(harness, handles), [false, false]);
    });
}

#[test]
fn a_suppressed_object_is_freed_by_its_first_collection_unless_it_is_registered_again() {
    each_collector(|name| {
        let harness = &Harness::new(name);
        let (_owner, long) = step(harness, |thread| {
            let [owner, suppressed, restored] =
                [thread.node(0), finalizable(thread, 1), finalizable(thread, 2)];
            thread.heap.suppress_finalizer(thread, suppressed);
            thread.heap.suppress_finalizer(thread, restored);
            thread.heap.register_finalizer(thread, restored);
            let long = thread.weak_handle(owner, suppressed, Weakness::Long);
            (thread.root(owner), long)
        });
        assert_eq!(finalized(harness), [2]);
        assert_eq!(are_set(harness, [long]), [false]);
    });
}

#[test]
fn a_resurrected_owner_has_lost_its_handle() {
    each_collector(|name| {
        let harness = &Harness::new(name);
        let handle = step(harness, |thread| thread.new_weak_handle(finalizable(thread, 1), Weakness::Long));
        collect(harness);
        step(harness, |thread| assert!(!thread.owns_weak_handle(thread.take_finalizable()[0], handle)));
    });
}

/// Allocates four times the heap's limit, in objects that only finalizable ones hold.
fn overfill(thread: &TestThread) -> Result<(), OutOfMemory> {
    for _ in 0..4 * LIMIT / 4096 {
        let holder = thread.root(thread.try_allocate(&OBJECTS, 1)?);
        thread.heap.register_finalizer(thread, holder.get().unwrap());
        let bytes = thread.try_allocate(&BYTES, 4000)?;
        thread.store(holder.get().unwrap(), 0, Some(bytes));
    }
    Ok(())
}

#[test]
fn a_full_heap_waits_for_finalizers_but_not_for_those_of_its_own_thread() {
    each_collector(|name| {
        let harness = &Harness::with(name, Options { max_heap: LIMIT, verify: false, ..Options::default() });
        let is_done = &AtomicBool::new(false);
        let has_run_out = || harness.collections().iter().any(|it| it.reason == Reason::OutOfMemory);
        thread::scope(|scope| {
            // This finalizer thread is so slow that it starts only once the heap is full.
            scope.spawn(|| {
                while !is_done.load(SeqCst) {
                    if has_run_out() {
                        harness.run(|thread| drop(thread.take_finalizable()));
                    }
                    thread::sleep(Duration::from_millis(1));
                }
            });
            let result = step(harness, overfill);
            is_done.store(true, SeqCst);
            assert_eq!(result, Ok(()));
        });

        step(harness, |thread| _ = finalizable(thread, 0));
        collect(harness);
        step(harness, |thread| {
            thread.wait_for_finalizable();
            thread.wait_for_finalizers(Duration::MAX);
            assert_eq!(overfill(thread), Err(OutOfMemory));
        });
    });
}
