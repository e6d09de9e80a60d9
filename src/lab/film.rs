//! Films a program for `mini explain`, in fresh processes like any other experiment.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::bench::mini_on;
use super::{Bench, Error};
use crate::events::stats::Stats;
use crate::events::units::milliseconds;
use crate::explain::film::{self, Film, Shot};
use crate::gc::CollectorSpec;
use crate::vm::{Source, TIME_LIMIT_STATUS};

/// How much of a failed run's message the page quotes.
const LONGEST_MESSAGE: usize = 500;
/// A run gets this long beyond its limit: a rehearsal to write its statistics, and the filmed run to draw.
const GRACE: Duration = Duration::from_secs(30);

/// A program that faults or runs out of time is no error here: its film has a notice.
pub fn film(
    bench: &Bench,
    program: &Source,
    given: &CollectorSpec,
    arguments: &[String],
    budget: usize,
) -> Result<Film, Error> {
    let runs = Runs { bench, source: &bench.stage(program)?, arguments };
    let (whole_run, ending) = runs.rehearse(given)?;
    let mut film =
        Film { whole_run, collector: given.clone(), frames: Vec::new(), notices: Vec::from_iter(ending) };
    let Some(whole_run) = &film.whole_run else { return Ok(film) };

    let mut on_tiny_heap = None;
    if let Some(bytes) = film::tiny_budget(whole_run) {
        film.collector = given.on_tiny_heap(bytes);
        on_tiny_heap = runs.rehearse(&film.collector)?.0;
    }
    let collections = &on_tiny_heap.as_ref().unwrap_or(whole_run).collections;
    let shots = film::choose_shots(collections);
    if !shots.is_empty() {
        let (frames, notices) = runs.shoot(&film.collector, &shots, budget)?;
        film.frames = frames;
        film.notices.extend(notices);
    }
    if film.frames.is_empty() && !collections.is_empty() {
        film.notices.push(
            "None of the collections could be filmed: the heap is too large, or each run differs.".into(),
        );
    }
    Ok(film)
}

/// The runs of one staged program.
struct Runs<'a> {
    bench: &'a Bench,
    source: &'a Path,
    arguments: &'a [String],
}

impl Runs<'_> {
    /// A plain run. Gives its statistics, and why it ended early if it did.
    fn rehearse(&self, collector: &CollectorSpec) -> Result<(Option<Stats>, Option<String>), Error> {
        let (limit, results) = (self.bench.timeout, self.bench.folder()?.join("results.json"));
        let mut command = mini_on("run", self.source);
        command.arg(format!("--gc={collector}")).arg(format!("--time-limit={}us", limit.as_micros()));
        command.arg("--stats-json").arg(&results).arg("--").args(self.arguments);
        let outcome = self.bench.execute(collector.name(), &mut command, limit.saturating_add(GRACE));

        let stats: Option<Stats> =
            fs::read(results).ok().map(|json| serde_json::from_slice(&json)).transpose()?;
        let is_out_of_time = stats
            .as_ref()
            .is_none_or(|it| it.exit_status == TIME_LIMIT_STATUS && it.run_ms >= milliseconds(limit));
        let ending = match outcome {
            Ok(_) => None,
            Err(Error::Failed { status, message, .. }) if stats.is_none() || !is_out_of_time => {
                Some(format!("The run ended ({status}). {message:.LONGEST_MESSAGE$}"))
            }
            Err(Error::Failed { .. } | Error::TimedOut { .. }) => {
                Some(format!("The run was stopped after {limit:?}; --timeout allows it longer."))
            }
            Err(error) => return Err(error),
        };
        Ok((stats, ending))
    }

    /// Gives the frames, and the notices.
    fn shoot(
        &self,
        collector: &CollectorSpec,
        shots: &[Shot],
        budget: usize,
    ) -> Result<(Vec<String>, Vec<String>), Error> {
        let recording = self.bench.folder()?.join("film");
        fs::write(&recording, "")?;
        let mut command = mini_on("explain", self.source);
        command.arg("--film").arg(&recording).arg(format!("--film-size={budget}"));
        command.arg("--shots").arg(serde_json::to_string(shots)?);
        command.arg(format!("--gc={collector}")).arg("--").args(self.arguments);
        let outcome =
            self.bench.execute(collector.name(), &mut command, self.bench.timeout.saturating_add(GRACE));
        let (frames, mut notices) = film::read(&String::from_utf8_lossy(&fs::read(&recording)?));
        match outcome {
            // The rehearsal has already told of the program's own fault.
            Ok(_) | Err(Error::Failed { .. }) => {}
            Err(Error::TimedOut { limit, .. }) => {
                notices.push(format!("Filming was stopped after {limit:?}, so the film may end early."));
            }
            Err(error) => return Err(error),
        }
        Ok((frames, notices))
    }
}
