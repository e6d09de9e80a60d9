//! `--trace`: a run in Chrome's trace event format, which <https://ui.perfetto.dev> draws as a timeline.
//!
//! Each thread is a track that shows what it was doing. One more track has the pauses, and each
//! collection is a group of its own, because a background collection overlaps later ones.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::units::milliseconds;
use super::{Activity, Collection, Record, ThreadId, ThreadReport};

/// The track of the pauses. Threads count from 1, so it is no thread's.
const WORLD: ThreadId = 0;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    version: u32,
    trace_events: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    #[serde(flatten)]
    shape: Shape,
    #[serde(rename = "cat")]
    category: String,
    #[serde(rename = "pid")]
    process: u32,
    #[serde(rename = "tid")]
    track: ThreadId,
    /// In microseconds, like every time in this format.
    #[serde(rename = "ts")]
    start: f64,
    #[serde(default, rename = "args", skip_serializing_if = "Value::is_null")]
    details: Value,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "ph")]
enum Shape {
    #[serde(rename = "X")]
    Slice { dur: f64 },
    #[serde(rename = "b")]
    GroupBegin { id: u64 },
    #[serde(rename = "e")]
    GroupEnd { id: u64 },
    #[serde(rename = "C")]
    Counter,
    #[serde(rename = "M")]
    Metadata,
}

impl Activity {
    pub fn name(self) -> &'static str {
        match self {
            Activity::Running => "running",
            Activity::Native => "native",
            Activity::LockWait => "lock wait",
            Activity::CollectorWork => "collector work",
            Activity::Stopped => "stopped",
        }
    }
}

impl Trace {
    pub fn of(record: &Record) -> Trace {
        let mut builder = Builder { origin: record.start.at, entries: Vec::new() };
        let title = format!("mini --gc {}", record.start.collector);
        builder.add("process_name", "", WORLD, builder.origin, Shape::Metadata).details =
            json!({ "name": title });
        builder.name_track(WORLD, "pauses");
        record.threads.iter().for_each(|thread| builder.thread(thread));
        record.collections.iter().for_each(|collection| builder.collection(collection));
        for &(start, length) in &record.probe_gaps {
            builder.group("probe gap", "probe", 0, start, start + length);
        }
        Trace { version: 1, trace_events: builder.entries }
    }

    /// When a thread was doing something, as starts and ends in milliseconds. The running slice lies
    /// under all the others, and covers as much of the thread's life as was recorded.
    pub fn intervals(&self, thread: ThreadId, activity: Activity) -> impl Iterator<Item = (f64, f64)> {
        self.trace_events.iter().filter_map(move |entry| match entry.shape {
            Shape::Slice { dur } if entry.track == thread && entry.name == activity.name() => {
                Some((entry.start / 1e3, (entry.start + dur) / 1e3))
            }
            _ => None,
        })
    }
}

struct Builder {
    origin: Duration,
    entries: Vec<Entry>,
}

impl Builder {
    fn thread(&mut self, thread: &ThreadReport) {
        self.name_track(thread.id, &thread.label());
        let recorded_until = thread.spans_cut_at.unwrap_or(thread.end);
        self.slice(Activity::Running.name(), thread.id, thread.start, recorded_until);
        for span in &thread.spans {
            self.slice(span.activity.name(), thread.id, span.start, span.end);
        }
        if recorded_until < thread.end {
            self.slice("not recorded: too many events", thread.id, recorded_until, thread.end);
        }
    }

    fn collection(&mut self, collection: &Collection) {
        let Collection { number, kind, start, end, bytes_before, bytes_after, heap_size, .. } = *collection;
        self.group(kind, "collection", number, start, end).details = json!({
            "number": number,
            "reason": collection.reason.name(),
            "bytes_before": bytes_before,
            "bytes_after": bytes_after,
            "world_stopped_ms": milliseconds(collection.world_stopped()),
            "allocators_stalled_ms": milliseconds(collection.allocators_stalled()),
        });
        for phase in &collection.phases {
            let work_ms = milliseconds(phase.duration);
            self.group(phase.name, phase.impact.name(), number, phase.start, phase.end).details =
                json!({ "collection": number, "work_ms": work_ms, "steps": phase.steps });
        }
        for pause in &collection.pauses {
            self.slice("world stopped", WORLD, pause.start, pause.start + pause.duration);
            self.slice("time to stop", WORLD, pause.start, pause.start + pause.time_to_stop);
        }
        self.add("bytes in use", "heap", WORLD, start, Shape::Counter).details =
            json!({ "bytes": bytes_before });
        self.add("bytes in use", "heap", WORLD, end, Shape::Counter).details =
            json!({ "bytes": bytes_after });
        self.add("heap size", "heap", WORLD, end, Shape::Counter).details = json!({ "bytes": heap_size });
    }

    fn name_track(&mut self, track: ThreadId, name: &str) {
        self.add("thread_name", "", track, self.origin, Shape::Metadata).details = json!({ "name": name });
    }

    fn slice(&mut self, name: &str, track: ThreadId, start: Duration, end: Duration) {
        let dur = microseconds(end.saturating_sub(start.max(self.origin)));
        self.add(name, "thread", track, start, Shape::Slice { dur });
    }

    /// Returns the closing entry, whose details a viewer shows for the whole group.
    fn group(&mut self, name: &str, category: &str, id: u64, start: Duration, end: Duration) -> &mut Entry {
        self.add(name, category, WORLD, start, Shape::GroupBegin { id });
        self.add(name, category, WORLD, end, Shape::GroupEnd { id })
    }

    fn add(&mut self, name: &str, category: &str, track: ThreadId, at: Duration, shape: Shape) -> &mut Entry {
        let (name, category, start) =
            (name.into(), category.into(), microseconds(at.saturating_sub(self.origin)));
        self.entries.push_mut(Entry { name, shape, category, process: 1, track, start, details: Value::Null })
    }
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}
