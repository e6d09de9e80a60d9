//! The frames' part of `--stats-json`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Frame, FrameLog, LateCause};
use crate::events::units::milliseconds;

/// All but `ended` leave the warm-up out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FrameStats {
    pub method: String,
    pub fps: f64,
    pub deadline_ms: f64,
    pub warm_up: usize,
    pub ended: usize,
    pub measured: usize,
    /// When the first began. It is `None` if none was measured, like the next two.
    pub start_ms: Option<f64>,
    pub percentiles: Option<Percentiles>,
    pub worst: Option<FrameTime>,
    pub late: usize,
    pub late_causes: BTreeMap<LateCause, usize>,
    /// The slowest of them, slowest first.
    pub late_frames: Vec<FrameTime>,
    pub spare_time_ms: f64,
    pub allocated_bytes: usize,
    pub overlapping_calls: usize,
    /// The slowest of every `sample_stride` frames in a row.
    pub sample: Vec<FrameTime>,
    pub sample_stride: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Percentiles {
    pub p50_ms: f64,
    pub p90_ms: f64,
    pub p99_ms: f64,
    pub p999_ms: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FrameTime {
    pub number: usize,
    pub start_ms: f64,
    pub duration_ms: f64,
    pub pause_ms: f64,
    pub collector_work_ms: f64,
    pub lock_wait_ms: f64,
    pub waiting_ms: f64,
    pub spare_time_ms: f64,
    pub allocated_bytes: usize,
    /// `None` if it was on time.
    pub cause: Option<LateCause>,
}

impl FrameStats {
    /// `None` if the program has no frames. `origin` is when it started.
    pub fn of(log: &FrameLog, origin: Duration) -> Option<FrameStats> {
        let deadline = log.plan.deadline();
        let time_of = |frame: &Frame| FrameTime::of(frame, origin, deadline);
        Some(FrameStats {
            method: log.plan.method.clone()?,
            fps: log.plan.per_second,
            deadline_ms: milliseconds(deadline),
            warm_up: log.plan.warm_up,
            ended: log.ended,
            measured: log.measured(),
            start_ms: log.start.map(|start| milliseconds(start.saturating_sub(origin))),
            percentiles: Percentiles::of(log),
            worst: log.sample.iter().max_by_key(|frame| frame.duration()).map(time_of),
            late: log.late_causes.values().sum(),
            late_causes: log.late_causes.clone(),
            late_frames: log.slowest_late().iter().map(time_of).collect(),
            spare_time_ms: milliseconds(log.spare_time),
            allocated_bytes: log.bytes_allocated,
            overlapping_calls: log.overlapping_calls,
            sample: log.sample.iter().map(time_of).collect(),
            sample_stride: log.stride,
        })
    }
}

impl Percentiles {
    fn of(log: &FrameLog) -> Option<Percentiles> {
        let at = |share| log.times.percentile(share).map(milliseconds);
        Some(Percentiles { p50_ms: at(0.5)?, p90_ms: at(0.9)?, p99_ms: at(0.99)?, p999_ms: at(0.999)? })
    }

    pub fn all(self) -> [f64; 4] {
        [self.p50_ms, self.p90_ms, self.p99_ms, self.p999_ms]
    }
}

impl FrameTime {
    fn of(frame: &Frame, origin: Duration, deadline: Duration) -> FrameTime {
        FrameTime {
            number: frame.number,
            start_ms: milliseconds(frame.start.saturating_sub(origin)),
            duration_ms: milliseconds(frame.duration()),
            pause_ms: milliseconds(frame.parts.pause),
            collector_work_ms: milliseconds(frame.parts.collector_work),
            lock_wait_ms: milliseconds(frame.parts.lock_wait),
            waiting_ms: milliseconds(frame.parts.waiting),
            spare_time_ms: milliseconds(frame.spare_time),
            allocated_bytes: frame.bytes_allocated,
            cause: frame.late_cause(deadline),
        }
    }

    /// The collector's share of the frame.
    pub fn collector_ms(&self) -> f64 {
        self.pause_ms + self.collector_work_ms + self.lock_wait_ms
    }
}
