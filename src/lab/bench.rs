//! The bench on which every experiment runs: fresh processes, one at a time, taking turns.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::measurement::{Measurement, Run};
use super::process::{self, Output};
use super::{Error, dotnet};
use crate::events::frames::FramePlan;
use crate::events::stats::Stats;
use crate::events::table::printable;
use crate::events::trace::Trace;
use crate::platform;
use crate::vm::Source;

/// One way to run one program.
#[derive(Clone)]
pub struct Job {
    /// Names the job in the progress bar and in errors.
    pub label: String,
    /// Jobs with the same task must print the same.
    pub task: String,
    pub runtime: Runtime,
    /// For Mini a staged program, for .NET an assembly.
    pub file: PathBuf,
    pub arguments: Vec<String>,
}

#[derive(Clone)]
pub enum Runtime {
    /// With these flags of `mini run`.
    Mini(Vec<String>),
    Dotnet,
}

pub struct Bench {
    scratch: TempDir,
    pub(super) timeout: Duration,
    progress: ProgressBar,
}

impl Bench {
    /// `timeout` is for each process.
    pub fn new(timeout: Duration) -> Result<Bench, Error> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs  {wide_msg}");
        let progress = ProgressBar::new(0).with_style(style.expect("the template is valid"));
        // Dying at once on Ctrl-C would leave the scratch files behind.
        platform::termination::catch();
        Ok(Bench {
            scratch: TempDir::with_prefix("mini-")?,
            timeout,
            progress: progress.with_finish(ProgressFinish::AndClear),
        })
    }

    /// Makes a folder that lasts as long as the bench.
    pub(super) fn folder(&self) -> Result<PathBuf, Error> {
        Ok(TempDir::new_in(&self.scratch)?.keep())
    }

    /// Saves a whole program for the children to read. The original may be standard input, or be edited meanwhile.
    pub(super) fn stage(&self, program: &Source) -> Result<PathBuf, Error> {
        let file = self.folder()?.join("program.json");
        fs::write(&file, serde_json::to_vec(program)?)?;
        Ok(file)
    }

    /// Builds a program with the .NET SDK, and returns its assembly.
    pub(super) fn build_for_dotnet(&self, program: &Source) -> Result<PathBuf, Error> {
        let label = format!("building {} with dotnet", program.name);
        self.progress.set_message(printable(&label));
        dotnet::build(&label, program, &self.folder()?)
    }

    /// Tells the progress bar how many more runs to expect.
    pub(super) fn expect(&self, runs: usize) {
        self.progress.inc_length(runs as u64);
    }

    /// Tells the progress bar of a run that [`Bench::run`] did not make.
    pub(super) fn advance(&self) {
        self.progress.inc(1);
    }

    /// Runs every job `rounds` times. Also describes the first output that is not what it should be.
    ///
    /// The jobs take turns, so that whatever else the machine is doing slows them all alike. Every other
    /// round goes backwards, so that no job always inherits the caches of the same neighbour.
    pub(super) fn measure(
        &self,
        jobs: &[Job],
        rounds: usize,
    ) -> Result<(Vec<Measurement>, Option<String>), Error> {
        let mut measurements: Vec<_> = jobs.iter().map(|_| Measurement { runs: Vec::new() }).collect();
        let mut agreement = Agreement::default();
        let mut order: Vec<_> = (0..jobs.len()).collect();
        for _ in 0..rounds {
            for &index in &order {
                let (run, output) = self.run(&jobs[index], &[])?;
                measurements[index].runs.push(run.thinned());
                agreement.check(&jobs[index], output);
            }
            order.reverse();
        }
        Ok((measurements, agreement.first_breach))
    }

    /// Runs a job once more, recording what each thread does. That takes time, so it is never a timed run.
    pub(super) fn trace(&self, job: &Job) -> Result<Option<(Stats, Trace)>, Error> {
        let file = self.scratch.path().join("trace.json");
        let (run, _) = self.run(job, &["--trace".into(), file.clone().into()])?;
        run.thinned().stats.map(|stats| Ok((stats, Trace::read(take(&file)?)?))).transpose()
    }

    /// Runs a job that may well fail, as with the collector off. If it does, returns the message.
    pub(super) fn attempt(&self, job: &Job) -> Result<Result<Run, String>, Error> {
        match self.run(job, &[]) {
            Ok((run, _)) => Ok(Ok(run.thinned())),
            Err(error @ (Error::Failed { .. } | Error::TimedOut { .. })) => Ok(Err(error.to_string())),
            Err(error) => Err(error),
        }
    }

    pub(super) fn run(&self, job: &Job, extra_flags: &[OsString]) -> Result<(Run, Output), Error> {
        let results = self.scratch.path().join("results.json");
        let mut command = match &job.runtime {
            Runtime::Mini(flags) => {
                let mut command = mini_on("run", &job.file);
                command.args(flags).args(extra_flags).arg("--stats-json").arg(&results).arg("--");
                command
            }
            Runtime::Dotnet => dotnet::run_command(&job.file, &results),
        };
        let output = self.execute(&job.label, command.args(&job.arguments), self.timeout)?;
        self.progress.inc(1);
        let run = match job.runtime {
            Runtime::Mini(_) => Run::of(take_json(&results)?),
            Runtime::Dotnet => take_json(&results)?,
        };
        Ok((run, output))
    }

    pub(super) fn execute(
        &self,
        label: &str,
        command: &mut Command,
        limit: Duration,
    ) -> Result<Output, Error> {
        self.progress.set_message(printable(label));
        process::run(label, command, limit)
    }
}

/// Holds each output against the first of its task.
#[derive(Default)]
struct Agreement<'a> {
    firsts: HashMap<&'a str, (&'a str, Output)>,
    first_breach: Option<String>,
}

impl<'a> Agreement<'a> {
    fn check(&mut self, job: &'a Job, output: Output) {
        let Some((first, expected)) = self.firsts.get(job.task.as_str()) else {
            self.firsts.insert(&job.task, (&job.label, output));
            return;
        };
        if let Some(difference) = expected.difference(&output) {
            let who = if *first == job.label {
                format!("two runs of {first}")
            } else {
                format!("{first} and {}", job.label)
            };
            self.first_breach.get_or_insert(format!("{who} printed different output: {difference}"));
        }
    }
}

/// `mini SUBCOMMAND FILE`, for a staged program. Flags may follow.
pub fn mini_on(subcommand: &str, file: &Path) -> Command {
    let mut command = platform::process::this_executable();
    command.args([subcommand, "--staged"]).arg(file);
    command
}

/// The flags that give `mini run` this plan.
pub fn frame_flags(plan: &FramePlan) -> Vec<String> {
    let flags = [
        plan.method.as_ref().map(|method| format!("--frame={method}")),
        Some(format!("--warm-up={}", plan.warm_up)),
        plan.limit.map(|frames| format!("--frames={frames}")),
        Some(format!("--fps={}", plan.per_second)),
        plan.budget.map(|bytes| format!("--count-frames-over={bytes}")),
    ];
    flags.into_iter().flatten().collect()
}

fn take_json<T: DeserializeOwned>(file: &Path) -> Result<T, Error> {
    Ok(serde_json::from_reader(take(file)?)?)
}

/// Opens a file and removes its name, so that no run can be credited with the results of the one before.
fn take(file: &Path) -> Result<BufReader<File>, Error> {
    let reader = BufReader::new(File::open(file)?);
    fs::remove_file(file)?;
    Ok(reader)
}
