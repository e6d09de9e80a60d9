//! What `fast` does and `clr` does not. `generational/tests` has all that they share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use crate::events::{Collection, Reason};
use crate::gc::generational::tests::*;
use crate::gc::harness::{Harness, OBJECTS, Options, TestThread, slot_of, value_of};
use crate::gc::model::Model;
use crate::object::ObjectRef;
use crate::threads::Root;

/// No machine can trace this many nodes within the shortest goal.
const TOO_MANY_NODES: usize = 300_000;

fn is_whole(list: &Root, length: usize) -> bool {
    nodes(list).map(value_of).eq((0..length).rev())
}

fn allocate_until_collected(thread: &TestThread) {
    let before = counts(thread)[0];
    while counts(thread)[0] == before {
        block(thread, 32 * KB);
    }
}

#[test]
fn many_survivors_that_lie_together_stay_in_place_and_scattered_ones_are_copied() {
    let harness = Harness::new("fast:gen0=16M");
    harness.run(|thread| {
        let stays = |count: usize, garbage_between: usize| {
            let array = thread.root(thread.allocate(&OBJECTS, count as u32));
            for index in 0..count {
                thread.store(held(&array), index, Some(block(thread, KB)));
                (0..garbage_between).for_each(|_| _ = block(thread, KB));
            }
            let place = element(&array, 0);
            thread.collect(0);
            assert_eq!(generation(thread, &array), 1);
            assert_eq!(
                has_phase(&last_collection(&harness), "promote in place"),
                element(&array, 0) == place
            );
            element(&array, 0) == place
        };
        assert_eq!([stays(2000, 0), stays(2000, 2), stays(200, 0)], [true, false, false]);
    });
}

#[test]
fn a_heap_that_grows_takes_its_new_memory_between_the_pauses() {
    let harness = Harness::new("fast:gen0=16M");
    harness.run(|thread| {
        let heap_bytes = || thread.heap.collector().footprint(thread).heap_bytes;
        let mut kept = Vec::new();
        let growth_in_pause = |_| {
            for _ in 0..100 {
                kept.push(thread.root(block(thread, 8 * KB)));
                block(thread, 32 * KB);
            }
            let before = heap_bytes();
            thread.collect(0);
            assert!(has_phase(&last_collection(&harness), "copy"));
            heap_bytes() - before
        };
        let growths = Vec::from_iter((0..5).map(growth_in_pause));
        // Only the first has no earlier one to go by.
        assert!(growths[0] > 0);
        assert_eq!(growths[1..], [0; 4]);
    });
}

#[test]
fn a_collection_that_runs_out_of_time_promotes_all_untraced_and_gen2_frees_the_dead_later() {
    let harness = Harness::new("fast:gen0=16M,pause=50us,background=off");
    harness.run(|thread| {
        let (kept, dead) = (list(thread, TOO_MANY_NODES), Watch::new(thread, thread.node(0)));
        allocate_until_collected(thread);
        assert!(has_phase(&last_collection(&harness), "promote untraced"));
        assert!(generation(thread, &kept) == 2 && dead.is_alive(thread));

        // The regions are fit to have their cards scanned.
        nodes(&kept).step_by(1000).for_each(|node| thread.store(node, 1, Some(thread.node(7))));
        thread.collect(0);
        assert!(nodes(&kept).step_by(1000).all(|node| slot_of(node, 1).load().map(value_of) == Some(7)));
        thread.collect_all();
        assert!(is_whole(&kept, TOO_MANY_NODES) && !dead.is_alive(thread));
    });
}

#[test]
fn a_pause_does_not_scan_all_the_cards_of_a_huge_array() {
    const LENGTH: usize = 4_000_000;
    let harness = unverified("fast:gen0=1M,pause=50us,background=off");
    harness.run(|thread| {
        let array = thread.root(thread.allocate(&OBJECTS, LENGTH as u32));
        let node = thread.node(7);
        (0..LENGTH).for_each(|index| thread.store(held(&array), index, Some(node)));
        allocate_until_collected(thread);
        assert!(last_collection(&harness).work.dirty_bytes < LENGTH * 8 / 2);
        (0..3).for_each(|_| allocate_until_collected(thread));
        assert!((0..LENGTH).all(|index| value_of(element(&array, index)) == 7));
    });
}

#[test]
fn an_induced_collection_has_no_time_limit() {
    Harness::new("fast:gen0=16M,pause=50us").run(|thread| {
        let (kept, dead) = (list(thread, TOO_MANY_NODES), Watch::new(thread, thread.node(0)));
        thread.collect(0);
        assert!(generation(thread, &kept) == 1 && !dead.is_alive(thread));
    });
}

#[test]
fn a_crew_marks_each_object_of_a_tangled_graph_just_once() {
    const NODES: usize = 100_000;
    Harness::new("fast:gen0=64M,workers=4").run(|thread| {
        let table = thread.root(thread.allocate(&OBJECTS, NODES as u32));
        for index in 0..NODES {
            thread.store(held(&table), index, Some(thread.node(index)));
            // Garbage, so that the survivors are copied.
            block(thread, 64);
        }
        let peer = |index: usize| index * 7919 % NODES;
        (0..NODES)
            .for_each(|index| thread.store(element(&table, index), 0, Some(element(&table, peer(index)))));
        for generation in 0..2 {
            thread.collect(generation);
            assert_eq!(thread.heap.bytes_in_use(thread), held(&table).size() + NODES * 40);
            let leads_to_peer =
                |index| slot_of(element(&table, index), 0).load() == Some(element(&table, peer(index)));
            assert!((0..NODES).all(leads_to_peer));
        }
    });
}

/// Moves the only reference to an old node into a root, behind the marker's back, and has `erase` clear its slot.
fn hide_a_node_from_the_marker(thread: &TestThread, erase: impl Fn(ObjectRef)) {
    let holder = thread.root(thread.allocate(&OBJECTS, 4));
    thread.store(held(&holder), 0, Some(thread.node(7)));
    make_old(thread);
    take(thread, &[Step::FirstPause]);
    let hidden = thread.root(element(&holder, 0));
    erase(held(&holder));
    take(thread, &[Step::SweepAll]);
    assert_eq!(value_of(held(&hidden)), 7);
}

#[test]
fn the_barrier_keeps_what_is_overwritten_during_a_mark_and_is_needed_for_that() {
    Harness::new("fast")
        .run(|thread| hide_a_node_from_the_marker(thread, |array| thread.store(array, 0, None)));
    Harness::new("fast").run(|thread| {
        hide_a_node_from_the_marker(thread, |array| {
            // SAFETY: both runs are one element of the array.
            unsafe { thread.heap.copy(thread, slot_of(array, 1).address(), array, array.elements(), 8) }
        });
    });

    // Never dropped, because the panic leaves the collector in the middle of its work.
    let harness = Box::leak(Box::new(Harness::new("fast")));
    let with_no_barrier =
        |thread: &TestThread| hide_a_node_from_the_marker(thread, |array| slot_of(array, 0).store(None));
    let damage = catch_unwind(AssertUnwindSafe(|| harness.run(with_no_barrier))).unwrap_err();
    assert!(damage.downcast::<String>().unwrap().ends_with("has not marked it, and is about to free it"));
}

#[test]
fn reading_a_weak_reference_during_a_mark_keeps_its_target_but_asking_after_it_does_not() {
    Harness::new("fast").run(|thread| {
        let roots = [1, 2].map(|value| thread.root(thread.node(value)));
        make_old(thread);
        let [read, asked] = roots.map(|root| Watch::new(thread, held(&root)));
        take(thread, &[Step::FirstPause, Step::MarkAll]);
        // SAFETY: it goes straight into a root.
        let target = thread.root(unsafe { thread.heap.read_weak(thread, read.0) }.unwrap());
        assert!(thread.heap.has_weak_target(thread, asked.0));
        take(thread, &[Step::SweepAll]);
        assert!(value_of(held(&target)) == 1 && !asked.is_alive(thread));
    });
}

#[test]
fn gen2_moves_a_batch_at_a_time_while_the_program_rewires_it() {
    const NODES: usize = 30_000;
    let harness = Harness::new("fast");
    harness.run(|thread| {
        let table = thread.root(thread.allocate(&OBJECTS, NODES as u32));
        (0..NODES).for_each(|index| thread.store(held(&table), index, Some(thread.node(index))));
        let link = |stride: usize| {
            (0..NODES).for_each(|index| {
                thread.store(element(&table, index), 0, Some(element(&table, index * stride % NODES)))
            });
        };
        let is_linked = |stride: usize| {
            (0..NODES).all(|index| {
                slot_of(element(&table, index), 0).load().map(value_of) == Some(index * stride % NODES)
            })
        };
        link(1);
        make_old(thread);
        let places: Vec<_> = (0..NODES).map(|index| element(&table, index)).collect();
        let moved = || (0..NODES).filter(|&index| element(&table, index) != places[index]).count();
        take(thread, &[Step::FirstPauseOfMoving]);
        let mut progress = Vec::new();
        for stride in (7919..).take_while(|_| background_collection(&harness).is_none()) {
            link(stride);
            take(thread, &[Step::NextPause]);
            assert!(is_linked(stride));
            progress.push(moved());
        }
        progress.dedup();
        assert!(progress.len() > 4 && progress.last() == Some(&NODES), "{progress:?}");
    });
}

#[test]
fn a_batch_with_a_very_popular_object_stays_where_it_is() {
    const LENGTH: usize = 100_000;
    Harness::new("fast").run(|thread| {
        let array = thread.root(thread.allocate(&OBJECTS, LENGTH as u32));
        let node = thread.node(7);
        (0..LENGTH).for_each(|index| thread.store(held(&array), index, Some(node)));
        make_old(thread);
        let place = element(&array, 0);
        take(thread, &[Step::FirstPauseOfMoving, Step::SweepAll]);
        assert!((0..LENGTH).all(|index| element(&array, index) == place) && value_of(place) == 7);
    });
}

#[test]
fn gaps_that_are_too_small_to_fill_are_compacted_away_with_no_blocking_collection() {
    const NODES: usize = 500_000;
    let harness = unverified("fast:pause=60s");
    harness.run(|thread| {
        let table = thread.root(thread.allocate(&OBJECTS, NODES as u32));
        (0..NODES).for_each(|index| thread.store(held(&table), index, Some(thread.node(index))));
        make_old(thread);
        (0..NODES).filter(|index| index % 3 != 0).for_each(|index| thread.store(held(&table), index, None));
        let before = harness.collections().len();
        thread.heap.add_memory_pressure(thread, 1 << 30);
        // This waits for the background collection.
        assert_eq!(thread.heap.start_no_gc_region(thread, KB), Ok(true));

        let [collection] = &harness.collections()[before..] else { panic!("{:?}", kinds(&harness)) };
        assert!(collection.kind == "background" && has_phase(collection, "find references"));
        assert!(collection.work.gap_bytes < 4 * MB, "{:?}", collection.work);
        assert!((0..NODES).step_by(3).all(|index| value_of(element(&table, index)) == index));
    });
}

#[test]
fn a_thread_that_outruns_a_background_collection_helps_it_to_its_end() {
    let harness = unverified("fast:gen0=1M");
    harness.run(|thread| {
        let kept = list(thread, TOO_MANY_NODES);
        make_old(thread);
        let before = harness.collections().len();
        // The background thread takes no part in a cycle that stress has begun.
        take(thread, &[Step::FirstPause]);
        // These make for enough steps even on a machine so slow that each does only its least work.
        let _more = blocks(thread, 4000, 64 * KB);
        let ended =
            harness.collections().split_off(before).into_iter().find(|it| it.kind == "background").unwrap();
        assert!(ended.reason == Reason::Stress && is_whole(&kept, TOO_MANY_NODES));
    });
}

#[test]
fn the_memory_of_a_program_that_does_nothing_goes_back_to_the_system() {
    let harness = unverified("fast");
    harness.run(|thread| {
        drop((blocks(thread, 1000, 32 * KB), blocks(thread, 32, MB)));
        while thread.heap.collector().footprint(thread).heap_bytes > 4 * MB {
            thread.in_native_mode(|| thread::sleep(std::time::Duration::from_millis(100)));
        }
    });
    assert_eq!(last_collection(&harness).reason, Reason::Idle);
}

#[test]
fn a_card_follows_its_target_through_the_generations() {
    Harness::new("fast:gen0=16M").run(|thread| {
        let old = thread.root(thread.node(1));
        make_old(thread);
        thread.store(held(&old), 0, old.get());
        assert_eq!(marks_of(thread, &old), [0, 0], "a store from old to old");

        let young = thread.node(7);
        thread.store(held(&old), 0, Some(young));
        assert_eq!(marks_of(thread, &old), [1, 1]);
        thread.collect(0);
        assert_eq!(marks_of(thread, &old), [2, 2]);
        thread.collect(1);
        assert_eq!(marks_of(thread, &old), [0, 0]);
        assert_eq!(value_of(element(&old, 0)), 7);
    });
}

#[test]
fn survivors_skip_gen1_while_it_frees_nothing_and_gen2_is_collected_as_its_budget_is_spent() {
    let harness = unverified("fast:gen0=256K,pause=60s,background=off");
    harness.run(|thread| {
        let array = blocks(thread, 10_000, 4 * KB);
        let in_gen1 =
            (0..10_000).filter(|&index| thread.heap.collector().generation_of(element(&array, index)) == 1);
        assert!(in_gen1.count() <= 2 * 64);
    });
    let kinds = kinds(&harness);
    let count = |kind| kinds.iter().filter(|&&each| each == kind).count();
    assert!(count("gen0") > 100 && (2..40).contains(&count("gen1")), "{kinds:?}");
    assert!((2..5).contains(&count("gen2")), "{kinds:?}");
}

#[test]
fn the_heap_matches_a_model_graph_when_there_is_no_room_to_copy() {
    let harness = Harness::with("fast", Options { max_heap: 6 * MB, ..Options::default() });
    harness.run(|thread| {
        let _ballast = thread.root(block(thread, 4 * MB));
        Model::new(thread, 50).run(1500);
    });
    let is_squeeze = |each: &Collection| each.reason != Reason::Induced && has_phase(each, "compact");
    assert!(harness.collections().iter().any(is_squeeze));
}
