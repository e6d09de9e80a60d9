//! What `clr` does because CoreCLR does. `generational/tests` has all that it shares with `fast`.

use crate::gc::generational::tests::*;
use crate::gc::harness::{Harness, LEAF, OBJECTS, Options, TestThread, value_of};
use crate::gc::model::Model;
use crate::gc::{Allocation, Placement};

fn phases(harness: &Harness) -> Vec<&'static str> {
    last_collection(harness).phases.iter().map(|phase| phase.name).collect()
}

/// Allocates garbage until a collection comes.
fn allocate_until_collected(thread: &TestThread) {
    let before = counts(thread);
    while counts(thread) == before {
        thread.allocate(&LEAF, 0);
    }
}

#[test]
fn a_young_collection_compacts_only_if_its_plan_gains_half_the_room() {
    for (garbage, last_phases) in [(0, &["plan", "sweep"][..]), (2000, &["plan", "relocate", "compact"])] {
        let harness = Harness::new("clr:gen0=16M");
        harness.run(|thread| {
            (0..garbage).for_each(|_| _ = block(thread, KB));
            let list = list(thread, 30_000);
            let place = held(&list);
            thread.collect(0);
            assert_eq!((generation(thread, &list), held(&list) == place), (1, garbage == 0));
            assert!(nodes(&list).map(value_of).eq((0..30_000).rev()));
        });
        let phases = phases(&harness);
        assert_eq!(phases[..3], ["mark from roots", "mark from cards", "weak references"]);
        assert!(phases[3..].starts_with(last_phases), "{phases:?}");
    }
}

#[test]
fn a_few_survivors_stay_in_gen0_once_gen1_is_not_small() {
    Harness::new("clr:gen0=1M").run(|thread| {
        let _older = blocks(thread, 100, KB);
        thread.collect(0);
        let node = thread.root(thread.node(7));
        thread.collect(0);
        assert_eq!(generation(thread, &node), 0);
    });
}

#[test]
fn a_card_stays_marked_for_as_long_as_it_leads_to_any_younger_generation() {
    Harness::new("clr").run(|thread| {
        let old = thread.root(thread.node(1));
        make_old(thread);
        let young = thread.node(7);
        thread.store(held(&old), 0, Some(young));
        (0..2).for_each(|_| thread.collect(0));
        assert_eq!(marks_of(thread, &old), [1, 1]);
        thread.collect(1);
        assert_eq!(marks_of(thread, &old), [0, 0]);
        assert_eq!(value_of(element(&old, 0)), 7);
    });
}

#[test]
fn gen1_is_collected_when_most_cards_lead_to_it_in_vain() {
    for (references, third) in [(300, "gen0"), (3000, "gen1")] {
        let harness = Harness::new("clr:gen0=1M");
        harness.run(|thread| {
            let large = thread.root(thread.allocate(&OBJECTS, 20_000));
            for index in 0..references {
                let node = thread.node(index);
                thread.store(held(&large), index, Some(node));
            }
            (0..3).for_each(|_| allocate_until_collected(thread));
        });
        assert_eq!(kinds(&harness), ["gen0", "gen0", third]);
    }
}

#[test]
fn gaps_in_gen1_are_a_reason_to_collect_it() {
    /// The step of the stress round that sweeps gen0, however little of it is alive.
    const SWEEP_GEN0: u64 = 13;
    let harness = Harness::new("clr:gen0=4M");
    harness.run(|thread| {
        let sparse: Vec<_> = (0..100)
            .map(|value| {
                block(thread, 10 * KB);
                thread.root(thread.node(value))
            })
            .collect();
        thread.heap.collector().stress_step(thread, SWEEP_GEN0);
        allocate_until_collected(thread);
        assert!(sparse.iter().map(|node| value_of(held(node))).eq(0..100));
    });
    assert_eq!(kinds(&harness), ["gen0", "gen1"]);
}

#[test]
fn older_generations_are_collected_as_their_budgets_are_spent() {
    let harness = unverified("clr:gen0=256K,background=off");
    harness.run(|thread| drop(Vec::from_iter((0..10_000).map(|_| thread.root(block(thread, 4 * KB))))));
    let kinds = kinds(&harness);
    let count = |kind| kinds.iter().filter(|&&each| each == kind).count();
    // All survives, so gen1's budget soon reaches its ceiling, and gen2's grows with gen2.
    assert!(count("gen0") > 100 && (2..8).contains(&count("gen1")), "{kinds:?}");
    assert!((2..8).contains(&count("gen2")), "{kinds:?}");
}

#[test]
fn compacting_in_place_needs_no_free_memory() {
    let harness = Harness::with("clr", Options { max_heap: 6 * MB, ..Options::default() });
    harness.run(|thread| {
        let _ballast = thread.root(block(thread, 4 * MB));
        Model::new(thread, 50).run(1500);
    });
    assert!(harness.collections().iter().any(|each| each.kind == "gen0" && has_phase(each, "compact")));
}

#[test]
fn the_compiler_is_allowed_no_shortcut_that_the_original_lacks() {
    for (spec, placement) in [("clr", Placement::Inline), ("clr:helpers=call", Placement::Helper)] {
        Harness::new(spec).run(|thread| {
            let Allocation::Bump(bump) = thread.heap.fast_paths().allocation() else {
                panic!("{spec} bumps")
            };
            assert_eq!((bump.placement, bump.largest_group), (placement, 0));
            assert_eq!((tables(thread).placement, tables(thread).born_young_up_to), (placement, None));
        });
    }
}

#[test]
fn a_background_collection_neither_ages_gen0_nor_puts_off_its_next_collection() {
    /// The step of the stress round that begins a background collection.
    const FIRST_PAUSE: u64 = 4;
    let harness = unverified("clr:gen0=1M");
    harness.run(|thread| {
        let collector = thread.heap.collector();
        collector.stress_step(thread, FIRST_PAUSE);
        (0..600).for_each(|_| _ = block(thread, KB));
        let young = thread.root(thread.node(7));
        // This finishes the background collection, whose second pause collects gen0.
        assert_eq!(collector.start_no_gc_region(thread, KB), Ok(true));
        assert_eq!(collector.end_no_gc_region(thread), Ok(()));
        assert_eq!(generation(thread, &young), 0);
        allocate_until_collected(thread);
    });
    assert_eq!(kinds(&harness), ["background", "gen0"]);
    assert!(last_collection(&harness).bytes_before.abs_diff((1024 - 600) * KB) <= 8 * KB);
}
