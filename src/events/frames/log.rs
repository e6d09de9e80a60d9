//! What is kept of a run's frames. Its size has a bound, however many there are.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::histogram::Histogram;
use super::{Frame, FramePlan, LateCause};

pub(super) const MOST_FIRST: usize = 10_000;
pub(super) const MOST_LATE: usize = 1000;
pub(super) const MOST_SAMPLED: usize = 4096;

/// All but `ended` and `first` leave the warm-up out.
#[derive(Default)]
pub struct FrameLog {
    pub plan: FramePlan,
    pub ended: usize,
    first: Vec<Frame>,
    pub(super) start: Option<Duration>,
    pub(super) times: Histogram,
    pub(super) spare_time: Duration,
    pub(super) bytes_allocated: usize,
    pub(super) overlapping_calls: usize,
    pub(super) late_causes: BTreeMap<LateCause, usize>,
    /// At least the slowest [`MOST_LATE`].
    late: Vec<Frame>,
    /// The slowest of every `stride` frames in a row.
    pub(super) sample: Vec<Frame>,
    pub(super) stride: usize,
}

impl FrameLog {
    pub fn new(plan: FramePlan) -> FrameLog {
        FrameLog { plan, stride: 1, ..FrameLog::default() }
    }

    pub fn add(&mut self, frame: Frame) {
        let measured_before = self.measured();
        self.ended += 1;
        if self.first.len() < MOST_FIRST {
            self.first.push(frame);
        }
        if !self.plan.measures(frame.number) {
            return;
        }
        self.start.get_or_insert(frame.start);
        self.times.add(frame.duration());
        self.spare_time += frame.spare_time;
        self.bytes_allocated += frame.bytes_allocated;
        self.overlapping_calls += frame.overlapping_calls;
        self.add_to_sample(frame, measured_before);
        if let Some(cause) = frame.late_cause(self.plan.deadline()) {
            *self.late_causes.entry(cause).or_default() += 1;
            self.late.push(frame);
            // Thinning a batch at a time keeps its cost for each frame small.
            if self.late.len() == 2 * MOST_LATE {
                self.late = self.slowest_late();
            }
        }
    }

    pub(super) fn measured(&self) -> usize {
        self.ended.saturating_sub(self.plan.warm_up)
    }

    fn add_to_sample(&mut self, frame: Frame, index: usize) {
        if index == MOST_SAMPLED * self.stride {
            self.sample = self.sample.chunks(2).map(|pair| slower(pair[0], pair[1])).collect();
            self.stride *= 2;
        }
        match self.sample.get_mut(index / self.stride) {
            Some(slowest) => *slowest = slower(*slowest, frame),
            None => self.sample.push(frame),
        }
    }

    /// The slowest first.
    pub(super) fn slowest_late(&self) -> Vec<Frame> {
        let mut late = self.late.clone();
        late.sort_by_key(|frame| Reverse(frame.duration()));
        late.truncate(MOST_LATE);
        late
    }

    /// For a trace: the first frames, and the slowest late ones among the rest.
    pub fn traced(&self) -> Vec<Frame> {
        let later = self.slowest_late().into_iter().filter(|frame| frame.number > MOST_FIRST);
        let mut frames: Vec<_> = self.first.iter().copied().chain(later).collect();
        frames.sort_by_key(|frame| frame.number);
        frames
    }
}

fn slower(a: Frame, b: Frame) -> Frame {
    std::cmp::max_by_key(a, b, Frame::duration)
}
