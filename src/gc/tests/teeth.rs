//! The checks have teeth: each fails when a barrier, or a kind of root, is left out.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;

use super::*;
use crate::gc::Barrier;
use crate::gc::harness::{OBJECTS, TestThread};
use crate::object::{Address, ObjectRef, Slot};
use crate::threads::{ProgramLayout, Root, RootSource, Sabotage, StaticLayout};

/// The id of a harness's first thread.
const FIRST_THREAD: u32 = 2;

/// Checks that `test` passes as it is, and returns the verifier's explanation of why it fails
/// under `sabotage`.
fn damage_under(collector: &str, sabotage: Sabotage, test: impl Fn(&Harness)) -> String {
    test(&Harness::new(collector));
    // Never dropped, because the panic leaves the collector in the middle of its work.
    let options = Options { sabotage: Some(sabotage), ..Options::default() };
    let harness = Box::leak(Box::new(Harness::with(collector, options)));
    *catch_unwind(AssertUnwindSafe(|| test(harness))).expect_err("nothing noticed").downcast().unwrap()
}

fn each_collector_with_a_barrier(test: impl Fn(&'static str)) {
    each_collector(|name| {
        if Harness::new(name).heap.fast_paths().barrier() != Barrier::None {
            test(name);
        }
    });
}

#[test]
fn the_model_notices_a_missing_barrier() {
    each_collector_with_a_barrier(|name| {
        let model = |harness: &Harness| harness.run(|thread| Model::new(thread, 1).run(4000));
        let damage = damage_under(name, Sabotage::Barrier, model);
        assert!(damage.contains("points at"), "{damage}");
    });
}

#[test]
fn a_block_copy_into_an_old_array_needs_its_barrier() {
    let copy_a_new_node = |thread: &TestThread| {
        let old = thread.root(thread.allocate(&OBJECTS, 3000));
        (0..2).for_each(|_| thread.collect_all());
        let new = thread.root(thread.allocate(&OBJECTS, 3000));
        let node = thread.node(7);
        thread.store(new.get().unwrap(), 2999, Some(node));
        let [source, target] = [&new, &old].map(|array| array.get().unwrap().elements());
        // SAFETY: both arrays have 3,000 references.
        unsafe { thread.heap.copy(thread, source, old.get().unwrap(), target, 3000 * 8) };
        new.set(None);
        let collections = || thread.heap.collector().collection_count(0);
        let before = collections();
        while collections() == before {
            thread.allocate(&LEAF, 0);
        }
        assert_eq!(value_of(slot_of(old.get().unwrap(), 2999).load().unwrap()), 7);
    };
    each_collector_with_a_barrier(|name| {
        let damage = damage_under(name, Sabotage::Barrier, |harness| harness.run(copy_a_new_node));
        assert!(damage.starts_with("element 2999 of"), "{damage}");
    });
}

/// Gives a new node to `keep` and forgets it, so that a conservative scan does not find it on the stack.
#[inline(never)]
fn hand_over_a_node(thread: &TestThread, keep: &dyn Fn(ObjectRef)) {
    keep(thread.node(7));
}

#[inline(never)]
fn wipe_stack() {
    black_box(&mut [0u8; 16 << 10]);
}

fn collect_with_a_root_only_in(source: RootSource, harness: &Harness) {
    let one_reference = || StaticLayout { size: 8, references: vec![0], ..StaticLayout::default() };
    let statics_start = Address::of(Box::leak(Box::new(AtomicUsize::new(0))));
    let (statics, thread_statics) = (one_reference(), one_reference());
    harness.world.load(ProgramLayout { statics_start, statics, thread_statics, ..ProgramLayout::default() });
    wipe_stack();
    harness.run(|thread| {
        let handle: Root = thread.empty_root();
        let field = if source == RootSource::Static { statics_start } else { thread.thread_statics() };
        // SAFETY: both layouts say that the first word is a reference.
        let field = unsafe { Slot::at(field) };
        hand_over_a_node(thread, &|node| match source {
            RootSource::Handle => handle.set(Some(node)),
            _ => field.store(Some(node)),
        });
        wipe_stack();
        thread.collect_all();
        assert_eq!(value_of(handle.get().or(field.load()).unwrap()), 7);
    });
}

/// Frames need compiled code, so `tests/runtime` covers them with `--sabotage roots`.
#[test]
fn each_kind_of_root_outside_the_stacks_is_needed() {
    each_collector(|name| {
        for (source, holder) in [
            (RootSource::Static, "a static field"),
            (RootSource::ThreadStatic(FIRST_THREAD), "a thread-static field"),
            (RootSource::Handle, "a root of the runtime"),
        ] {
            let test = |harness: &Harness| collect_with_a_root_only_in(source, harness);
            let damage = damage_under(name, Sabotage::RootsFrom(source), test);
            assert!(damage.starts_with(holder), "{damage}");
        }
    });
}
