//! The frames of a comparison: their section, their finding and their JSON.

use serde_json::{Value, json};

use super::{Comparison, Heat};
use crate::events::frames::{FrameStats, FrameTime, late_frame_table};
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::units::{count, counted, time};
use crate::lab::measurement::Measurement;
use crate::lab::report::Block;
use crate::lab::report::chart::{self, FrameBar};

/// How many late frames the report lists for each side.
const MOST_LATE_LISTED: usize = 5;
/// A chart has the deadline in view unless that is this many times the slowest frame.
const FARTHEST_DEADLINE: f64 = 4.0;

/// One side's frames, if any were measured.
struct Side<'a> {
    label: &'a str,
    /// Of its median run.
    frames: &'a FrameStats,
    worst: FrameTime,
    /// How many frames were late in each of its runs.
    late_counts: Vec<usize>,
}

impl Comparison {
    fn sides_with_frames<'a>(&'a self, heat: &'a Heat) -> Vec<Side<'a>> {
        let sides = self.sides.iter().zip(&heat.measurements).filter_map(|(side, measurement)| {
            let frames = measurement.typical().frames()?;
            Some(Side {
                label: &side.label,
                frames,
                worst: frames.worst?,
                late_counts: late_counts(measurement),
            })
        });
        sides.collect()
    }

    pub(super) fn frame_blocks(&self, heat: &Heat) -> Vec<Block> {
        let sides = self.sides_with_frames(heat);
        let Some(first) = sides.first() else { return Vec::new() };
        let note = format!(
            "From each side's median run: {}. A frame is late if it takes over {}. Spare time is what the collector \
             used between frames, and counts in the run's time.",
            first.frames.extent(),
            first.frames.deadline()
        );
        let mut blocks = charts(&sides, first.frames.deadline_ms);
        blocks.extend([table(&sides), Block::Note(note)]);
        if sides.iter().any(|side| side.frames.late > 0) {
            blocks.push(Block::Table(late_frame_table(sides.iter().flat_map(Side::slowest_late))));
        }
        blocks
    }

    pub(super) fn frame_findings(&self, heat: &Heat) -> Vec<String> {
        self.sides_with_frames(heat).iter().map(Side::finding).collect()
    }

    pub(super) fn frame_warnings(&self) -> Vec<String> {
        let sides = self.sides.iter().zip(&self.heats[self.featured].measurements);
        let warnings = sides.filter_map(|(side, measurement)| {
            Some(format!("{}: {}", side.label, measurement.typical().frames()?.warning()?))
        });
        warnings.collect()
    }
}

/// The median run's frames without their sample, and how every run fared.
pub(super) fn json(measurement: &Measurement) -> Option<Value> {
    let mut json = json!(measurement.typical().frames()?);
    let fields = json.as_object_mut()?;
    fields.retain(|name, _| !name.starts_with("sample"));
    let worst = measurement.runs.iter().map(|run| Some(run.frames()?.worst?.duration_ms));
    fields.insert("worst_by_run_ms".to_owned(), worst.collect());
    fields.insert("late_by_run".to_owned(), late_counts(measurement).into());
    Some(json)
}

fn late_counts(measurement: &Measurement) -> Vec<usize> {
    measurement.runs.iter().filter_map(|run| Some(run.frames()?.late)).collect()
}

impl Side<'_> {
    fn slowest_late(&self) -> impl Iterator<Item = (&str, &FrameTime)> {
        self.frames.late_frames.iter().take(MOST_LATE_LISTED).map(|frame| (self.label, frame))
    }

    /// `2 to 5`, if the runs differ.
    fn late_range(&self) -> Option<String> {
        let fewest = *self.late_counts.iter().min()?;
        let most = *self.late_counts.iter().max()?;
        (fewest < most).then(|| format!("{} to {}", count(fewest), count(most)))
    }

    fn finding(&self) -> String {
        let frames = counted(self.frames.measured, "frame");
        let mut sentence = format!("{} is late in {} of {frames}", self.label, count(self.frames.late));
        sentence.extend(self.late_range().map(|range| format!(" ({range} over its runs)")));
        if self.frames.late > 0 {
            sentence += &format!(": {}", self.frames.causes().join(", "));
        }
        format!("{sentence}. Its worst is {}.", self.worst.describe())
    }
}

fn table(sides: &[Side]) -> Block {
    let columns = [
        Text(""),
        Figure("median"),
        Figure("90%"),
        Figure("99%"),
        Figure("99.9%"),
        Figure("worst"),
        Figure("late"),
        Figure("in all runs"),
        Figure("spare time"),
    ];
    let row = |side: &Side| {
        let [p50, p90, p99, p999] = side.frames.percentiles.map(|it| it.all().map(time)).unwrap_or_default();
        [
            side.label.to_owned(),
            p50,
            p90,
            p99,
            p999,
            time(side.worst.duration_ms),
            count(side.frames.late),
            side.late_range().unwrap_or_default(),
            time(side.frames.spare_time_ms),
        ]
    };
    Block::Table(Table::new(columns, sides.iter().map(row)))
}

/// One for each side, all to the same scale.
fn charts(sides: &[Side], deadline_ms: f64) -> Vec<Block> {
    let slowest = sides.iter().map(|side| side.worst.duration_ms).fold(0.0, f64::max);
    let is_deadline_near = deadline_ms < slowest * FARTHEST_DEADLINE;
    let top = if is_deadline_near { slowest.max(deadline_ms) } else { slowest };
    let chart = |Side { label, frames, .. }: &Side| {
        let bar = |frame: &FrameTime| FrameBar { total: frame.duration_ms, collector: frame.collector_ms() };
        let bars: Vec<_> = frames.sample.iter().map(bar).collect();
        let numbers = frames.warm_up as f64..frames.ended as f64;
        let mut caption =
            format!("{label}: a bar for each frame. Where several share a pixel, the slowest shows.");
        if !is_deadline_near {
            caption += &format!(" The deadline of {} is far above them all.", time(deadline_ms));
        }
        Block::Chart {
            svg: chart::frames(numbers, &bars, top, is_deadline_near.then_some(deadline_ms)),
            caption,
        }
    };
    sides.iter().map(chart).collect()
}
