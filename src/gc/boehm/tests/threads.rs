//! The lock, the stop by signals, and thread-local lists.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Barrier, mpsc};

use super::*;
use crate::events::Event;
use crate::gc::boehm::lock::AllocationLock;
use crate::gc::harness::{slot_of, value_of};

#[test]
fn the_lock_excludes_and_only_contended_waits_are_counted() {
    let waits_with = |threads: usize| {
        let (harness, lock) = (Harness::new("boehm"), AllocationLock::new(0));
        let count = |thread: &TestThread| {
            for _ in 0..200 {
                let mut guard = lock.lock(thread);
                let before = *guard;
                thread::yield_now();
                *guard = before + 1;
            }
        };
        thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(|| harness.run(count))));
        assert_eq!(harness.run(|thread| *lock.lock(thread)), threads * 200);
        let waits = |event| if let Event::ThreadEnded(report) = event { report.lock_waits } else { 0 };
        harness.events().into_iter().map(waits).sum::<u64>()
    };
    assert_eq!(waits_with(1), 0);
    assert!(waits_with(8) > 0);
}

#[test]
fn a_thread_in_native_code_is_stopped_too_and_its_stack_is_scanned() {
    let harness = Harness::new("boehm");
    let (progress, is_done, (sender, receiver)) =
        (AtomicUsize::new(0), AtomicBool::new(false), mpsc::channel());
    let native = |thread: &TestThread| {
        let node = thread.node(5);
        sender.send(Watch::new(thread, node)).unwrap();
        thread.in_native_mode(|| {
            while !is_done.load(SeqCst) {
                progress.fetch_add(1, SeqCst);
            }
        });
        black_box(node);
    };
    thread::scope(|scope| {
        scope.spawn(|| harness.run(native));
        let watch = receiver.recv().unwrap();
        while progress.load(SeqCst) == 0 {
            thread::yield_now();
        }
        let (steps_in_stop, _) = harness.world.stop_by_signals(None, |_| {
            let before = progress.load(SeqCst);
            (0..100).for_each(|_| thread::yield_now());
            progress.load(SeqCst) - before
        });
        collect_fully(&harness);
        let is_alive = watch.is_alive(&harness);
        is_done.store(true, SeqCst);
        assert_eq!((steps_in_stop, is_alive), (0, true));
    });
}

#[test]
fn thread_local_lists_give_each_thread_its_own_block_and_outlast_a_collection() {
    let gap_between_own_objects = |spec| {
        let harness = Harness::new(spec);
        here(&harness, |thread| {
            let first = thread.root(thread.node(1));
            let _other = elsewhere(&harness, |other| other.root(other.node(2)));
            thread.collect_all();
            let _other = elsewhere(&harness, |other| other.root(other.node(3)));
            thread.node(4).address() - first.get().unwrap().address()
        })
    };
    assert_eq!(gap_between_own_objects("boehm:thread-local=on"), 48);
    assert!(gap_between_own_objects("boehm") >= 3 * 48);
}

#[test]
fn threads_that_allocate_at_once_lose_nothing() {
    for settings in
        ["", "slice=0us", "incremental=off", "thread-local=on,markers=2", "thread-local=on,slice=0us"]
    {
        let harness = Harness::new(&format!("boehm:min-trigger=16K,{settings}"));
        let build_and_check = |thread: &TestThread| {
            for _ in 0..10 {
                let head = list(thread, 1000);
                let nodes = std::iter::successors(head.get(), |&node| slot_of(node, 0).load());
                assert!(nodes.map(value_of).eq((0..1000).rev()), "{settings}");
            }
        };
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| harness.run(build_and_check))));
        assert!(harness.collections().len() > 5, "{settings}");
    }
}

#[test]
fn each_thread_puts_off_the_next_collection_by_a_third_of_its_stack() {
    const THREADS: usize = 60;
    let harness = unverified("boehm:min-trigger=0");
    let gate = Barrier::new(THREADS + 1);
    let wait_twice = |_: &TestThread| (0..2).for_each(|_| _ = gate.wait());
    let allocated = thread::scope(|scope| {
        (0..THREADS).for_each(|_| _ = scope.spawn(|| harness.run(wait_twice)));
        gate.wait();
        collect_fully(&harness);
        let before = harness.world.bytes_allocated();
        churn_until_collected(&harness);
        gate.wait();
        (harness.world.bytes_allocated() - before) / 32 * 48
    });
    assert!(allocated > THREADS * (7 << 10) / 3, "{allocated}");
}
