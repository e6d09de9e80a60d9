//! Each mechanism, shown by counts and events, with no compiler attached.
//!
//! A stale word on a test's own stack would keep garbage alive. So objects that should die are
//! made by [`elsewhere`], on a thread that has ended by the time of the collection.

mod allocation;
mod incremental;
mod roots;
mod space;
mod threads;

use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use crate::events::Collection;
use crate::gc::harness::{Harness, LEAF, Options, TestThread};
use crate::object::ObjectRef;
use crate::threads::{Root, WeakHandle, Weakness};

/// For tests that allocate a great deal.
fn unverified(spec: &str) -> Harness {
    Harness::with(spec, Options { verify: false, ..Options::default() })
}

/// Attaches the calling thread, after wiping what earlier tests left on its stack.
fn here<R>(harness: &Harness, body: impl FnOnce(&TestThread) -> R) -> R {
    #[inline(never)]
    fn wipe_stack() {
        black_box(&mut [0u8; 64 << 10]);
    }
    wipe_stack();
    harness.run(body)
}

/// Runs `body` on a thread of its own, and waits for that to end.
fn elsewhere<R: Send>(harness: &Harness, body: impl FnOnce(&TestThread) -> R + Send) -> R {
    let result = thread::scope(|scope| scope.spawn(|| here(harness, body)).join());
    result.unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Tells whether an object has been collected, without keeping it alive.
struct Watch(WeakHandle);

impl Watch {
    fn new(thread: &TestThread, object: ObjectRef) -> Watch {
        Watch(thread.weak_handle(object, object, Weakness::Short))
    }

    fn is_alive(&self, harness: &Harness) -> bool {
        elsewhere(harness, |thread| thread.weak_slot(self.0).load().is_some())
    }
}

/// Allocates garbage until one more collection has finished, and returns that collection.
fn churn_until_collected(harness: &Harness) -> Collection {
    elsewhere(harness, |thread| {
        let count = || thread.heap.collector().collection_count(0);
        let before = count();
        while count() == before {
            thread.allocate(&LEAF, 0);
        }
    });
    harness.collections().pop().unwrap()
}

fn collect_fully(harness: &Harness) -> Collection {
    elsewhere(harness, |thread| thread.collect_all());
    harness.collections().pop().unwrap()
}

/// A list of nodes whose values count down to zero.
fn list(thread: &TestThread, length: usize) -> Root {
    let head = thread.root(thread.node(0));
    for value in 1..length {
        let node = thread.node(value);
        thread.store(node, 0, head.get());
        head.set(Some(node));
    }
    head
}

/// The verifier's explanation of the damage that `body` must cause.
fn damage_from(body: impl FnOnce()) -> String {
    *panic::catch_unwind(AssertUnwindSafe(body)).expect_err("the verifier found nothing").downcast().unwrap()
}

fn has_phase(collection: &Collection, name: &str) -> bool {
    collection.phases.iter().any(|phase| phase.name == name)
}
