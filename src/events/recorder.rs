//! The listener that keeps a whole run, to be turned into statistics or a trace once it is over.

use std::cmp::Reverse;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use super::frames::FrameLog;
use super::units::milliseconds;
use super::{Collection, Event, Listener, RunEnd, RunStart, Sites, ThreadReport};

/// A trace shows this many collections from the start of a run, and as many of the later ones.
pub(super) const TRACED_COLLECTIONS: usize = 10_000;

/// Everything that happened in one run.
pub struct Record {
    pub start: RunStart,
    pub end: RunEnd,
    /// In order of starting, like `threads`.
    pub collections: Vec<Collection>,
    /// Only the record for a trace leaves any out.
    pub collections_left_out: usize,
    pub threads: Vec<ThreadReport>,
    /// The start and length of each gap that the probe saw.
    pub probe_gaps: Vec<(Duration, Duration)>,
    pub allocation_sites: Option<Sites>,
    pub frames: FrameLog,
}

impl Record {
    /// Turns a reading of the clock into milliseconds since the program started.
    pub fn elapsed(&self, at: Duration) -> f64 {
        milliseconds(at.saturating_sub(self.start.at))
    }
}

/// Only stores events while the program runs, so that watching a run does not slow it.
pub struct Recorder {
    start: Option<RunStart>,
    collections: Vec<Collection>,
    collections_left_out: usize,
    threads: Vec<ThreadReport>,
    probe_gaps: Vec<(Duration, Duration)>,
    allocation_sites: Option<Sites>,
    frames: FrameLog,
    is_for_trace: bool,
    finished: Sender<Record>,
}

impl Recorder {
    /// The record arrives at the receiver when the run ends. One for a trace has the threads' spans, and
    /// a bounded number of collections.
    pub fn new(is_for_trace: bool) -> (Recorder, Receiver<Record>) {
        let (finished, receiver) = channel();
        let recorder = Recorder {
            start: None,
            collections: Vec::new(),
            collections_left_out: 0,
            threads: Vec::new(),
            probe_gaps: Vec::new(),
            allocation_sites: None,
            frames: FrameLog::default(),
            is_for_trace,
            finished,
        };
        (recorder, receiver)
    }

    fn add_collection(&mut self, collection: &Collection) {
        self.collections.push(collection.clone());
        // Thinning a batch at a time keeps its cost for each collection constant.
        if self.collections.len() >= 3 * TRACED_COLLECTIONS {
            self.thin();
        }
    }

    /// Of the later collections, a trace keeps those that stopped the world for longest.
    fn thin(&mut self) {
        if self.is_for_trace && self.collections.len() > 2 * TRACED_COLLECTIONS {
            let later = &mut self.collections[TRACED_COLLECTIONS..];
            later.select_nth_unstable_by_key(TRACED_COLLECTIONS, |it| Reverse(it.world_stopped()));
            self.collections_left_out += later.len() - TRACED_COLLECTIONS;
            self.collections.truncate(2 * TRACED_COLLECTIONS);
        }
    }

    fn finish(&mut self, start: RunStart, end: RunEnd) -> Record {
        self.thin();
        self.collections.sort_by_key(|collection| collection.number);
        self.threads.sort_by_key(|thread| thread.id);
        Record {
            start,
            end,
            collections: std::mem::take(&mut self.collections),
            collections_left_out: self.collections_left_out,
            threads: std::mem::take(&mut self.threads),
            probe_gaps: std::mem::take(&mut self.probe_gaps),
            allocation_sites: self.allocation_sites.take(),
            frames: std::mem::take(&mut self.frames),
        }
    }
}

impl Listener for Recorder {
    fn on_event(&mut self, event: &Event) {
        match event {
            Event::RunStarted(start) => {
                self.frames = FrameLog::new(start.frames.clone());
                self.start = Some(start.clone());
            }
            Event::Frame(frame) => self.frames.add(*frame),
            Event::ThreadEnded(thread) => self.threads.push(thread.clone()),
            Event::Collection(collection) => self.add_collection(collection),
            Event::ProbeGap { start, duration } => self.probe_gaps.push((*start, *duration)),
            Event::Allocations(sites) => self.allocation_sites = Some(sites.clone()),
            Event::RunEnded(end) => {
                if let Some(start) = self.start.take() {
                    let record = self.finish(start, end.clone());
                    // Whoever dropped the receiver no longer wants the record.
                    let _ = self.finished.send(record);
                }
            }
        }
    }

    fn wants_spans(&self) -> bool {
        self.is_for_trace
    }
}
