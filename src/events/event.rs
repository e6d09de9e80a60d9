//! What can happen in a run, as plain data. An `at`, `start` or `end` is a reading of the clock.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Picture, Sites, Work};

/// A thread's number. They count from 1, the main thread, in order of starting.
pub type ThreadId = u32;

#[derive(Clone, Debug)]
pub enum Event {
    /// The first event, after compiling and after building the ballast.
    RunStarted(RunStart),
    /// Sent for every thread; for one that outlives the program, just before `RunEnded`.
    ThreadEnded(ThreadReport),
    /// Sent when a collection is over. One in the background may end after later ones.
    Collection(Collection),
    /// Sent before its collection, if a listener wants pictures.
    Picture(Picture),
    /// The probe thread saw its clock jump.
    ProbeGap { start: Duration, duration: Duration },
    /// Sent just before the end, if the run was asked to count its allocations.
    Allocations(Sites),
    /// The last event, however the program ends: by returning, by `Environment.Exit` or by a fault.
    RunEnded(RunEnd),
}

#[derive(Clone, Debug)]
pub struct RunStart {
    /// Earlier than `at` by the time that it took to build the ballast.
    pub compiled_at: Duration,
    pub at: Duration,
    pub collector: &'static str,
    /// Every setting of the collector, defaults included, as `--gc` would spell it.
    pub settings: Vec<(&'static str, String)>,
    pub max_heap: usize,
    /// What had been allocated by then: the ballast.
    pub bytes_allocated: usize,
}

#[derive(Clone, Debug)]
pub struct RunEnd {
    pub at: Duration,
    pub exit_status: i32,
    /// What all threads have used since the run started.
    pub processor_time: Duration,
    /// By the program's threads. Ballast does not count.
    pub bytes_allocated: usize,
    pub peak_heap_size: usize,
    /// Every pause, including those of a collection that had not finished.
    pub total_pause: Duration,
}

/// One collection, from its trigger to its end. The program may run for much of that time.
#[derive(Clone, Debug)]
pub struct Collection {
    /// Counts from 1, in order of starting.
    pub number: u64,
    /// The collector's own word, such as "gen0", "background", "partial" or "full".
    pub kind: &'static str,
    pub reason: Reason,
    /// The thread that triggered it.
    pub thread: ThreadId,
    pub start: Duration,
    pub end: Duration,
    pub pauses: Vec<Pause>,
    pub phases: Vec<Phase>,
    pub bytes_before: usize,
    pub bytes_after: usize,
    /// The memory that the heap holds afterwards, free space included.
    pub heap_size: usize,
    /// By all threads up to its end, ballast included.
    pub bytes_allocated: usize,
    pub work: Work,
}

impl Collection {
    /// How long no thread could run managed code.
    pub fn world_stopped(&self) -> Duration {
        self.pauses.iter().map(|pause| pause.duration).sum()
    }

    /// How long, outside the pauses, threads could run but not get memory.
    pub fn allocators_stalled(&self) -> Duration {
        let stalling = self.phases.iter().filter(|phase| phase.impact == Impact::AllocatorsStalled);
        stalling.map(|phase| phase.duration).sum()
    }

    /// The part of the pauses that went on waiting for threads to stop.
    pub fn time_to_stop(&self) -> Duration {
        self.pauses.iter().map(|pause| pause.time_to_stop).sum()
    }
}

/// Why a collection started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Enough was allocated since the last one.
    Allocation,
    /// Enough large objects were allocated.
    LargeAllocation,
    /// The program called `GC.Collect`.
    Induced,
    /// To make room for a no-GC region.
    NoGcRegion,
    /// The heap is at its limit: free all that can be freed.
    OutOfMemory,
    Stress,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Reason::Allocation => "allocation",
            Reason::LargeAllocation => "large allocation",
            Reason::Induced => "induced",
            Reason::NoGcRegion => "no-GC region",
            Reason::OutOfMemory => "out of memory",
            Reason::Stress => "stress",
        }
    }
}

/// One stop of the world, from asking the threads to stop until letting them go.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    pub start: Duration,
    /// The first part of `duration`, until the last thread had stopped.
    pub time_to_stop: Duration,
    pub duration: Duration,
}

/// A named part of a collection. Consecutive steps of one incremental phase are added together,
/// so `duration` may be less than `end - start`.
#[derive(Clone, Copy, Debug)]
pub struct Phase {
    pub name: &'static str,
    pub impact: Impact,
    pub start: Duration,
    pub end: Duration,
    pub duration: Duration,
    pub steps: u32,
}

/// What a phase means for the program's threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    WorldStopped,
    /// They run, but the collector holds the allocation lock.
    AllocatorsStalled,
    /// They run and allocate.
    Concurrent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreadRole {
    Main,
    /// Started by the program or by its thread pool.
    Worker,
    /// A collector's own thread.
    Collector,
    Probe,
}

/// What a thread is doing. It is always doing exactly one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Running the program, uncontended allocation included.
    Running,
    /// Outside managed code: asleep, joining, waiting for a monitor, or doing I/O. A pause that
    /// falls in such a time costs the program nothing, and is not counted as `Stopped`.
    Native,
    /// Waiting for an allocation lock while the world runs.
    LockWait,
    /// Marking, sweeping or moving, the pauses that it makes itself included.
    CollectorWork,
    /// Held by another thread's pause.
    Stopped,
}

/// A thread's life, split by [`Activity`]. The parts add up to `end - start`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThreadTimes {
    pub running: Duration,
    pub native: Duration,
    pub lock_wait: Duration,
    pub collector_work: Duration,
    pub stopped: Duration,
}

impl ThreadTimes {
    pub fn of(&mut self, activity: Activity) -> &mut Duration {
        match activity {
            Activity::Running => &mut self.running,
            Activity::Native => &mut self.native,
            Activity::LockWait => &mut self.lock_wait,
            Activity::CollectorWork => &mut self.collector_work,
            Activity::Stopped => &mut self.stopped,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub activity: Activity,
    pub start: Duration,
    pub end: Duration,
}

#[derive(Clone, Debug)]
pub struct ThreadReport {
    pub id: ThreadId,
    pub role: ThreadRole,
    /// `Thread.Name`, if the program set it.
    pub name: Option<String>,
    pub start: Duration,
    pub end: Duration,
    pub bytes_allocated: usize,
    /// How many objects the collector made for it one at a time, and not in a buffer.
    pub unbuffered_objects: usize,
    pub times: ThreadTimes,
    /// How often it found an allocation lock taken.
    pub lock_waits: u64,
    /// In order and never overlapping; between them the thread was running. Empty unless a
    /// listener wants them.
    pub spans: Vec<Span>,
    /// When the spans reached their cap, if they did. The totals still cover the whole life.
    pub spans_cut_at: Option<Duration>,
}
