//! Promotion, cards, and the choice of generation.

use std::cell::Cell;

use super::*;
use crate::threads::Traced;

#[test]
fn a_survivor_moves_and_grows_older_with_each_collection_of_its_generation() {
    for collector in BOTH {
        Harness::new(collector).run(|thread| {
            make_garbage(thread);
            let node = thread.root(thread.node(7));
            let birthplace = held(&node);
            for (collected, expected) in [(0, 1), (0, 1), (1, 2), (2, 2)] {
                thread.collect(collected);
                assert_eq!(generation(thread, &node), expected);
                assert_ne!(held(&node), birthplace);
            }
            assert_eq!((value_of(held(&node)), counts(thread)), (7, [4, 2, 1]));
        });
    }
}

#[test]
fn garbage_goes_only_when_its_own_generation_is_collected() {
    for collector in BOTH {
        Harness::new(collector).run(|thread| {
            let old = thread.root(thread.node(2));
            make_old(thread);
            let middle = thread.root(thread.node(1));
            thread.collect(0);
            let watches = [thread.node(0), held(&middle), held(&old)].map(|node| Watch::new(thread, node));
            drop((old, middle));
            for collected in 0..3 {
                thread.collect(collected);
                let alive = watches.iter().filter(|watch| watch.is_alive(thread)).count();
                assert_eq!(alive as u32, 2 - collected);
            }
        });
    }
}

#[test]
fn a_young_collection_reads_nothing_of_the_old_heap_but_marked_cards() {
    for collector in BOTH {
        unverified(collector).run(|thread| {
            let old = thread.root(thread.allocate(&OBJECTS, 100_000));
            let [seen, hidden] = [1, 2].map(|value| thread.node(value));
            thread.store(held(&old), 50_000, Some(seen));
            // One card further on, and with no barrier.
            slot_of(held(&old), 50_032).store(Some(hidden));
            let watches = [seen, hidden].map(|node| Watch::new(thread, node));
            thread.collect(0);
            assert_eq!(watches.map(|watch| watch.is_alive(thread)), [true, false]);
        });
    }
}

#[test]
fn an_adaptive_nursery_grows_when_its_objects_survive() {
    for spec in ["clr:gen0=adaptive", "fast:pause=60s"] {
        // What four collections allow, in units of the first nursery.
        let allocated_if = |survives: bool| {
            let harness = unverified(spec);
            harness.run(|thread| {
                let mut kept = Vec::new();
                while counts(thread)[0] < 4 {
                    kept.extend(
                        Some(block(thread, 32 * KB)).filter(|_| survives).map(|block| thread.root(block)),
                    );
                }
            });
            harness.world.bytes_allocated() / harness.collections()[0].bytes_before
        };
        assert_eq!([false, true].map(allocated_if), [4, 1 + 2 + 4 + 8]);
    }
}

/// How many weakly held or finalizable objects a gen0 collection would ask about.
fn looked_at_by_gen0(thread: &TestThread) -> usize {
    struct Counter<'a>(&'a TestThread<'a>, Cell<usize>);
    impl Traced for Counter<'_> {
        fn oldest(&self) -> u8 {
            0
        }

        fn generation(&self, object: ObjectRef) -> u8 {
            self.0.heap.collector().generation_of(object) as u8
        }

        fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
            self.1.set(self.1.get() + 1);
            Some(object)
        }
    }
    let counter = Counter(thread, Cell::new(0));
    thread.world().stop_at_safe_points(Some(thread), |stopped| stopped.handles().follow_moves(&counter));
    counter.1.get()
}

#[test]
fn a_young_collection_does_not_look_at_old_objects_with_finalizers() {
    for collector in BOTH {
        Harness::new(collector).run(|thread| {
            let old = list(thread, 1000);
            nodes(&old).for_each(|node| thread.heap.register_finalizer(thread, node));
            assert_eq!(looked_at_by_gen0(thread), 1000);
            thread.collect(0);
            assert_eq!(looked_at_by_gen0(thread), 0);

            drop(old);
            thread.collect(0);
            assert!(!thread.has_pending_finalizers());
            thread.collect(1);
            assert_eq!(thread.take_finalizable().len(), 1000);
        });
    }
}

#[test]
fn a_dead_object_with_a_finalizer_is_promoted_with_all_that_it_reaches() {
    for collector in BOTH {
        Harness::new(collector).run(|thread| {
            thread.heap.register_finalizer(thread, held(&list(thread, 10)));
            thread.collect(0);
            let revived = thread.root(thread.take_finalizable()[0]);
            assert!(nodes(&revived).map(|node| thread.heap.collector().generation_of(node)).eq([1; 10]));
            drop(revived);
            let bytes_after = |generation| {
                thread.collect(generation);
                thread.heap.bytes_in_use(thread)
            };
            assert_eq!([0, 1].map(bytes_after), [10 * 40, 0]);
        });
    }
}

#[test]
fn a_young_collection_does_not_look_at_old_weak_references() {
    for collector in BOTH {
        let harness = Harness::new(collector);
        harness.run(|thread| {
            let old = list(thread, 1000);
            let watches: Vec<_> = nodes(&old).map(|node| Watch::new(thread, node)).collect();
            make_old(thread);
            let looked_at = || looked_at_by_gen0(thread);
            assert_eq!(looked_at(), 0);

            // An old handle that is given a young target is looked at again, with its neighbours only.
            thread.set_weak_target(watches[500].0, Some(thread.node(7)));
            assert!((1..100).contains(&looked_at()));
            thread.collect(0);
            assert!(!watches[500].is_alive(thread) && watches[501].is_alive(thread));
        });
        assert!(has_phase(&last_collection(&harness), "weak references"));
    }
}
