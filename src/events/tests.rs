//! The listeners, fed one made-up run whose figures can be checked by eye.

use std::time::Duration;

use super::stats::Stats;
use super::trace::Trace;
use super::*;

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// The program starts at 100 ms. A collection stops the world for 4 ms, then sweeps under the lock for 2.
fn events() -> Vec<Event> {
    let phase = |name, impact, start, end| Phase {
        name,
        impact,
        start: ms(start),
        end: ms(end),
        duration: ms(end - start),
        steps: 1,
    };
    let collection = Collection {
        number: 1,
        kind: "full",
        reason: Reason::Allocation,
        thread: 1,
        start: ms(110),
        end: ms(116),
        pauses: vec![Pause { start: ms(110), time_to_stop: ms(1), duration: ms(4) }],
        phases: vec![
            phase("mark", Impact::WorldStopped, 111, 114),
            phase("sweep", Impact::AllocatorsStalled, 114, 116),
        ],
        bytes_before: 3 << 20,
        bytes_after: 1 << 20,
        heap_size: 4 << 20,
        bytes_allocated: 3 << 20,
        work: Work { live_bytes: Some(1 << 20), ..Work::default() },
    };
    let worker = ThreadReport {
        id: 2,
        role: ThreadRole::Worker,
        name: Some("\"physics\"\n".to_owned()),
        start: ms(100),
        end: ms(120),
        bytes_allocated: 3 << 20,
        unbuffered_objects: 0,
        times: ThreadTimes { running: ms(15), lock_wait: ms(2), stopped: ms(3), ..Default::default() },
        lock_waits: 1,
        spans: vec![
            Span { activity: Activity::Stopped, start: ms(111), end: ms(114) },
            Span { activity: Activity::LockWait, start: ms(114), end: ms(116) },
        ],
        spans_cut_at: None,
    };
    let probe =
        ThreadReport { id: 3, role: ThreadRole::Probe, name: None, bytes_allocated: 0, ..worker.clone() };
    let settings = vec![("slice", "3ms".to_owned())];
    vec![
        Event::RunStarted(RunStart {
            compiled_at: ms(10),
            at: ms(100),
            collector: "example",
            settings,
            max_heap: 1 << 30,
            bytes_allocated: 0,
            frames: Default::default(),
        }),
        Event::Collection(collection),
        Event::ProbeGap { start: ms(111), duration: ms(3) },
        Event::ThreadEnded(probe),
        Event::ThreadEnded(worker),
        Event::RunEnded(RunEnd {
            at: ms(120),
            exit_status: 0,
            processor_time: ms(20),
            bytes_allocated: 3 << 20,
            peak_heap_size: 4 << 20,
            total_pause: ms(4),
        }),
    ]
}

pub(super) fn record() -> Record {
    let (mut recorder, receiver) = Recorder::new(true);
    events().iter().for_each(|event| recorder.on_event(event));
    receiver.try_recv().unwrap()
}

#[test]
fn the_summary_keeps_stopping_apart_from_stalling() {
    insta::assert_snapshot!(Stats::of(&record(), ms(5)).diagnosed());
}

#[test]
fn statistics_survive_json_and_split_only_the_programs_threads() {
    let json = serde_json::to_string(&Stats::of(&record(), ms(5))).unwrap();
    let stats: Stats = serde_json::from_str(&json).unwrap();
    assert_eq!((stats.run_ms, stats.collections[0].start_ms), (20.0, 10.0));
    assert_eq!(stats.time_split().parts(), [15.0, 2.0, 0.0, 3.0]);
}

#[test]
fn the_log_has_a_line_for_each_collection() {
    let mut output = Vec::new();
    let mut log = Log::new(&mut output);
    events().iter().for_each(|event| log.on_event(event));
    assert_eq!(
        String::from_utf8(output).unwrap(),
        "[gc 1 at 0.010 s] full (allocation): 3.00 MB -> 1.00 MB, heap 4.00 MB; world stopped 4.00 ms \
         (time to stop 1.00 ms), allocators stalled 2.00 ms; mark 3.00 ms, sweep 2.00 ms\n"
    );
}

fn trace_of(record: &Record) -> String {
    let mut json = Vec::new();
    trace::write(record, &mut json).unwrap();
    String::from_utf8(json).unwrap()
}

#[test]
fn a_trace_nests_the_phases_in_their_collection() {
    let trace: serde_json::Value = serde_json::from_str(&trace_of(&record())).unwrap();
    let entries = trace["traceEvents"].as_array().unwrap().iter();
    let group = entries.filter(|entry| entry["cat"] == "collection" && entry["id"] == 1);
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let edges: Vec<_> = group.map(|entry| text(&entry["ph"]) + " " + &text(&entry["name"])).collect();
    assert_eq!(edges, ["b full", "b mark", "e mark", "b sweep", "e sweep", "e full"]);
}

#[test]
fn a_long_trace_keeps_the_first_collections_and_the_longest_pauses() {
    const KEPT: u64 = recorder::TRACED_COLLECTIONS as u64;
    let mut events = events();
    let Event::Collection(mut collection) = events.remove(1) else {
        panic!("the second event is a collection")
    };
    let (mut recorder, receiver) = Recorder::new(true);
    recorder.on_event(&events[0]);
    for number in 1..=6 * KEPT {
        collection.number = number;
        collection.pauses[0].duration = ms(if number % 5 == 0 { 9 } else { 1 });
        recorder.on_event(&Event::Collection(collection.clone()));
    }
    events[1..].iter().for_each(|event| recorder.on_event(event));

    let record = receiver.try_recv().unwrap();
    let expected = (1..=6 * KEPT).filter(|&number| number <= KEPT || number % 5 == 0);
    assert!(record.collections.iter().map(|collection| collection.number).eq(expected));
    assert_eq!(record.collections_left_out as u64, 4 * KEPT);
}

#[test]
fn a_trace_survives_json() {
    let json = trace_of(&record());
    assert!(
        json.contains(
            r#"{"name":"stopped","ph":"X","dur":3000.0,"cat":"thread","pid":1,"tid":2,"ts":11000.0}"#
        )
    );
    let trace = Trace::read(json.as_bytes()).unwrap();
    assert_eq!(trace.intervals(2, Activity::LockWait).collect::<Vec<_>>(), [(14.0, 16.0)]);
    assert_eq!(trace.intervals(2, Activity::Running).collect::<Vec<_>>(), [(0.0, 20.0)]);
}
