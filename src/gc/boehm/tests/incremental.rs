//! Sticky marks, dirty pages, and marking in steps.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::*;
use crate::events::Impact;
use crate::gc::harness::{OBJECTS, slot_of, value_of};
use crate::threads::Sabotage;

/// Every stop that has a time limit runs out of it, so these tests need no clock.
const NO_TIME: &str = "boehm:slice=0us";

fn kinds(harness: &Harness, count: usize) -> Vec<&'static str> {
    (0..count).map(|_| churn_until_collected(harness).kind).collect()
}

#[test]
fn every_20th_collection_is_full() {
    let round = [["partial"; 19].as_slice(), &["full"]].concat();
    assert_eq!(kinds(&unverified("boehm"), 40), round.repeat(2));
    assert_eq!(kinds(&unverified("boehm:full-every=2"), 4), ["partial", "full"].repeat(2));
    assert_eq!(kinds(&unverified("boehm:incremental=off"), 3), ["full"; 3]);
}

#[test]
fn an_induced_collection_does_not_put_off_the_next_full_one() {
    let harness = unverified("boehm:full-every=3");
    assert_eq!(kinds(&harness, 2), ["partial"; 2]);
    collect_fully(&harness);
    assert_eq!(kinds(&harness, 1), ["full"]);
}

#[test]
fn a_full_collection_comes_early_when_much_survives() {
    let harness = unverified("boehm");
    let _live = elsewhere(&harness, |thread| list(thread, 20_000));
    assert!(harness.collections().iter().take(3).any(|collection| collection.kind == "full"));
}

#[test]
fn marks_stick_so_only_a_full_collection_frees_what_has_survived_once() {
    let harness = Harness::new("boehm");
    let (root, old) = elsewhere(&harness, |thread| {
        let node = thread.node(1);
        (thread.root(node), Watch::new(thread, node))
    });
    churn_until_collected(&harness);
    drop(root);
    let young = elsewhere(&harness, |thread| Watch::new(thread, thread.node(2)));
    assert_eq!(churn_until_collected(&harness).kind, "partial");
    assert_eq!((old.is_alive(&harness), young.is_alive(&harness)), (true, false));
    collect_fully(&harness);
    assert!(!old.is_alive(&harness));
}

/// Gives the last slot of an old array a new node, and tells if a partial collection keeps it.
fn old_array_keeps_new_node(harness: &Harness, length: u32) -> bool {
    let array = elsewhere(harness, |thread| thread.root(thread.allocate(&OBJECTS, length)));
    collect_fully(harness);
    let watch = elsewhere(harness, |thread| {
        let node = thread.node(1);
        thread.store(array.get().unwrap(), length as usize - 1, Some(node));
        Watch::new(thread, node)
    });
    assert_eq!(churn_until_collected(harness).kind, "partial");
    watch.is_alive(harness)
}

#[test]
fn the_barrier_is_what_keeps_a_new_object_that_an_old_one_holds() {
    let without_barrier =
        |verify| Options { sabotage: Some(Sabotage::Barrier), verify, ..Options::default() };
    for length in [4, 10_000] {
        assert!(old_array_keeps_new_node(&Harness::new("boehm"), length));
        assert!(!old_array_keeps_new_node(&Harness::with("boehm", without_barrier(false)), length));
    }
    assert_eq!(
        damage_from(|| _ = old_array_keeps_new_node(&Harness::with("boehm", without_barrier(true)), 4)),
        "element 3 of marked `object[]` points at an unmarked `Node`, but its page is clean, \
         so the collector will not look there again"
    );
}

#[test]
fn a_store_whose_barrier_has_not_run_yet_is_covered_by_the_pending_word() {
    let harness = Harness::new("boehm");
    let array = elsewhere(&harness, |thread| thread.root(thread.allocate(&OBJECTS, 1)));
    collect_fully(&harness);
    here(&harness, |interrupted| {
        let watch = elsewhere(&harness, |thread| {
            let node = thread.node(1);
            interrupted.context.pending_store.store(node.address().0, Relaxed);
            slot_of(array.get().unwrap(), 0).store(Some(node));
            Watch::new(thread, node)
        });
        assert_eq!(churn_until_collected(&harness).kind, "partial");
        assert!(watch.is_alive(&harness));
    });
}

#[test]
fn a_copy_whose_barrier_has_not_run_yet_is_covered_by_the_pending_range() {
    let harness = Harness::new("boehm");
    let array = elsewhere(&harness, |thread| thread.root(thread.allocate(&OBJECTS, 2000)));
    collect_fully(&harness);
    let elements = array.get().unwrap().elements();
    here(&harness, |interrupted| {
        interrupted.context.while_copying_to(elements + 8..elements + 16_000, || {
            let watch = elsewhere(&harness, |thread| {
                let node = thread.node(1);
                slot_of(array.get().unwrap(), 1999).store(Some(node));
                Watch::new(thread, node)
            });
            assert_eq!(churn_until_collected(&harness).kind, "partial");
            assert!(watch.is_alive(&harness));
        });
        assert!(interrupted.context.pending_copy().is_empty());
    });
}

#[test]
fn a_mark_that_runs_out_of_time_goes_on_in_steps_and_ends_in_a_stop() {
    let harness = unverified("boehm:slice=0us,full-every=1");
    let _live = elsewhere(&harness, |thread| list(thread, 50_000));
    collect_fully(&harness);
    let collection = churn_until_collected(&harness);
    let phases: Vec<_> = collection.phases.iter().map(|phase| (phase.name, phase.impact)).collect();
    let (stopped, stalled) = (Impact::WorldStopped, Impact::AllocatorsStalled);
    let first_stop =
        [("clear marks", stalled), ("roots", stopped), ("mark", stopped), ("incremental mark", stalled)];
    assert_eq!(phases[..4], first_stop);
    assert_eq!(
        phases[phases.len() - 3..],
        [("mark", stopped), ("weak references", stopped), ("start sweep", stalled)]
    );
    assert!((2..=3).contains(&collection.pauses.len()));
    // 2 MB of nodes, at ten steps of about 4 KB for each refill.
    assert!((45..=52).contains(&collection.phases[3].steps), "{}", collection.phases[3].steps);
}

#[test]
fn several_markers_or_no_barrier_remove_the_time_limit() {
    for spec in ["boehm:slice=0us,markers=2", "boehm:slice=0us,incremental=off"] {
        let harness = unverified(spec);
        let _live = elsewhere(&harness, |thread| list(thread, 50_000));
        let collections = harness.collections();
        assert!(collections.len() > 2);
        assert!(collections.iter().all(|one| one.pauses.len() == 1 && !has_phase(one, "incremental mark")));
    }
}

/// While a long list is being marked in steps, moves the only reference to a node from its far end
/// to its head, which is black. Tells if the node survives.
fn node_moved_behind_the_marker_survives(harness: &Harness) -> bool {
    let head = elsewhere(harness, |thread| list(thread, 50_000));
    let tail = || std::iter::successors(head.get(), |&node| slot_of(node, 0).load()).last().unwrap();
    let watch = elsewhere(harness, |thread| {
        let node = thread.node(77);
        thread.store(tail(), 1, Some(node));
        Watch::new(thread, node)
    });
    collect_fully(harness);
    elsewhere(harness, |thread| {
        let before = harness.world.total_pause();
        while harness.world.total_pause() == before {
            thread.allocate(&LEAF, 0);
        }
    });
    elsewhere(harness, |thread| {
        thread.store(head.get().unwrap(), 1, slot_of(tail(), 1).load());
        thread.store(tail(), 1, None);
    });
    assert!(has_phase(&churn_until_collected(harness), "incremental mark"));
    watch.is_alive(harness) && value_of(slot_of(head.get().unwrap(), 1).load().unwrap()) == 77
}

#[test]
fn the_final_stop_finds_what_was_hidden_from_the_steps() {
    let spec = format!("{NO_TIME},full-every=1,min-trigger=4M");
    assert!(node_moved_behind_the_marker_survives(&Harness::new(&spec)));
    let without_barrier =
        || Options { sabotage: Some(Sabotage::Barrier), verify: false, ..Options::default() };
    // A stray word of a stack may save the node by luck, so there are several heaps, each at its own address.
    let harnesses = [(); 4].map(|()| Harness::with(&spec, without_barrier()));
    assert!(!harnesses.iter().all(node_moved_behind_the_marker_survives));
}

#[test]
fn stress_goes_through_every_kind_of_collection() {
    let harness = Harness::with(NO_TIME, Options { stress: 1, ..Options::default() });
    let _live = elsewhere(&harness, |thread| list(thread, 22));
    let collections = harness.collections();
    for wanted in [("partial", false), ("partial", true), ("full", false), ("full", true)] {
        assert!(collections.iter().any(|one| (one.kind, has_phase(one, "incremental mark")) == wanted));
    }
}

#[test]
fn spare_time_finishes_a_mark_but_starts_no_collection_that_is_not_due() {
    let harness = Harness::new(NO_TIME);
    let _live = elsewhere(&harness, |thread| list(thread, 20_000));
    collect_fully(&harness);
    elsewhere(&harness, |thread| {
        let collections = || thread.heap.collection_count(0);
        let before = collections();
        assert!(!thread.heap.spend_spare_time(thread, Duration::MAX));
        // With no time, this only says whether a collection is due.
        while !thread.heap.collect_in_steps(thread, Duration::ZERO) {
            thread.allocate(&LEAF, 0);
        }
        assert_eq!(collections(), before);
        assert!(thread.heap.spend_spare_time(thread, Duration::MAX));
        assert_eq!(collections(), before + 1);
        assert!(!thread.heap.collect_in_steps(thread, Duration::MAX));
    });
}
