//! The frames' statistics in words, for `--stats` and for the lab's reports.

use std::cmp::Reverse;
use std::fmt;

use super::{FrameStats, FrameTime};
use crate::events::table::Column::{Figure, Text};
use crate::events::table::{Table, printable};
use crate::events::units::{count, counted, size, time};

const MOST_LATE_LISTED: usize = 10;

impl fmt::Display for FrameStats {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "frames              {}", printable(&self.extent()))?;
        if let Some((percentiles, worst)) = self.percentiles.zip(self.worst) {
            let [p50, p90, p99, p999] = percentiles.all().map(time);
            writeln!(out, "frame time          median {p50}, 90% {p90}, 99% {p99}, 99.9% {p999}")?;
            writeln!(out, "worst frame         {}", worst.describe())?;
            writeln!(out, "late frames         {} over {}", count(self.late), self.deadline())?;
            for cause in self.causes() {
                writeln!(out, "                    {cause}")?;
            }
            writeln!(out, "spare time used     {}", time(self.spare_time_ms))?;
            writeln!(out, "a frame allocates   {}", size(self.allocated_bytes.div_ceil(self.measured)))?;
        }
        if let Some(warning) = self.warning() {
            writeln!(out, "warning             {}", printable(&warning))?;
        }
        if self.late > 0 {
            let slowest = self.late_frames.iter().take(MOST_LATE_LISTED);
            write!(out, "\n{}", late_frame_table(slowest.map(|frame| ("", frame))))?;
        }
        Ok(())
    }
}

impl FrameStats {
    /// `480 calls of Game.Tick, after a warm-up of 120`.
    pub fn extent(&self) -> String {
        let calls = format!("{} of {}", counted(self.measured, "call"), self.method);
        if self.warm_up == 0 { calls } else { format!("{calls}, after a warm-up of {}", count(self.warm_up)) }
    }

    /// `16.7 ms, at 60 a second`.
    pub fn deadline(&self) -> String {
        format!("{}, at {} a second", time(self.deadline_ms), self.fps)
    }

    /// Such as `3 because of a pause`, the commonest first.
    pub fn causes(&self) -> Vec<String> {
        let mut causes = Vec::from_iter(&self.late_causes);
        causes.sort_by_key(|&(_, frames)| Reverse(frames));
        causes
            .iter()
            .map(|&(cause, &frames)| format!("{} because of {}", count(frames), cause.phrase()))
            .collect()
    }

    /// A reason to think that the user has the wrong method, or the wrong counts.
    pub fn warning(&self) -> Option<String> {
        let method = &self.method;
        if self.ended == 0 {
            Some(format!("No frame was measured, because no call of {method} came to an end."))
        } else if self.measured == 0 {
            let ended = counted(self.ended, "frame");
            Some(format!("No frame was measured, because the run had only {ended}. Lower --warm-up."))
        } else if self.overlapping_calls > 0 {
            let calls = counted(self.overlapping_calls, "call");
            Some(format!(
                "{calls} of {method} began during another thread's frame, and counted as part of it."
            ))
        } else {
            None
        }
    }
}

impl FrameTime {
    /// `25.0 ms in frame 212, of which the collector took 22.0 ms`.
    pub fn describe(&self) -> String {
        let collector = match self.collector_ms() {
            0.0 => "none".to_owned(),
            taken => time(taken),
        };
        let number = count(self.number);
        format!("{} in frame {number}, of which the collector took {collector}", time(self.duration_ms))
    }
}

/// Each frame comes with the name of its run, which may be empty.
pub fn late_frame_table<'a>(frames: impl Iterator<Item = (&'a str, &'a FrameTime)>) -> Table {
    let columns = [
        Text(""),
        Figure("late frame"),
        Figure("time"),
        Figure("paused"),
        Figure("collector work"),
        Figure("lock wait"),
        Figure("allocated"),
        Text("because of"),
    ];
    let row = |(run, frame): (&str, &FrameTime)| {
        [
            run.to_owned(),
            count(frame.number),
            time(frame.duration_ms),
            time(frame.pause_ms),
            time(frame.collector_work_ms),
            time(frame.lock_wait_ms),
            size(frame.allocated_bytes),
            frame.cause.map_or("", |cause| cause.phrase()).to_owned(),
        ]
    };
    Table::new(columns, frames.map(row))
}
