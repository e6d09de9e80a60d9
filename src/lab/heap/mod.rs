//! `mini heap`: what holds the memory. The program runs twice: once to learn how long it is, and once with
//! snapshots spread over that length. [`crate::snapshot`] takes them, and this folder draws the conclusions.

mod diagnosis;
mod growth;
mod presentation;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use self::diagnosis::Finding;
use super::bench::mini_on;
use super::citation::Citation;
use super::machine::Machine;
use super::{Bench, Error};
use crate::snapshot::{Entry, Observer, Progress, Request, Schedule, Snapshot};
use crate::vm::Source;

/// The second run may take this many times the limit of the first, because it takes the snapshots too.
const TIME_FOR_SNAPSHOTS: u32 = 3;
/// Unless the user gives a number, this many snapshots are taken, or as many as there is time for.
const USUAL_SNAPSHOTS: usize = 8;
const TIME_BEFORE_THE_LAST: Duration = Duration::from_secs(8);
/// How much of a failed run's message the report quotes.
const LONGEST_MESSAGE: usize = 500;

pub struct SurveyPlan {
    pub program: Source,
    /// As `--gc` spells it.
    pub collector: String,
    /// More flags for each run, such as `--max-heap`.
    pub flags: Vec<String>,
    pub arguments: Vec<String>,
    pub most_snapshots: Option<usize>,
    /// How many rows a table lists.
    pub top: usize,
    pub exports: bool,
}

pub struct Survey {
    plan: SurveyPlan,
    machine: Machine,
    cite: Citation,
    snapshots: Vec<Snapshot>,
    /// How many more there was no time for.
    snapshots_left_out: usize,
    diagnosis: Vec<Finding>,
    /// Why the program did not come to a good end.
    failure: Option<String>,
    /// The `.heapsnapshot`, which lasts as long as the bench.
    pub export: Option<PathBuf>,
}

/// What one run wrote down.
struct Observed {
    folder: PathBuf,
    progress: Progress,
    snapshots: Vec<Snapshot>,
    failure: Option<String>,
    timed_out: bool,
}

/// A program that faults or runs out of time is no error here: its heap until then is what is of interest.
pub fn run(bench: &Bench, plan: SurveyPlan) -> Result<Survey, Error> {
    let source = bench.stage(&plan.program)?;
    let rehearsal = observe(bench, &plan, &source, Schedule::default(), bench.timeout)?;
    let mut schedule =
        Schedule::spread_over(rehearsal.progress, plan.most_snapshots.unwrap_or(USUAL_SNAPSHOTS));
    schedule.time_left = plan.most_snapshots.is_none().then_some(TIME_BEFORE_THE_LAST);
    schedule.ends_the_run = rehearsal.timed_out;

    let mut survey = Survey {
        machine: Machine::this(),
        cite: Citation::of(&plan.program),
        snapshots: Vec::new(),
        snapshots_left_out: 0,
        diagnosis: Vec::new(),
        failure: rehearsal.failure,
        export: None,
        plan,
    };
    if !schedule.is_empty() {
        let limit = bench.timeout.saturating_mul(TIME_FOR_SNAPSHOTS);
        let observed = observe(bench, &survey.plan, &source, schedule, limit)?;
        survey.diagnosis = diagnosis::of(&observed.snapshots, survey.cite);
        survey.snapshots = observed.snapshots;
        survey.snapshots_left_out = observed.progress.snapshots_left_out;
        survey.failure = observed.failure.or(survey.failure);
        survey.export = Some(observed.folder.join(Observer::EXPORT)).filter(|file| file.exists());
    }
    Ok(survey)
}

fn observe(
    bench: &Bench,
    plan: &SurveyPlan,
    source: &Path,
    schedule: Schedule,
    limit: Duration,
) -> Result<Observed, Error> {
    let folder = bench.folder()?;
    let entries = folder.join(Observer::ENTRIES);
    fs::write(&entries, "")?;
    let request = Request { schedule, most_holders: plan.top, exports: plan.exports };
    let mut command = mini_on("heap", source);
    command.arg("--observe-in").arg(&folder).arg("--request").arg(serde_json::to_string(&request)?);
    command.args(["--gc", &plan.collector]).args(&plan.flags).arg("--").args(&plan.arguments);

    let ending = bench.execute(&plan.program.name, &mut command, limit);
    let timed_out = matches!(ending, Err(Error::TimedOut { .. }));
    let failure = match ending {
        Ok(_) => None,
        Err(Error::TimedOut { limit, .. }) => {
            Some(format!("The run was stopped after {limit:?}; --timeout allows it longer."))
        }
        Err(Error::Failed { status, message, .. }) => {
            Some(format!("The run failed ({status}). {message:.LONGEST_MESSAGE$}").trim_end().to_owned())
        }
        Err(error) => return Err(error),
    };

    let mut observed =
        Observed { folder, progress: Progress::default(), snapshots: Vec::new(), failure, timed_out };
    // A run that was killed may have left half a line.
    let text = fs::read(&entries)?;
    for line in text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
        match serde_json::from_slice(line)? {
            Entry::Progress(progress) => observed.progress = progress,
            Entry::Snapshot(snapshot) => observed.snapshots.push(snapshot),
        }
    }
    Ok(observed)
}

impl Survey {
    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// The index of the snapshot that keeps most bytes, which the report and the export are about.
    fn fullest(&self) -> Option<usize> {
        (0..self.snapshots.len()).max_by_key(|&index| self.snapshots[index].kept_bytes())
    }

    pub fn json(&self) -> Value {
        let snapshot = |(index, snapshot): (usize, &Snapshot)| {
            let mut fields = json!(snapshot);
            fields["number"] = json!(index + 1);
            let before = index.checked_sub(1).map(|before| &self.snapshots[before]);
            fields["growth"] = json!(before.map_or(Vec::new(), |before| growth::between(before, snapshot)));
            fields
        };
        json!({
            "version": 1,
            "machine": self.machine,
            "file": self.plan.program.name,
            "arguments": self.plan.arguments,
            "gc": self.plan.collector,
            "like": self.plan.program.like(),
            "failure": self.failure,
            "fullest": self.fullest().map(|index| index + 1),
            "snapshots": Vec::from_iter(self.snapshots.iter().enumerate().map(snapshot)),
            "snapshots_left_out": self.snapshots_left_out,
            "diagnosis": self.diagnosis,
        })
    }
}
