//! The listener that keeps a whole run, to be turned into statistics or a trace once it is over.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use super::units::milliseconds;
use super::{Collection, Event, Listener, RunEnd, RunStart, Sites, ThreadReport};

/// Everything that happened in one run.
pub struct Record {
    pub start: RunStart,
    pub end: RunEnd,
    /// In order of starting, like `threads`.
    pub collections: Vec<Collection>,
    pub threads: Vec<ThreadReport>,
    /// The start and length of each gap that the probe saw.
    pub probe_gaps: Vec<(Duration, Duration)>,
    pub allocation_sites: Option<Sites>,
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
    threads: Vec<ThreadReport>,
    probe_gaps: Vec<(Duration, Duration)>,
    allocation_sites: Option<Sites>,
    wants_spans: bool,
    finished: Sender<Record>,
}

impl Recorder {
    /// The record arrives at the receiver when the run ends.
    pub fn new(wants_spans: bool) -> (Recorder, Receiver<Record>) {
        let (finished, receiver) = channel();
        let (start, collections, threads, probe_gaps, allocation_sites) = Default::default();
        (
            Recorder { start, collections, threads, probe_gaps, allocation_sites, wants_spans, finished },
            receiver,
        )
    }

    fn finish(&mut self, start: RunStart, end: RunEnd) -> Record {
        self.collections.sort_by_key(|collection| collection.number);
        self.threads.sort_by_key(|thread| thread.id);
        Record {
            start,
            end,
            collections: std::mem::take(&mut self.collections),
            threads: std::mem::take(&mut self.threads),
            probe_gaps: std::mem::take(&mut self.probe_gaps),
            allocation_sites: self.allocation_sites.take(),
        }
    }
}

impl Listener for Recorder {
    fn on_event(&mut self, event: &Event) {
        match event {
            Event::RunStarted(start) => self.start = Some(start.clone()),
            Event::Picture(_) => {}
            Event::ThreadEnded(thread) => self.threads.push(thread.clone()),
            Event::Collection(collection) => self.collections.push(collection.clone()),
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
        self.wants_spans
    }
}
