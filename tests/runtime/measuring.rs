//! `--stats`, `--stats-json`, `--gc-log` and `--trace` tell the same, true story.

use std::collections::BTreeSet;

use super::*;

/// A named worker makes 1,000 objects of 32 bytes and collects three times, while `main` sleeps in `Join`.
const THREE_COLLECTIONS: &str = r#"
var worker = new Thread(() =>
{
    for (int i = 0; i < 1000; i++) GC.KeepAlive(new Pair());
    for (int i = 0; i < 3; i++) GC.Collect();
});
worker.Name = "physics";
worker.Start();
worker.Join();
class Pair { public long A, B; }"#;

#[test]
fn the_statistics_charge_bytes_and_collector_work_to_the_right_thread() {
    let program = Program::new(THREE_COLLECTIONS);
    for (collector, kind) in [("boehm", "full"), ("clr", "gen2")] {
        let stats = program.stats(collector);
        let thread = |name| items(&stats["threads"]).iter().find(|thread| thread["name"] == name).unwrap();
        let (main, worker) = (thread("main"), thread("physics"));
        assert_eq!(worker["bytes_allocated"], 32_000);
        assert_eq!(number(&stats["bytes_allocated"]), number(&main["bytes_allocated"]) + 32_000.0);
        assert_eq!(main["collector_work_ms"], 0.0);
        assert!(number(&worker["collector_work_ms"]) >= number(&stats["world_stopped_ms"]));

        assert_eq!(texts(&stats["collections"], "kind"), [kind; 3]);
        assert_eq!(texts(&stats["collections"], "reason"), ["induced"; 3]);
        assert!(items(&stats["collections"]).iter().all(|collection| collection["thread"] == worker["id"]));
    }
}

#[test]
fn a_phase_is_inside_a_pause_exactly_if_it_says_that_the_world_is_stopped() {
    let program = Program::new(THREE_COLLECTIONS);
    for collector in COLLECTORS {
        for collection in items(&program.stats(collector)["collections"]) {
            let [pause] = items(&collection["pauses"]) else { panic!("{collection}") };
            let (start, length) = (number(&pause["start_ms"]), number(&pause["duration_ms"]));
            assert!(!items(&collection["phases"]).is_empty());
            for phase in items(&collection["phases"]) {
                let is_inside = (start..=start + length).contains(&number(&phase["start_ms"]));
                assert_eq!(is_inside, phase["impact"] == "world_stopped", "{collection}");
            }
        }
    }
}

#[test]
fn one_thread_never_waits_for_the_lock_and_several_do() {
    let program = Program::new(
        r#"
        var threads = new Thread[int.Parse(args[0])];
        for (int i = 0; i < threads.Length; i++)
            threads[i] = new Thread(() => { for (int n = 0; n < 1_000_000; n++) GC.KeepAlive(new object()); });
        foreach (Thread thread in threads) thread.Start();"#,
    );
    let waits = |threads| {
        let stats = program.stats(&format!("boehm {threads}"));
        items(&stats["threads"]).iter().map(|thread| number(&thread["lock_waits"])).sum::<f64>()
    };
    assert_eq!(waits(1), 0.0);
    assert!(waits(4) > 0.0);
}

#[test]
fn the_log_and_the_summary_have_each_collection() {
    let errors = Program::new(THREE_COLLECTIONS).run("boehm --gc-log --stats").stderr;
    let log: Vec<_> = errors.lines().filter(|line| line.starts_with("[gc ")).collect();
    assert_eq!(log.len(), 3, "{errors}");
    for part in
        ["[gc 3 at", "full (induced)", "time to stop", "allocators stalled", "clear marks", "start sweep"]
    {
        assert!(log[2].contains(part), "no `{part}` in {}", log[2]);
    }
    assert!(errors.contains("collections         3\n") && errors.contains("physics"), "{errors}");
}

#[test]
fn the_trace_has_each_pause_and_closes_each_group() {
    let program = Program::new(THREE_COLLECTIONS);
    for collector in COLLECTORS {
        let events = &program.report("--trace", collector)["traceEvents"];
        let count = |field, value| items(events).iter().filter(|event| event[field] == value).count();
        assert_eq!([count("name", "world stopped"), count("name", "time to stop")], [3, 3]);
        // A collection and its phases share an id, which is what nests them.
        let groups = items(events).iter().filter(|event| event["cat"] == "collection");
        let ids: BTreeSet<_> = groups.map(|event| event["id"].to_string()).collect();
        assert_eq!(ids.len(), 3);
        assert_eq!(count("ph", "b"), count("ph", "e"));
        assert!(count("name", "collector work") >= 1);
        assert!(items(events).iter().any(|event| event["args"]["name"] == "physics"));
    }
}

#[test]
fn ballast_is_traced_but_is_not_the_programs() {
    let program = Program::new("GC.Collect();");
    for collector in COLLECTORS {
        let [bare, loaded] = ["0", "8M"].map(|size| program.stats(&format!("{collector} --ballast {size}")));
        assert_eq!(loaded["bytes_allocated"], bare["bytes_allocated"]);
        let [collection] = items(&loaded["collections"]) else { panic!("{loaded}") };
        assert!(number(&collection["bytes_after"]) >= f64::from(8 << 20));
    }
}
