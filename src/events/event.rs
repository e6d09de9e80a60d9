//! What can happen in a run, as plain data. An `at` or a `start` is a reading of the clock.

use std::time::Duration;

use super::frames::{Frame, FramePlan};
use super::{Collection, Sites, ThreadReport};

#[derive(Clone, Debug)]
pub enum Event {
    /// The first event, after compiling and after building the ballast.
    RunStarted(RunStart),
    /// Sent for every thread; for one that outlives the program, just before `RunEnded`.
    ThreadEnded(ThreadReport),
    /// Sent when a collection is over. One in the background may end after later ones.
    Collection(Collection),
    /// Sent when a frame is over, and the collector has had its spare time.
    Frame(Frame),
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
    pub frames: FramePlan,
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
