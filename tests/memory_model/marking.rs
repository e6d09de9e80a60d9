//! The write barriers against a marker that runs beside the program. The barriers have no fence, and these models
//! show why they need none. Starting and joining a thread stand for the pauses, which order everything.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use loom::sync::atomic::AtomicU8;
use loom::thread;

use crate::check;

// What a slot may refer to.
const OLD: u8 = 10;
const NEW: u8 = 11;

// The states of a page in `clr`'s write watch: `src/gc/generational/watch.rs`.
const CLEAN: u8 = 0;
const WRITTEN: u8 = 1;
const QUEUED: u8 = 2;

/// The program stores into a page while the marker cleans and rescans it, if it is in the state `cleaned`.
fn watch_a_store(at_first: u8, cleaned: u8) {
    check(move || {
        let shared = Arc::new((AtomicU8::new(OLD), AtomicU8::new(at_first)));
        let program = thread::spawn({
            let shared = Arc::clone(&shared);
            move || {
                let (slot, page) = &*shared;
                slot.store(NEW, Release);
                // The barrier has a plain store. Loom would let one fall inside the marker's exchange, as no CPU does.
                page.swap(WRITTEN, Relaxed);
            }
        });
        let (slot, page) = &*shared;
        let is_rescanned = page.compare_exchange(cleaned, CLEAN, SeqCst, Relaxed).is_ok();
        let has_found = is_rescanned && slot.load(Acquire) == NEW;
        program.join().unwrap();
        assert!(has_found || page.load(Relaxed) == WRITTEN, "the marker has missed an object");
    });
}

#[test]
fn a_marker_that_cleans_only_what_a_pause_has_queued_misses_no_store() {
    watch_a_store(QUEUED, QUEUED);
}

#[test]
#[should_panic(expected = "the marker has missed an object")]
fn one_that_cleaned_what_the_barrier_wrote_would() {
    watch_a_store(CLEAN, WRITTEN);
}

/// Two threads overwrite one slot while `fast` marks from a snapshot. `store` gives what its barrier reports.
fn overwrite_twice(store: fn(&AtomicU8) -> u8) {
    check(move || {
        let slot = Arc::new(AtomicU8::new(OLD));
        let writers = [(); 2].map(|()| {
            let slot = Arc::clone(&slot);
            thread::spawn(move || store(&slot))
        });
        let scanned = slot.load(Acquire);
        let reported = writers.map(|writer| writer.join().unwrap());
        assert!(scanned == OLD || reported.contains(&OLD), "the snapshot has lost an object");
    });
}

#[test]
fn what_a_slot_held_in_the_snapshot_is_scanned_or_reported() {
    overwrite_twice(|slot| {
        let overwritten = slot.load(Acquire);
        slot.store(NEW, Release);
        overwritten
    });
}

#[test]
#[should_panic(expected = "the snapshot has lost an object")]
fn a_barrier_after_the_store_would_lose_it() {
    overwrite_twice(|slot| {
        slot.store(NEW, Release);
        slot.load(Acquire)
    });
}
