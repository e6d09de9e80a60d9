//! One collection, as plain data. A `start` or an `end` is a reading of the clock.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{ThreadId, Work};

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
    /// The program told of enough memory outside the heap, with `GC.AddMemoryPressure`.
    MemoryPressure,
    /// To make room for a no-GC region.
    NoGcRegion,
    /// The heap is at its limit: free all that can be freed.
    OutOfMemory,
    /// The old heap has been left alone for long, and may hold memory that could go back to the system.
    Idle,
    Stress,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Reason::Allocation => "allocation",
            Reason::LargeAllocation => "large allocation",
            Reason::Induced => "induced",
            Reason::MemoryPressure => "memory pressure",
            Reason::NoGcRegion => "no-GC region",
            Reason::OutOfMemory => "out of memory",
            Reason::Idle => "idle",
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
