//! Follows one run: counts what it allocates, takes the snapshots that are due, and writes them down.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::devtools;
use super::graph::Graph;
use super::record::{Entry, Progress, Snapshot, Trigger};
use super::schedule::Schedule;
use super::sites::{Sites, TypeNamer};
use super::stamp::Stamps;
use super::study::Study;
use crate::code::{LineNumbers, SourcePosition};
use crate::events::Location;
use crate::gc::{Census, Heap};
use crate::object::ObjectRef;
use crate::platform;
use crate::threads::Mutator;

/// Progress is written down each time that it has grown by this part, in case the run is killed.
const PROGRESS_STEP: usize = 32;

/// What is wanted of an observed run.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub schedule: Schedule,
    /// How many holders a snapshot lists.
    pub most_holders: usize,
    /// Whether to write the snapshot that keeps most bytes to [`Observer::EXPORT`].
    pub exports: bool,
}

pub enum Outcome {
    /// No snapshot was due, or the collector may not collect.
    Passed,
    Taken,
    /// The last was taken, and the schedule wants the run to end.
    Finished,
}

pub struct Observer {
    folder: PathBuf,
    entries: File,
    most_holders: usize,
    exports: bool,
    stamps: Stamps,
    name_type: TypeNamer,
    allocated_bytes: AtomicUsize,
    /// All but the bytes, which change too often to take a lock for.
    progress: Mutex<Progress>,
    /// An allocation that gets this far must call [`Observer::consider`]. It is zero during a snapshot, so
    /// that other threads wait there, and make no garbage between the collection and the trace.
    attention_at: AtomicUsize,
    /// Held for the whole of a snapshot.
    turn: Mutex<Turn>,
}

struct Turn {
    /// What is still to come.
    schedule: Schedule,
    written: Progress,
    exported_bytes: usize,
}

impl Observer {
    /// The file of [`Entry`]s, in the observer's folder.
    pub const ENTRIES: &str = "entries";
    pub const EXPORT: &str = "export";

    pub fn new(
        folder: &Path,
        request: Request,
        lines: LineNumbers,
        name_type: TypeNamer,
    ) -> io::Result<Observer> {
        Ok(Observer {
            folder: folder.to_owned(),
            entries: File::options().append(true).create(true).open(folder.join(Observer::ENTRIES))?,
            most_holders: request.most_holders,
            exports: request.exports,
            stamps: Stamps::new(lines),
            name_type,
            allocated_bytes: AtomicUsize::new(0),
            progress: Mutex::default(),
            attention_at: AtomicUsize::new(0),
            turn: Mutex::new(Turn {
                schedule: request.schedule,
                written: Progress::default(),
                exported_bytes: 0,
            }),
        })
    }

    /// Call this before each allocation. If it says true, call [`Observer::consider`].
    #[inline]
    pub fn count_allocation(&self, bytes: usize) -> bool {
        self.allocated_bytes.fetch_add(bytes, Relaxed) + bytes >= self.attention_at.load(Relaxed)
    }

    /// Has a new object remember its line.
    #[inline]
    pub fn stamp(&self, object: ObjectRef, position: Option<&SourcePosition>) {
        object.hash_word().store(self.stamps.make(position, self.allocated_bytes.load(Relaxed)), Relaxed);
    }

    /// Takes a snapshot if the schedule has one here. This is a safe point.
    ///
    /// # Safety
    /// As for [`Heap::take_census`], except that taking turns is seen to here.
    pub unsafe fn consider(
        &self,
        heap: &Heap,
        thread: &Mutator,
        trigger: Trigger,
        position: Option<&SourcePosition>,
    ) -> io::Result<Outcome> {
        // The thread whose turn it is may be waiting for this one to stop.
        let mut turn = thread.in_native_mode(|| self.turn.lock());
        self.note(trigger);
        let progress = self.progress();
        if progress.allocated_bytes >= next_step(turn.written.allocated_bytes)
            || progress.collect_calls >= next_step(turn.written.collect_calls)
        {
            self.write_progress()?;
            turn.written = progress;
        }

        let mut outcome = Outcome::Passed;
        if cross_off(&mut turn.schedule, trigger, progress) {
            self.attention_at.store(0, Relaxed);
            let study = |census: &Census| self.study(census, trigger, position, &mut turn.exported_bytes);
            let start = platform::now();
            // SAFETY: by this function's contract, and the turn is this thread's.
            if let Some(snapshot) = unsafe { heap.take_census(thread, study) } {
                self.write(&Entry::Snapshot(snapshot?))?;
                self.progress.lock().snapshots_left_out += turn.schedule.spend(platform::now() - start);
                self.write_progress()?;
                outcome = Outcome::Taken;
            }
            if turn.schedule.ends_the_run && turn.schedule.is_empty() {
                outcome = Outcome::Finished;
            }
        }
        let next_snapshot = turn.schedule.allocated_bytes.first().copied().unwrap_or(usize::MAX);
        self.attention_at.store(next_snapshot.min(next_step(turn.written.allocated_bytes)), Relaxed);
        Ok(outcome)
    }

    /// Call this once more when the run has ended.
    pub fn write_progress(&self) -> io::Result<()> {
        self.write(&Entry::Progress(self.progress()))
    }

    fn note(&self, trigger: Trigger) {
        let mut progress = self.progress.lock();
        match trigger {
            Trigger::Collect => {
                progress.collect_calls += 1;
                progress.allocated_at_last_call = self.allocated_bytes.load(Relaxed);
            }
            Trigger::OutOfMemory => progress.ran_out_of_memory = true,
            Trigger::Allocation => {}
        }
    }

    fn progress(&self) -> Progress {
        Progress { allocated_bytes: self.allocated_bytes.load(Relaxed), ..*self.progress.lock() }
    }

    fn study(
        &self,
        census: &Census,
        trigger: Trigger,
        position: Option<&SourcePosition>,
        exported_bytes: &mut usize,
    ) -> io::Result<Snapshot> {
        let (graph, edges) = Graph::trace(census);
        let dominators = edges.into_dominators();
        let mut sites = Sites::of(&graph, &self.stamps, self.name_type);
        let study = Study {
            census,
            graph: &graph,
            name_type: self.name_type,
            most_holders: self.most_holders,
            trigger,
            location: position.map(|position| Location::new(&position.file, position.line)),
            allocated_bytes: self.allocated_bytes.load(Relaxed),
        };
        let snapshot = study.snapshot(&mut sites, dominators);
        if self.exports && snapshot.kept_bytes() >= *exported_bytes {
            self.export(&graph, &sites)?;
            *exported_bytes = snapshot.kept_bytes();
        }
        Ok(snapshot)
    }

    /// The earlier export stands until this one is whole.
    fn export(&self, graph: &Graph, sites: &Sites) -> io::Result<()> {
        let draft = self.folder.join("draft");
        let mut out = BufWriter::with_capacity(1 << 20, File::create(&draft)?);
        devtools::write(graph, sites, &self.stamps.lines, &mut out)?;
        out.flush()?;
        fs::rename(draft, self.folder.join(Observer::EXPORT))
    }

    /// One write for each line, so that those of two threads do not mix.
    fn write(&self, entry: &Entry) -> io::Result<()> {
        (&self.entries).write_all((serde_json::to_string(entry)? + "\n").as_bytes())
    }
}

fn next_step(written: usize) -> usize {
    written + written / PROGRESS_STEP + 1
}

/// Removes from the schedule what has fallen due, and says whether anything had.
fn cross_off(schedule: &mut Schedule, trigger: Trigger, progress: Progress) -> bool {
    let (marks, reached) = match trigger {
        Trigger::Collect => (&mut schedule.collect_calls, progress.collect_calls),
        Trigger::Allocation => (&mut schedule.allocated_bytes, progress.allocated_bytes),
        Trigger::OutOfMemory => return std::mem::take(&mut schedule.at_out_of_memory),
    };
    let due = marks.partition_point(|&mark| mark <= reached);
    marks.drain(..due);
    due > 0
}
