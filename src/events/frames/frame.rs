//! One frame, as plain data. A `start` or an `end` is a reading of the clock.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// Counts from 1, the warm-up included.
    pub number: usize,
    pub start: Duration,
    /// When the method returned.
    pub returned: Duration,
    /// How long the collector had after that.
    pub spare_time: Duration,
    /// Whether the collector then ran past the deadline. If so, its spare time is part of the frame.
    pub is_overrun: bool,
    pub parts: FrameParts,
    /// By all threads.
    pub bytes_allocated: usize,
    /// The calls of the method that other threads began meanwhile. They are part of this frame.
    pub overlapping_calls: usize,
}

/// The time in which a frame's thread was not running the program.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameParts {
    /// With the world stopped, by whichever thread.
    pub pause: Duration,
    /// Outside the pauses.
    pub collector_work: Duration,
    pub lock_wait: Duration,
    /// Asleep, joining, waiting for a monitor, or printing.
    pub waiting: Duration,
}

/// Why a frame was late. The first four are the collector's doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LateCause {
    Pause,
    CollectorWork,
    LockWait,
    SpareTime,
    Running,
    Waiting,
}

impl FrameParts {
    pub fn collector(&self) -> Duration {
        self.pause + self.collector_work + self.lock_wait
    }
}

impl Frame {
    pub fn duration(&self) -> Duration {
        let own = self.returned - self.start;
        if self.is_overrun { own + self.spare_time } else { own }
    }

    /// The collector is blamed only if the frame would have been on time without it. `None` if it was on time.
    pub fn late_cause(&self, deadline: Duration) -> Option<LateCause> {
        use LateCause::*;
        let FrameParts { pause, collector_work, lock_wait, waiting } = self.parts;
        let program = self.duration().saturating_sub(self.parts.collector());
        let suspects: &[_] = if self.duration() <= deadline {
            &[]
        } else if self.is_overrun {
            &[(SpareTime, self.spare_time)]
        } else if program <= deadline {
            &[(Pause, pause), (CollectorWork, collector_work), (LockWait, lock_wait)]
        } else {
            &[(Running, program.saturating_sub(waiting)), (Waiting, waiting)]
        };
        suspects.iter().max_by_key(|(_, time)| time).map(|&(cause, _)| cause)
    }
}

impl LateCause {
    /// Follows "late because of".
    pub fn phrase(self) -> &'static str {
        match self {
            LateCause::Pause => "a pause",
            LateCause::CollectorWork => "collector work",
            LateCause::LockWait => "the allocation lock",
            LateCause::SpareTime => "collecting past the spare time",
            LateCause::Running => "the program's own work",
            LateCause::Waiting => "sleeping or waiting",
        }
    }
}
