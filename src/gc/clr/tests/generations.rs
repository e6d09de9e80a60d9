//! Promotion, cards, and the choice of generation.

use super::*;

/// The card and the bundle of an object's first reference: 0 if clean, 1 for gen0, 2 for gen1.
fn marks_of(thread: &TestThread, holder: &Root) -> [u8; 2] {
    let (cards, slot) = (tables(thread), slot_of(held(holder), 0).address());
    // SAFETY: both tables cover the heap.
    [(cards.cards, cards.card_shift), (cards.bundles, cards.bundle_shift)]
        .map(|(table, shift)| unsafe { table_byte(table, shift, slot).read() })
}

#[test]
fn a_survivor_moves_and_grows_older_with_each_collection_of_its_generation() {
    Harness::new("clr").run(|thread| {
        let node = thread.root(thread.node(7));
        for (collected, expected, moves) in [(0, 1, true), (0, 1, false), (1, 2, true), (2, 2, false)] {
            let before = held(&node);
            thread.collect(collected);
            assert_eq!((generation(thread, &node), held(&node) != before), (expected, moves));
        }
        assert_eq!((value_of(held(&node)), counts(thread)), (7, [4, 2, 1]));
    });
}

#[test]
fn a_few_survivors_stay_in_gen0_once_gen1_is_not_small() {
    Harness::new("clr:gen0=1M").run(|thread| {
        let _older = blocks(thread, 100, KB);
        (0..2).for_each(|_| thread.collect(0));
        let node = thread.root(thread.node(7));
        thread.collect(0);
        assert_eq!(generation(thread, &node), 0);
    });
}

#[test]
fn a_generation_that_mostly_survived_last_time_is_swept_in_place() {
    let harness = Harness::new("clr");
    harness.run(|thread| {
        let collect_a_list = |garbage: usize| {
            let list = list(thread, 30_000);
            (0..garbage).for_each(|_| _ = block(thread, KB));
            let place = held(&list);
            thread.collect(0);
            assert!(generation(thread, &list) == 1 && nodes(&list).map(value_of).eq((0..30_000).rev()));
            assert_eq!(has_phase(&last_collection(&harness), "sweep"), held(&list) == place);
            held(&list) == place
        };
        assert_eq!([0, 100, 2000, 0].map(collect_a_list), [false, true, true, false]);
    });
}

#[test]
fn garbage_goes_only_when_its_own_generation_is_collected() {
    Harness::new("clr").run(|thread| {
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

#[test]
fn a_card_follows_its_target_through_the_generations() {
    Harness::new("clr").run(|thread| {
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
fn a_young_collection_reads_nothing_of_the_old_heap_but_marked_cards() {
    unverified("clr").run(|thread| {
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

#[test]
fn older_generations_are_collected_as_their_budgets_are_spent() {
    let harness = unverified("clr:gen0=256K,background=off");
    harness.run(|thread| drop(blocks(thread, 10_000, 4 * KB)));
    let kinds = kinds(&harness);
    let count = |kind| kinds.iter().filter(|&&each| each == kind).count();
    assert_eq!(kinds[..3], ["gen0", "gen1", "gen0"]);
    // All survives, so gen1's budget soon reaches its ceiling, and gen2's grows with gen2.
    assert!(count("gen0") > 100 && (2..8).contains(&count("gen1")), "{kinds:?}");
    assert!((2..8).contains(&count("gen2")), "{kinds:?}");
}

#[test]
fn an_adaptive_nursery_grows_when_its_objects_survive() {
    // What four collections allow, in units of the first nursery.
    let allocated_if = |survives: bool| {
        let harness = unverified("clr:gen0=adaptive");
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
