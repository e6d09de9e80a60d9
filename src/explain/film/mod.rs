//! Films a run: one frame for each picture that its collector draws.
//!
//! 1. A rehearsal lists the run's collections, and [`shots`] chooses those that are worth filming.
//! 2. The program runs again, and the [`camera`] keeps what the collector draws at each step of those.
//! 3. A [`scene`] adds what no collector knows: what really [`reach`]es each object, and what [`changes`]
//!    from one step to the next.
//! 4. The [`director`] makes a [`frame`] of it, with a [`caption`]. Its [`cast`] is every object, or else
//!    the examples of a [`summary`].
//!
//! Frames are written as they come, one line of JSON each, so a program that faults or never ends still
//! leaves its film.

mod camera;
mod caption;
mod cast;
mod changes;
mod director;
mod frame;
mod reach;
mod scene;
mod shots;
mod summary;
#[cfg(test)]
mod tests;

pub use camera::record;
pub use shots::{Shot, choose_shots, tiny_budget};

use crate::events::stats::Stats;
use crate::gc::CollectorSpec;

/// What is known of one program under one collector.
pub struct Film {
    /// The rehearsal, with the settings as they were given. `None` if it left no statistics.
    pub whole_run: Option<Stats>,
    /// With the settings of the run that was filmed.
    pub collector: CollectorSpec,
    /// JSON that is safe inside a `<script>`.
    pub frames: Vec<String>,
    /// Why the run or the film ended early, if it did.
    pub notices: Vec<String>,
}

/// The frames and the notices that [`record`] wrote. A last line without its end was being written when the run
/// was stopped.
pub fn read(text: &str) -> (Vec<String>, Vec<String>) {
    let lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).map(String::from);
    lines.partition(|line| line.starts_with('{'))
}
