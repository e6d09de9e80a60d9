//! The statistics of one run. This is the format of `--stats-json`, which `lab` reads back.
//!
//! Times are in milliseconds, and a `start_ms` counts from the start of the program.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::frames::FrameStats;
use super::units::milliseconds;
use super::{Collection, Impact, Record, Sites, ThreadId, ThreadReport, ThreadRole, Work};

#[derive(Debug, Serialize, Deserialize)]
pub struct Stats {
    pub version: u32,
    pub collector: String,
    pub settings: BTreeMap<String, String>,
    pub max_heap_bytes: usize,
    /// As `--like` spells it. The runtime does not know, so whoever compiled the program fills it.
    pub like: Option<String>,
    pub exit_status: i32,
    pub compile_ms: f64,
    pub run_ms: f64,
    pub processor_ms: f64,
    pub bytes_allocated: usize,
    pub peak_heap_bytes: usize,
    /// What the last full collection found alive, if there was one.
    pub live_bytes: Option<usize>,
    pub world_stopped_ms: f64,
    pub allocators_stalled_ms: f64,
    /// Empty until [`Stats::diagnosed`] fills it.
    pub diagnosis: Vec<Finding>,
    pub collections: Vec<CollectionStats>,
    pub threads: Vec<ThreadStats>,
    /// Absent if the program has no frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<FrameStats>,
    /// Absent if no probe ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probe_gaps: Option<Vec<Gap>>,
    /// Absent unless allocations were counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocation_sites: Option<Sites>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CollectionStats {
    pub number: u64,
    pub kind: String,
    pub reason: String,
    pub thread: ThreadId,
    pub start_ms: f64,
    pub end_ms: f64,
    pub time_to_stop_ms: f64,
    pub world_stopped_ms: f64,
    pub allocators_stalled_ms: f64,
    pub bytes_before: usize,
    pub bytes_after: usize,
    pub heap_bytes: usize,
    /// By the program, from its start to the end of this collection.
    pub allocated_bytes: usize,
    #[serde(flatten)]
    pub work: Work,
    pub pauses: Vec<PauseStats>,
    pub phases: Vec<PhaseStats>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PauseStats {
    pub start_ms: f64,
    pub time_to_stop_ms: f64,
    pub duration_ms: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PhaseStats {
    pub name: String,
    pub impact: Impact,
    pub start_ms: f64,
    pub duration_ms: f64,
    pub steps: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ThreadStats {
    pub id: ThreadId,
    pub role: ThreadRole,
    pub name: String,
    pub start_ms: f64,
    pub end_ms: f64,
    pub bytes_allocated: usize,
    pub unbuffered_objects: usize,
    pub lock_waits: u64,
    #[serde(flatten)]
    pub split: TimeSplit,
    pub native_ms: f64,
}

/// Where threads' time went, leaving out what they spent in native code: asleep, joining or printing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TimeSplit {
    pub running_ms: f64,
    pub lock_wait_ms: f64,
    pub collector_work_ms: f64,
    pub stopped_ms: f64,
}

impl TimeSplit {
    pub fn parts(self) -> [f64; 4] {
        [self.running_ms, self.lock_wait_ms, self.collector_work_ms, self.stopped_ms]
    }

    pub fn total(self) -> f64 {
        self.parts().iter().sum()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Gap {
    pub start_ms: f64,
    pub duration_ms: f64,
}

impl Stats {
    pub fn of(record: &Record, compiling_from: Duration) -> Stats {
        let Record { start, end, collections, threads, probe_gaps, allocation_sites, .. } = record;
        let gap =
            |&(start, length)| Gap { start_ms: record.elapsed(start), duration_ms: milliseconds(length) };
        let has_probe = threads.iter().any(|thread| thread.role == ThreadRole::Probe);
        let mut stats = Stats {
            version: 1,
            collector: start.collector.to_owned(),
            settings: start.settings.iter().map(|(key, value)| (key.to_string(), value.clone())).collect(),
            max_heap_bytes: start.max_heap,
            like: None,
            exit_status: end.exit_status,
            compile_ms: milliseconds(start.compiled_at - compiling_from),
            run_ms: record.elapsed(end.at),
            processor_ms: milliseconds(end.processor_time),
            bytes_allocated: end.bytes_allocated,
            peak_heap_bytes: end.peak_heap_size,
            live_bytes: None,
            world_stopped_ms: milliseconds(end.total_pause),
            allocators_stalled_ms: milliseconds(collections.iter().map(Collection::allocators_stalled).sum()),
            diagnosis: Vec::new(),
            collections: collections
                .iter()
                .map(|collection| CollectionStats::of(collection, record))
                .collect(),
            threads: threads.iter().map(|thread| ThreadStats::of(thread, record)).collect(),
            frames: FrameStats::of(&record.frames, start.at),
            probe_gaps: has_probe.then(|| probe_gaps.iter().map(gap).collect()),
            allocation_sites: allocation_sites.clone(),
        };
        stats.live_bytes = stats.last_full_collection().map(|(_, live)| live);
        stats
    }

    /// The collector with all its settings, as `--gc` would spell it.
    pub fn spec(&self) -> String {
        let settings: Vec<_> = self.settings.iter().map(|(key, value)| format!("{key}={value}")).collect();
        format!("{}:{}", self.collector, settings.join(",")).trim_end_matches(':').to_owned()
    }

    /// With the bytes that it found alive.
    pub fn last_full_collection(&self) -> Option<(&CollectionStats, usize)> {
        self.collections.iter().rev().find_map(|collection| Some((collection, collection.work.live_bytes?)))
    }

    /// One of the collectors' counts, over the whole run.
    pub fn total_work(&self, count: fn(&Work) -> usize) -> usize {
        self.collections.iter().map(|collection| count(&collection.work)).sum()
    }

    pub fn pauses(&self) -> impl Iterator<Item = &PauseStats> {
        self.collections.iter().flat_map(|collection| &collection.pauses)
    }

    pub fn longest_pause_ms(&self) -> f64 {
        self.pauses().map(|pause| pause.duration_ms).fold(0.0, f64::max)
    }

    /// The time of the program's own threads together. A collector's thread or a probe is not one of them.
    pub fn time_split(&self) -> TimeSplit {
        let mut sum = TimeSplit::default();
        for thread in self.threads.iter().filter(|thread| thread.role.runs_the_program()) {
            sum.running_ms += thread.split.running_ms;
            sum.lock_wait_ms += thread.split.lock_wait_ms;
            sum.collector_work_ms += thread.split.collector_work_ms;
            sum.stopped_ms += thread.split.stopped_ms;
        }
        sum
    }
}

impl CollectionStats {
    pub fn longest_pause_ms(&self) -> f64 {
        self.pauses.iter().map(|pause| pause.duration_ms).fold(0.0, f64::max)
    }

    fn of(collection: &Collection, record: &Record) -> CollectionStats {
        let pauses = collection.pauses.iter().map(|pause| PauseStats {
            start_ms: record.elapsed(pause.start),
            time_to_stop_ms: milliseconds(pause.time_to_stop),
            duration_ms: milliseconds(pause.duration),
        });
        let phases = collection.phases.iter().map(|phase| PhaseStats {
            name: phase.name.to_owned(),
            impact: phase.impact,
            start_ms: record.elapsed(phase.start),
            duration_ms: milliseconds(phase.duration),
            steps: phase.steps,
        });
        CollectionStats {
            number: collection.number,
            kind: collection.kind.to_owned(),
            reason: collection.reason.name().to_owned(),
            thread: collection.thread,
            start_ms: record.elapsed(collection.start),
            end_ms: record.elapsed(collection.end),
            time_to_stop_ms: milliseconds(collection.time_to_stop()),
            world_stopped_ms: milliseconds(collection.world_stopped()),
            allocators_stalled_ms: milliseconds(collection.allocators_stalled()),
            bytes_before: collection.bytes_before,
            bytes_after: collection.bytes_after,
            heap_bytes: collection.heap_size,
            allocated_bytes: collection.bytes_allocated.saturating_sub(record.start.bytes_allocated),
            work: collection.work,
            pauses: pauses.collect(),
            phases: phases.collect(),
        }
    }
}

impl ThreadStats {
    fn of(thread: &ThreadReport, record: &Record) -> ThreadStats {
        ThreadStats {
            id: thread.id,
            role: thread.role,
            name: thread.label(),
            start_ms: record.elapsed(thread.start),
            end_ms: record.elapsed(thread.end),
            bytes_allocated: thread.bytes_allocated,
            unbuffered_objects: thread.unbuffered_objects,
            lock_waits: thread.lock_waits,
            split: TimeSplit {
                running_ms: milliseconds(thread.times.running),
                lock_wait_ms: milliseconds(thread.times.lock_wait),
                collector_work_ms: milliseconds(thread.times.collector_work),
                stopped_ms: milliseconds(thread.times.stopped),
            },
            native_ms: milliseconds(thread.times.native),
        }
    }
}

impl ThreadRole {
    pub fn runs_the_program(self) -> bool {
        matches!(self, ThreadRole::Main | ThreadRole::Worker)
    }
}

impl ThreadReport {
    /// The program's name for the thread, or one made from its role.
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| match self.role {
            ThreadRole::Main => "main".to_owned(),
            ThreadRole::Worker => format!("worker {}", self.id),
            ThreadRole::Collector => format!("collector {}", self.id),
            ThreadRole::Probe => "probe".to_owned(),
        })
    }
}

impl Impact {
    pub fn name(self) -> &'static str {
        match self {
            Impact::WorldStopped => "world stopped",
            Impact::AllocatorsStalled => "allocators stalled",
            Impact::Concurrent => "program running",
        }
    }
}
