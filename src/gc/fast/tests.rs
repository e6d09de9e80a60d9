//! What `fast` does and `clr` does not. `generational/tests` has all that they share.

use crate::events::{Collection, Reason};
use crate::gc::generational::tests::*;
use crate::gc::harness::{Harness, Options, value_of};
use crate::gc::model::Model;

#[test]
fn a_generation_that_mostly_survived_last_time_is_swept_in_place() {
    let harness = Harness::new("fast:gen0=16M");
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
fn older_generations_are_collected_as_their_budgets_are_spent() {
    let harness = unverified("fast:gen0=256K,background=off");
    harness.run(|thread| drop(blocks(thread, 10_000, 4 * KB)));
    let kinds = kinds(&harness);
    let count = |kind| kinds.iter().filter(|&&each| each == kind).count();
    assert_eq!(kinds[..3], ["gen0", "gen0", "gen1"]);
    // All survives, so gen1's budget soon reaches its ceiling, and gen2's grows with gen2.
    assert!(count("gen0") > 100 && (2..8).contains(&count("gen1")), "{kinds:?}");
    assert!((2..8).contains(&count("gen2")), "{kinds:?}");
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
