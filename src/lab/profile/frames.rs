//! The profile of a program that has frames: what a frame allocates, and whether each keeps to its budget.

use serde::Serialize;
use serde_json::{Value, json};

use super::Profile;
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::units::{count, counted, mean_count, mean_size, share, size};
use crate::events::{FrameAllocations, HeaviestFrame, LineAmount, Location};
use crate::lab::report::{Block, Section};

/// How many of a frame's lines a sentence names.
const MOST_NAMED: usize = 5;

impl Profile {
    pub(super) fn is_over_frame_budget(&self) -> bool {
        // With no frame measured, nothing shows that the budget is kept.
        let fails = |frames: &FrameAllocations| frames.over_budget > 0 || frames.measured == 0;
        self.plan.frames.budget.is_some() && self.frames.as_ref().is_some_and(fails)
    }

    pub(super) fn frame_summary(&self, frames: &FrameAllocations) -> String {
        let measured = counted(frames.measured, "frame");
        let outside = format!("Outside them, the program allocates {}.", size(frames.outside.bytes));
        if frames.allocating == 0 {
            return format!("Nothing is allocated in {measured}. {outside}");
        }
        let mean = |total: usize| share(total as f64, frames.measured as f64);
        format!(
            "A frame allocates {} in {} objects on average, and {} of {measured} allocate. {outside}",
            mean_size(mean(self.bytes)),
            mean_count(mean(self.objects)),
            count(frames.allocating),
        )
    }

    pub(super) fn frame_verdict(&self) -> Option<String> {
        let budget = size(self.plan.frames.budget?);
        let frames = self.frames.as_ref()?;
        let Some((first, heaviest)) = frames.first_over_budget.zip(frames.heaviest.as_ref()) else {
            return Some(match frames.measured {
                0 => format!("The budget of {budget} a frame fails, because no frame was measured."),
                _ => format!("Every frame is within the budget of {budget}."),
            });
        };
        let of_line =
            |line: &LineAmount| format!("{} by {}", size(line.amount.bytes), self.doer(&line.location));
        let mut lines: Vec<_> = heaviest.lines.iter().take(MOST_NAMED).map(of_line).collect();
        if let rest @ 1.. = heaviest.lines.len().saturating_sub(MOST_NAMED) {
            lines.push(format!("and {}", counted(rest, "more line")));
        }
        Some(format!(
            "The budget of {budget} a frame is exceeded in {}, first in frame {}. The worst is frame {}, with {}: {}.",
            counted(frames.over_budget, "frame"),
            count(first),
            count(heaviest.number),
            size(heaviest.amount.bytes),
            lines.join(", "),
        ))
    }

    fn doer(&self, location: &Option<Location>) -> String {
        location.as_ref().map_or("the library".to_owned(), |location| self.cite.phrase(location))
    }

    /// The lines of the frame that is furthest over the budget.
    pub(super) fn frame_over_budget(&self) -> Option<Section> {
        let frames = self.frames.as_ref().filter(|frames| frames.over_budget > 0)?;
        let HeaviestFrame { number, lines, .. } = frames.heaviest.as_ref()?;
        let row = |LineAmount { location, amount }: &LineAmount| {
            let source =
                self.lines.iter().find(|line| line.location == *location).map_or("", |line| &line.source);
            [
                self.cite.short_or_library(location),
                count(amount.objects),
                size(amount.bytes),
                format!("{source:.70}"),
            ]
        };
        let columns = [Figure("line"), Figure("objects"), Figure("bytes"), Text("source")];
        let table = Table::new(columns, lines.iter().take(self.plan.top).map(row));
        Some(Section::new(
            format!("Frame {}, the furthest over the budget", count(*number)),
            [Block::Table(table)],
        ))
    }

    pub(super) fn frames_json(&self) -> Option<Value> {
        #[derive(Serialize)]
        struct Fields<'a> {
            method: &'a str,
            warm_up: usize,
            budget_bytes: Option<usize>,
            objects_per_frame: f64,
            bytes_per_frame: f64,
            #[serde(flatten)]
            counts: FrameAllocations,
        }
        let frames = self.frames.as_ref()?;
        Some(json!(Fields {
            method: &self.stats.frames.as_ref()?.method,
            warm_up: self.plan.frames.warm_up,
            budget_bytes: self.plan.frames.budget,
            objects_per_frame: share(self.objects as f64, frames.measured as f64),
            bytes_per_frame: share(self.bytes as f64, frames.measured as f64),
            // The report's own lines have their figures.
            counts: FrameAllocations { lines: Vec::new(), ..frames.clone() },
        }))
    }
}
