//! What sets `boehm` and `clr` apart, as a program or its statistics show it.

use super::*;

/// Makes 64 MB of garbage, and keeps none.
const CHURN: &str = "for (int i = 0; i < 64_000; i++) GC.KeepAlive(new byte[1000]);";

/// Keeps a list of 300,000 nodes, and then makes garbage.
const BIG_LIST: &str = r#"
Node head = null;
for (int i = 0; i < 300_000; i++) head = new Node { Next = head };
for (int i = 0; i < 100_000; i++) GC.KeepAlive(new byte[1000]);
GC.KeepAlive(head);
class Node { public Node Next; }"#;

#[test]
fn boehm_collects_fully_every_20th_time_or_always_without_its_barrier() {
    let program = Program::new(CHURN);
    let stats = program.stats("boehm");
    let kinds = texts(&stats["collections"], "kind");
    let partials_in_a_row: Vec<_> = kinds.split(|&kind| kind == "full").map(<[_]>::len).collect();
    assert_eq!(partials_in_a_row.iter().max(), Some(&19), "{partials_in_a_row:?}");

    let stats = program.stats("boehm:incremental=off");
    let kinds = texts(&stats["collections"], "kind");
    assert!(kinds.len() > 20 && kinds.iter().all(|&kind| kind == "full"), "{kinds:?}");
}

#[test]
fn a_mark_that_runs_out_of_time_goes_on_with_only_allocators_stalled() {
    let program = Program::new(BIG_LIST);
    let steps_and_most_pauses = |collector| {
        let stats = program.stats(collector);
        let collections = items(&stats["collections"]);
        let phases = collections.iter().flat_map(|collection| items(&collection["phases"]));
        let steps: Vec<_> = phases.filter(|phase| phase["name"] == "incremental mark").collect();
        assert!(steps.iter().all(|phase| phase["impact"] == "allocators_stalled"), "{steps:?}");
        (steps.len(), collections.iter().map(|collection| items(&collection["pauses"]).len()).max().unwrap())
    };
    assert!(matches!(steps_and_most_pauses("boehm:slice=1us"), (1.., 2..=3)));
    assert_eq!(steps_and_most_pauses("boehm:slice=1us,markers=2"), (0, 1));
    assert_eq!(steps_and_most_pauses("boehm:slice=1us,incremental=off"), (0, 1));
}

#[test]
fn a_collector_that_is_off_only_grows() {
    let program = Program::new(&format!("{CHURN} GC.Collect();"));
    for collector in COLLECTORS {
        let stats = program.stats(&format!("{collector}:collect=off"));
        assert!(items(&stats["collections"]).is_empty());
        assert!(number(&stats["peak_heap_bytes"]) >= 64e6);
    }
}

/// Of the pauses up to the probe's last gap, how many it stood still through and how many it ran during.
fn pauses_stopped_and_not(collector: &str, probe: &str, ballast: &str) -> (usize, usize) {
    let program = Program::new("for (int i = 0; i < 60; i++) { GC.Collect(); Thread.Sleep(1); }");
    let stats = program.stats(&format!("{collector} --ballast {ballast} --probe {probe}"));
    let span =
        |item: &Value| (number(&item["start_ms"]), number(&item["start_ms"]) + number(&item["duration_ms"]));
    let gaps: Vec<_> = items(&stats["probe_gaps"]).iter().map(span).collect();
    // The program may end before the probe has noted the gap that it is in.
    let watched_until = match (collector, probe) {
        ("clr", "native") => f64::MAX,
        _ => gaps.last().unwrap().1,
    };
    let pauses = items(&stats["collections"]).iter().flat_map(|collection| items(&collection["pauses"]));
    let (stopped, ran): (Vec<_>, Vec<_>) =
        pauses.filter(|pause| span(pause).1 <= watched_until).partition(|pause| {
            let (all_stopped, end) = (span(pause).0 + number(&pause["time_to_stop_ms"]), span(pause).1);
            gaps.iter().any(|gap| gap.0 <= all_stopped && end <= gap.1)
        });
    (stopped.len(), ran.len())
}

#[track_caller]
fn assert_always_stopped(collector: &str, probe: &str) {
    let (stopped, ran) = pauses_stopped_and_not(collector, probe, "1M");
    assert!(stopped >= 30 && ran == 0, "{collector}: stopped in {stopped} pauses, and ran in {ran}");
}

#[test]
fn a_native_probe_is_stopped_by_boehm_and_runs_on_under_clr() {
    assert_always_stopped("boehm", "native");
    // Long pauses, so that even on one busy processor the probe gets a turn in some.
    assert!(matches!(pauses_stopped_and_not("clr", "native", "16M"), (_, 1..)));
}

#[test]
fn a_managed_probe_is_stopped_by_both() {
    for collector in COLLECTORS {
        assert_always_stopped(collector, "managed");
    }
}
