//! Stopping the world at safe points. The heap is a cell that loom watches: it fails a test if two threads use the
//! cell and neither use is ordered before the other.

use std::iter::once;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use loom::cell::Cell;
use loom::thread;

use crate::check;
use crate::safe_points::{Mode, Participant, SafePoints};
use crate::sync::AtomicU32;

/// One thread of the program, and all that it shares with a collector.
#[derive(Default)]
struct World {
    safe_points: SafePoints,
    poll: AtomicU32,
    mode: Mode,
    heap: Cell<u32>,
}

impl Participant for World {
    fn poll(&self) -> &AtomicU32 {
        &self.poll
    }

    fn mode(&self) -> &Mode {
        &self.mode
    }

    fn dangerous_instant(&self) {}
}

impl World {
    fn use_heap(&self) {
        self.heap.set(self.heap.get() + 1);
    }

    /// Compiled code reads the word with a plain load.
    fn run_poll(&self) {
        if self.poll.load(Relaxed) != 0 {
            self.safe_points.pass(self);
        }
    }

    fn collect(&self, waits: bool) {
        self.safe_points.request(once(self));
        if waits {
            self.safe_points.wait_until_stopped();
        }
        self.use_heap();
        self.safe_points.resume(once(self));
    }
}

#[expect(clippy::arc_with_non_send_sync, reason = "loom runs all its threads on one")]
fn race(collections: u32, waits: bool) {
    check(move || {
        let world = Arc::new(World::default());
        let program = thread::spawn({
            let world = Arc::clone(&world);
            move || {
                world.safe_points.enter_managed_mode(&*world);
                world.use_heap();
                world.run_poll();
                assert!(world.mode.is_managed());
                world.use_heap();
                world.safe_points.enter_native_mode(&*world);
            }
        });
        (0..collections).for_each(|_| world.collect(waits));
        program.join().unwrap();
        assert_eq!(world.heap.get(), 2 + collections);
    });
}

#[test]
fn a_collection_has_the_heap_to_itself_and_sees_every_store() {
    race(1, true);
}

#[test]
fn so_does_one_that_follows_at_once() {
    race(2, true);
}

#[test]
#[should_panic(expected = "Causality violation")]
fn one_that_does_not_wait_is_caught() {
    race(1, false);
}
