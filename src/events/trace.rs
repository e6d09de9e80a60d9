//! `--trace`: a run in Chrome's trace event format, which <https://ui.perfetto.dev> draws as a timeline.
//!
//! Each thread is a track that shows what it was doing. One more track has the pauses, and one the frames.
//! Each collection is a group of its own with its phases inside, because a background one overlaps later ones.
//!
//! An entry is written as soon as it is made, on a line of its own, so that neither the writer nor a
//! reader has to hold them all.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::frames::{Frame, FramePlan};
use super::units::milliseconds;
use super::{Activity, Collection, Record, ThreadId, ThreadReport};

/// The track of the pauses. Threads count from 1, so it is no thread's.
const WORLD: ThreadId = 0;
/// The track of the frames: the largest number that viewers take.
const FRAMES: ThreadId = i32::MAX as ThreadId;

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    #[serde(flatten)]
    shape: Shape,
    #[serde(rename = "cat")]
    category: &'a str,
    #[serde(rename = "pid")]
    process: u32,
    #[serde(rename = "tid")]
    track: ThreadId,
    /// In microseconds, like every time in this format.
    #[serde(rename = "ts")]
    start: f64,
    #[serde(rename = "args", skip_serializing_if = "Value::is_null")]
    details: Value,
}

#[derive(Serialize)]
#[serde(tag = "ph")]
enum Shape {
    #[serde(rename = "X")]
    Slice { dur: f64 },
    /// A viewer nests the groups that have the same category and the same `id`.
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

pub fn write(record: &Record, to: &mut dyn Write) -> io::Result<()> {
    let frames = record.frames.traced();
    write!(to, r#"{{"version":1,"collections_left_out":{},"#, record.collections_left_out)?;
    write!(to, r#""frames_left_out":{},"traceEvents":["#, record.frames.ended - frames.len())?;
    let mut writer = Writer { to, origin: record.start.at, separator: "" };
    writer.name("process_name", WORLD, &format!("mini --gc {}", record.start.collector))?;
    writer.name("thread_name", WORLD, "pauses")?;
    if !frames.is_empty() {
        writer.name("thread_name", FRAMES, "frames")?;
    }
    for frame in &frames {
        writer.frame(frame, &record.frames.plan)?;
    }
    for thread in &record.threads {
        writer.thread(thread)?;
    }
    for collection in &record.collections {
        writer.collection(collection)?;
    }
    for &(start, length) in &record.probe_gaps {
        writer.mark("probe gap", "probe", start, Shape::GroupBegin { id: 0 }, Value::Null)?;
        writer.mark("probe gap", "probe", start + length, Shape::GroupEnd { id: 0 }, Value::Null)?;
    }
    writeln!(to, "\n]}}")
}

struct Writer<'a> {
    to: &'a mut dyn Write,
    origin: Duration,
    /// What goes before the next entry.
    separator: &'static str,
}

impl Writer<'_> {
    fn thread(&mut self, thread: &ThreadReport) -> io::Result<()> {
        self.name("thread_name", thread.id, &thread.label())?;
        let recorded_until = thread.spans_cut_at.unwrap_or(thread.end);
        self.slice(Activity::Running.name(), thread.id, thread.start..recorded_until)?;
        for span in &thread.spans {
            self.slice(span.activity.name(), thread.id, span.start..span.end)?;
        }
        if recorded_until < thread.end {
            self.slice("not recorded: too many events", thread.id, recorded_until..thread.end)?;
        }
        Ok(())
    }

    fn frame(&mut self, frame: &Frame, plan: &FramePlan) -> io::Result<()> {
        let cause = frame.late_cause(plan.deadline());
        let name = match cause {
            _ if !plan.measures(frame.number) => "warm-up frame",
            Some(_) => "late frame",
            None => "frame",
        };
        let details = json!({
            "number": frame.number,
            "cause": cause,
            "collector_ms": milliseconds(frame.parts.collector()),
            "allocated_bytes": frame.bytes_allocated,
        });
        let slice = |time| Shape::Slice { dur: microseconds(time) };
        let whole = self.entry(name, "frame", frame.start, slice(frame.duration()));
        self.add(Entry { track: FRAMES, details, ..whole })?;
        if !frame.spare_time.is_zero() {
            let spare = self.entry("spare time", "frame", frame.returned, slice(frame.spare_time));
            self.add(Entry { track: FRAMES, ..spare })?;
        }
        Ok(())
    }

    fn collection(&mut self, collection: &Collection) -> io::Result<()> {
        let Collection { number, kind, start, end, bytes_before, bytes_after, heap_size, .. } = *collection;
        self.begin_group(kind, number, start)?;
        for phase in &collection.phases {
            let details = json!({
                "collection": number,
                "meanwhile": phase.impact.name(),
                "work_ms": milliseconds(phase.duration),
                "steps": phase.steps,
            });
            self.begin_group(phase.name, number, phase.start)?;
            self.end_group(phase.name, number, phase.end, details)?;
        }
        let details = json!({
            "number": number,
            "reason": collection.reason.name(),
            "bytes_before": bytes_before,
            "bytes_after": bytes_after,
            "world_stopped_ms": milliseconds(collection.world_stopped()),
            "allocators_stalled_ms": milliseconds(collection.allocators_stalled()),
        });
        self.end_group(kind, number, end, details)?;

        for pause in &collection.pauses {
            self.slice("world stopped", WORLD, pause.start..pause.start + pause.duration)?;
            self.slice("time to stop", WORLD, pause.start..pause.start + pause.time_to_stop)?;
        }
        self.counter("bytes in use", start, bytes_before)?;
        self.counter("bytes in use", end, bytes_after)?;
        self.counter("heap size", end, heap_size)
    }

    fn begin_group(&mut self, name: &str, collection: u64, at: Duration) -> io::Result<()> {
        self.mark(name, "collection", at, Shape::GroupBegin { id: collection }, Value::Null)
    }

    /// A viewer shows the details for the whole group.
    fn end_group(&mut self, name: &str, collection: u64, at: Duration, details: Value) -> io::Result<()> {
        self.mark(name, "collection", at, Shape::GroupEnd { id: collection }, details)
    }

    fn counter(&mut self, name: &str, at: Duration, bytes: usize) -> io::Result<()> {
        self.mark(name, "heap", at, Shape::Counter, json!({ "bytes": bytes }))
    }

    /// `what` says whether the name is the track's or the whole process's.
    fn name(&mut self, what: &str, track: ThreadId, name: &str) -> io::Result<()> {
        let entry = self.entry(what, "", self.origin, Shape::Metadata);
        self.add(Entry { track, details: json!({ "name": name }), ..entry })
    }

    fn slice(&mut self, name: &str, track: ThreadId, during: Range<Duration>) -> io::Result<()> {
        let dur = microseconds(during.end.saturating_sub(during.start.max(self.origin)));
        self.add(Entry { track, ..self.entry(name, "thread", during.start, Shape::Slice { dur }) })
    }

    /// Adds an entry that is about the whole process.
    fn mark(
        &mut self,
        name: &str,
        category: &str,
        at: Duration,
        shape: Shape,
        details: Value,
    ) -> io::Result<()> {
        self.add(Entry { details, ..self.entry(name, category, at, shape) })
    }

    fn entry<'a>(&self, name: &'a str, category: &'a str, at: Duration, shape: Shape) -> Entry<'a> {
        let start = microseconds(at.saturating_sub(self.origin));
        Entry { name, shape, category, process: 1, track: WORLD, start, details: Value::Null }
    }

    fn add(&mut self, entry: Entry) -> io::Result<()> {
        writeln!(self.to, "{}", self.separator)?;
        self.separator = ",";
        Ok(serde_json::to_writer(&mut *self.to, &entry)?)
    }
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

/// What the threads were doing, read back from a trace. Everything else in it is passed over.
pub struct Trace {
    slices: Vec<(ThreadId, Activity, Range<f64>)>,
}

impl Trace {
    /// Reads what [`write`] wrote.
    pub fn read(from: impl BufRead) -> io::Result<Trace> {
        use Activity::*;
        #[derive(Deserialize)]
        struct Slice<'a> {
            #[serde(borrow)]
            name: Cow<'a, str>,
            tid: ThreadId,
            ts: f64,
            dur: Option<f64>,
        }

        let mut slices = Vec::new();
        // The first line opens the list of entries, and the last closes it.
        for line in from.lines().skip(1) {
            let line = line?;
            if line.starts_with(']') {
                break;
            }
            let Slice { name, tid, ts, dur } = serde_json::from_str(line.trim_end_matches(','))?;
            let activity =
                [Running, Native, LockWait, CollectorWork, Stopped].into_iter().find(|it| it.name() == name);
            if let Some((activity, dur)) = activity.zip(dur) {
                slices.push((tid, activity, ts / 1e3..(ts + dur) / 1e3));
            }
        }
        Ok(Trace { slices })
    }

    /// When a thread was doing something, as starts and ends in milliseconds. The running slice lies
    /// under all the others, and covers as much of the thread's life as was recorded.
    pub fn intervals(&self, thread: ThreadId, activity: Activity) -> impl Iterator<Item = (f64, f64)> {
        let wanted = self.slices.iter().filter(move |slice| slice.0 == thread && slice.1 == activity);
        wanted.map(|(.., during)| (during.start, during.end))
    }
}
