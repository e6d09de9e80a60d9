//! One thread's life, as plain data. A `start` or an `end` is a reading of the clock.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A thread's number. They count from 1, the main thread, in order of starting.
pub type ThreadId = u32;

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
