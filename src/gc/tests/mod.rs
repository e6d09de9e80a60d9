//! What must hold of every collector in [`COLLECTORS`].

mod finalization;
mod teeth;

use std::thread;

use super::harness::{BYTES, Harness, LEAF, NODE, Options, slot_of, value_of};
use super::model::Model;
use super::{COLLECTORS, CollectorSpec, OutOfMemory};
use crate::events::Reason;
use crate::threads::Weakness;

fn each_collector(test: impl Fn(&'static str)) {
    assert!(!COLLECTORS.is_empty());
    for collector in COLLECTORS {
        println!("under {}", collector.name);
        test(collector.name);
    }
}

#[test]
fn the_heap_matches_a_model_graph() {
    each_collector(|name| {
        for seed in 0..12 {
            println!("seed {seed}");
            let options =
                Options { stress: [0, 3, 50][seed as usize % 3], verify: seed < 9, ..Options::default() };
            Harness::with(name, options).run(|thread| Model::new(thread, seed).run(4000));
        }
    });
}

#[test]
fn the_heap_matches_a_model_graph_on_each_of_several_threads() {
    each_collector(|name| {
        let harness = &Harness::with(name, Options { widen_races: true, ..Options::default() });
        thread::scope(|scope| {
            for seed in 20..24 {
                scope.spawn(move || harness.run(|thread| Model::new(thread, seed).run(3000)));
            }
        });
    });
}

#[test]
fn a_full_heap_is_an_error_only_after_a_full_collection_and_can_be_used_again() {
    const LIMIT: usize = 16 << 20;
    each_collector(|name| {
        let harness = Harness::with(name, Options { max_heap: LIMIT, verify: false, ..Options::default() });
        harness.run(|thread| {
            let mut held = Vec::new();
            while let Ok(object) = thread.try_allocate(&BYTES, 1000) {
                held.push(thread.root(object));
            }
            assert!((LIMIT / 3..=LIMIT).contains(&(held.len() * 1024)), "{} objects fitted", held.len());
            assert_eq!(harness.collections().last().unwrap().reason, Reason::OutOfMemory);
            assert!(harness.heap.context().peak_heap_size() <= LIMIT);

            held.clear();
            for length in [1000, 100_000].repeat(1000) {
                thread.allocate(&BYTES, length);
            }
        });
    });
}

#[test]
fn an_object_that_can_never_fit_is_refused_without_collecting() {
    each_collector(|name| {
        let harness = Harness::with(name, Options { max_heap: 4 << 30, ..Options::default() });
        harness.run(|thread| assert_eq!(thread.try_allocate(&BYTES, i32::MAX as u32), Err(OutOfMemory)));
        assert!(harness.collections().is_empty());
    });
}

#[test]
fn allocated_bytes_are_counted_exactly_across_collections_and_threads() {
    each_collector(|name| {
        let harness = Harness::new(name);
        for _ in 0..2 {
            harness.run(|thread| {
                for count in 0..1000 {
                    assert_eq!(thread.bytes_allocated(), count * 32);
                    thread.allocate(&LEAF, 0);
                    if count % 300 == 0 {
                        thread.collect(0);
                    }
                }
                thread.allocate(&BYTES, 100_000);
            });
        }
        assert_eq!(harness.world.bytes_allocated(), 2 * (32_000 + 100_024));
    });
}

#[test]
fn stress_collects_and_keeps_a_list_whole() {
    each_collector(|name| {
        let harness = Harness::with(name, Options { stress: 1, ..Options::default() });
        harness.run(|thread| {
            let list = thread.empty_root();
            for value in 0..200 {
                let node = thread.node(value);
                thread.store(node, 0, list.get());
                list.set(Some(node));
            }
            let nodes = std::iter::successors(list.get(), |&node| slot_of(node, 0).load());
            assert!(nodes.map(value_of).eq((0..200).rev()));
        });
        assert!(
            harness.collections().iter().filter(|collection| collection.reason == Reason::Stress).count()
                > 20
        );
    });
}

#[test]
fn the_weak_handles_of_dead_owners_are_used_again() {
    each_collector(|name| {
        Harness::new(name).run(|thread| {
            for count in 0..10_000 {
                let owner = thread.allocate(&NODE, 0);
                assert!(thread.weak_handle(owner, owner, Weakness::Short).0 < 1000);
                if count % 100 == 0 {
                    thread.collect_all();
                }
            }
        });
    });
}

#[test]
fn a_collection_reports_its_pauses_and_what_it_freed() {
    each_collector(|name| {
        let harness = Harness::new(name);
        harness.run(|thread| {
            for _ in 0..3000 {
                thread.allocate(&LEAF, 0);
            }
            thread.collect_all();
        });
        let collections = harness.collections();
        let last = collections.last().unwrap();
        assert_eq!((last.reason, last.number), (Reason::Induced, collections.len() as u64));
        assert!(last.bytes_after < last.bytes_before && !last.phases.is_empty());
        assert_eq!(harness.world.total_pause(), collections.iter().map(|each| each.world_stopped()).sum());
    });
}

#[test]
fn an_unknown_collector_gets_the_list_of_names() {
    let message = "g1:pause=1ms".parse::<CollectorSpec>().unwrap_err().0;
    assert!(message.contains("`g1`") && COLLECTORS.iter().all(|collector| message.contains(collector.name)));
}
