//! What compiled code promises a program that shares objects with no lock.
//!
//! Loom does not know that a load waits for the load that gave its address, so that first load is an acquire here.

use std::sync::Arc;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use loom::sync::atomic::{AtomicBool, AtomicU32, fence};
use loom::thread;

use crate::check;

#[derive(Default)]
struct Heap {
    header: AtomicU32,
    /// Whether a shared field refers to the object.
    field: AtomicBool,
}

/// One thread makes an object and publishes it. Another, or a background marker, reads its header.
fn read_header_after(publish: fn(&AtomicBool)) {
    check(move || {
        let heap = Arc::new(Heap::default());
        let maker = thread::spawn({
            let heap = Arc::clone(&heap);
            move || {
                heap.header.store(7, Relaxed);
                publish(&heap.field);
            }
        });
        if heap.field.load(Acquire) {
            assert_eq!(heap.header.load(Relaxed), 7, "an object has no type");
        }
        maker.join().unwrap();
    });
}

#[test]
fn a_release_store_publishes_a_whole_object() {
    read_header_after(|field| field.store(true, Release));
}

#[test]
fn so_does_a_block_copy_behind_one_fence() {
    read_header_after(|field| {
        fence(Release);
        field.store(true, Relaxed);
    });
}

#[test]
#[should_panic(expected = "an object has no type")]
fn a_plain_store_does_not() {
    read_header_after(|field| field.store(true, Relaxed));
}

/// Dekker's lock: each thread raises its flag with `Interlocked.Exchange`, and then reads the other's.
fn raise_flags(after_exchange: Option<Ordering>) {
    check(move || {
        let flags = Arc::new([AtomicBool::new(false), AtomicBool::new(false)]);
        let is_alone = move |flags: &[AtomicBool; 2], own: usize| {
            flags[own].swap(true, AcqRel);
            after_exchange.into_iter().for_each(fence);
            !flags[1 - own].load(Relaxed)
        };
        let other = thread::spawn({
            let flags = Arc::clone(&flags);
            move || is_alone(&flags, 1)
        });
        let is_first_alone = is_alone(&flags, 0);
        assert!(!(other.join().unwrap() && is_first_alone), "both have the lock");
    });
}

#[test]
fn an_exchange_and_a_fence_keep_a_later_load_back() {
    raise_flags(Some(SeqCst));
}

#[test]
#[should_panic(expected = "both have the lock")]
fn an_exchange_alone_does_not() {
    raise_flags(None);
}
