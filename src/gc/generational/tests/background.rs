//! Background gen2. Most of these take its steps by hand, as `--gc-stress` does, so nothing races.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use super::*;
use crate::events::{Impact, ThreadRole};
use crate::gc::WhileMarking;

#[test]
fn young_collections_run_between_its_two_pauses_and_nothing_old_moves() {
    for collector in BOTH {
        let harness = Harness::new(collector);
        harness.run(|thread| {
            let (kept, dropped) = (list(thread, 100), list(thread, 100));
            make_old(thread);
            let (place, watch) = (held(&kept), Watch::new(thread, held(&dropped)));
            drop(dropped);
            take(thread, &[Step::FirstPause]);
            (0..2).for_each(|generation| thread.collect(generation));
            assert!(watch.is_alive(thread));
            take(thread, &[Step::SweepAll]);
            assert_eq!((held(&kept), watch.is_alive(thread)), (place, false));
            assert_eq!(thread.heap.collector().bytes_in_use(thread), 100 * 40);
        });
        assert_eq!(kinds(&harness)[2..], ["gen0", "gen1", "background", "gen0"]);
        let (background, gen0) = (background_collection(&harness).unwrap(), &harness.collections()[2]);
        let [first, second] = background.pauses[..] else { panic!("{:?}", background.pauses) };
        assert!(first.start < gen0.start && gen0.end < second.start);
        let concurrent = background.phases.iter().filter(|phase| phase.impact == Impact::Concurrent);
        assert!(concurrent.map(|phase| phase.name).eq(["concurrent mark", "concurrent sweep"]));
    }
}

#[test]
fn the_second_pause_queues_the_old_dead_that_have_finalizers_and_the_sweep_spares_them() {
    for collector in BOTH {
        let harness = Harness::new(collector);
        harness.run(|thread| {
            let dropped = list(thread, 100);
            thread.heap.register_finalizer(thread, held(&dropped));
            make_old(thread);
            drop(dropped);
            take(thread, &[Step::FirstPause, Step::MarkAll]);
            assert!(!thread.has_pending_finalizers());
            take(thread, &[Step::SweepAll]);
            let revived = thread.root(thread.take_finalizable()[0]);
            assert!(nodes(&revived).map(value_of).eq((0..100).rev()));
        });
        assert_eq!(background_collection(&harness).unwrap().work.queued_finalizers, 1);
    }
}

/// Moves the only reference to an unmarked old node into an old node that has been scanned.
fn hide_a_node_from_the_marker(thread: &TestThread, after_the_store: impl Fn(Address)) {
    let (holder, hidden) = (thread.root(thread.node(1)), thread.root(thread.node(7)));
    make_old(thread);
    let Watch(handle) = Watch::new(thread, held(&hidden));
    drop(hidden);
    take(thread, &[Step::FirstPause, Step::MarkAll]);
    thread.store(held(&holder), 0, thread.weak_slot(handle).load());
    after_the_store(slot_of(held(&holder), 0).address());
    take(thread, &[Step::SweepAll]);
    assert_eq!(value_of(element(&holder, 0)), 7);
}

#[test]
fn the_write_watch_finds_what_the_program_hides_and_is_needed_for_that() {
    Harness::new("clr").run(|thread| hide_a_node_from_the_marker(thread, |_| ()));

    // Never dropped, because the panic leaves the collector in the middle of its work.
    let harness = Box::leak(Box::new(Harness::new("clr")));
    let without_the_watch = |thread: &TestThread| {
        let WhileMarking::Watch { table, shift } = tables(thread).while_marking else { panic!("no watch") };
        // SAFETY: the table covers the heap.
        hide_a_node_from_the_marker(thread, |slot| unsafe { table_byte(table, shift, slot).write(0) });
    };
    let damage = catch_unwind(AssertUnwindSafe(|| harness.run(without_the_watch))).unwrap_err();
    assert_eq!(
        *damage.downcast::<String>().unwrap(),
        "old `Node.Next` points at an old `Node`, but the collector has not marked it, and is about to free it"
    );
}

#[test]
fn what_enters_gen2_during_a_cycle_survives_it() {
    for collector in BOTH {
        for stage in [&[Step::FirstPause][..], &[Step::FirstPause, Step::SecondPause]] {
            Harness::new(collector).run(|thread| {
                let _old = blocks(thread, 20, 64 * KB);
                make_old(thread);
                take(thread, stage);
                let newcomers = [thread.root(block(thread, MB)), thread.root(thread.node(7))];
                take(thread, &[Step::MarkAll]);
                while generation(thread, &newcomers[1]) < 2 {
                    // Enough survivors for each collection to promote.
                    let _company = blocks(thread, 100, 64 * KB);
                    (0..3).for_each(|_| thread.collect(1));
                }
                let watches = newcomers.map(|root| Watch::new(thread, held(&root)));
                take(thread, &[Step::SweepAll]);
                assert!(watches.iter().all(|watch| watch.is_alive(thread)));
            });
        }
    }
}

#[test]
fn the_card_of_a_dead_object_keeps_nothing_alive_while_it_waits_to_be_swept() {
    for collector in BOTH {
        Harness::new(collector).run(|thread| {
            let (_kept, dead) = (thread.root(thread.node(0)), thread.root(thread.node(1)));
            make_old(thread);
            let place = held(&dead);
            drop(dead);
            take(thread, &[Step::FirstPause, Step::SecondPause]);
            // This stands for a reference to memory that has been swept and used again.
            let young = thread.node(2);
            thread.store(place, 0, Some(young));
            let watch = Watch::new(thread, young);
            thread.collect(0);
            assert!(!watch.is_alive(thread));
        });
    }
}

#[test]
fn an_induced_collection_blocks_and_takes_the_place_of_a_background_one() {
    for collector in BOTH {
        for stage in [&[Step::FirstPause][..], &[Step::FirstPause, Step::SecondPause]] {
            let harness = Harness::new(collector);
            harness.run(|thread| {
                let list = list(thread, 100);
                make_old(thread);
                let watch = Watch::new(thread, held(&list));
                take(thread, stage);
                drop(list);
                thread.collect_all();
                assert!(!watch.is_alive(thread));
            });
            assert!(kinds(&harness).ends_with(&["background", "gen2"]));
        }
    }
}

#[test]
fn gen2_gets_a_thread_of_its_own_and_under_clr_blocks_while_it_is_small() {
    for collector in BOTH {
        let harness = unverified(&format!("{collector}:gen0=256K"));
        harness.run(|thread| {
            let _kept = blocks(thread, 10_000, 4 * KB);
            assert!(counts(thread)[2] >= 1, "{:?}", kinds(&harness));
            thread.in_native_mode(|| {
                while background_collection(&harness).is_none() {
                    thread::yield_now();
                }
            });
        });
        let first_of_gen2 = kinds(&harness).into_iter().find(|&kind| kind == "gen2" || kind == "background");
        assert_eq!(first_of_gen2, Some(if collector == "clr" { "gen2" } else { "background" }));
        assert!(background_collection(&harness).unwrap().bytes_before > 4 * MB);
        let roles: Vec<_> =
            harness.world.report_remaining_threads().iter().map(|thread| thread.role).collect();
        assert_eq!(roles, [ThreadRole::Collector]);
    }
}

#[test]
fn threads_that_rewire_an_old_heap_lose_nothing_to_the_background_thread() {
    for collector in BOTH {
        const NODES: usize = 5000;
        let harness = &Harness::new(&format!("{collector}:gen0=512K"));
        let rewire = |thread: &TestThread| {
            let (_ballast, table) = (blocks(thread, 50, 64 * KB), blocks(thread, NODES, 24));
            for index in 0..NODES {
                let node = thread.node(index);
                thread.store(held(&table), index, Some(node));
            }
            for round in 0..3 * NODES {
                let (from, to) = (round % NODES, round * 7919 % NODES);
                let swapped = [element(&table, from), element(&table, to)];
                thread.store(held(&table), to, Some(swapped[0]));
                thread.store(held(&table), from, Some(swapped[1]));
                // Dead large objects bring one background collection after another.
                let payload = block(thread, if round % 40 == 0 { 100 * KB } else { 64 });
                thread.store(element(&table, to), 1, Some(payload).filter(|_| round % 40 != 0));
            }
            let sum: usize = (0..NODES).map(|index| value_of(element(&table, index))).sum();
            assert_eq!(sum, NODES * (NODES - 1) / 2);
            thread.collect_all();
        };
        thread::scope(|scope| (0..2).for_each(|_| _ = scope.spawn(|| harness.run(rewire))));
        assert!(background_collection(harness).is_some());
    }
}
