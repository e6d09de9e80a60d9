//! `mini profile`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueHint};

use super::Outcome;
use super::frames::FrameFlags;
use super::input::ProgramFlags;
use super::reports::{ReportFlags, parse_timeout};
use crate::gc::{CollectorSpec, parse_size};
use crate::lab::Bench;
use crate::lab::profile::{self, Order, ProfilePlan};

const EXAMPLES: &str = "\
Examples:
  mini profile game.mini --html lines.html
  mini profile game.mini --budget 64K -- 1000
  mini profile game.mini --frame Game.Tick --warm-up 120 --frame-budget 0";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Profile {
    /// The program: a file, a folder, or - for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    file: PathBuf,
    #[command(flatten)]
    program: ProgramFlags,
    /// The program's arguments
    #[arg(value_name = "ARGS")]
    pub arguments: Vec<String>,

    /// The collector. It changes the costs, but not what is allocated
    #[arg(long, value_name = "NAME[:KEY=VALUE,...]", default_value = "boehm")]
    gc: CollectorSpec,
    /// Exit with 1 if the program allocates more than this
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    budget: Option<usize>,
    /// What ranks a line
    #[arg(long, value_enum, default_value = "cost")]
    sort: Order,
    /// How many lines to list
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    top: usize,
    /// Stop a run that takes longer than this, and report what it did until then
    #[arg(long, value_name = "TIME", default_value = "600s", value_parser = parse_timeout)]
    timeout: Duration,
    #[command(flatten)]
    frames: FrameFlags,
    /// Exit with 1 if a frame after the warm-up allocates more than this
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Frames")]
    frame_budget: Option<usize>,
    #[command(flatten)]
    reports: ReportFlags,
    /// Write the callers in the format of speedscope
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    speedscope: Option<PathBuf>,
}

impl Profile {
    pub fn execute(self) -> Outcome {
        let frames = self.frames.plan(self.frame_budget)?;
        let program = self.program.read(&self.file)?;
        let (reports, speedscope) = self.reports.check_with(&self.speedscope, &program.paths)?;
        let plan = ProfilePlan {
            program: program.checked_with(&frames)?,
            frames,
            collector: self.gc.to_string(),
            arguments: self.arguments,
            order: self.sort,
            top: self.top,
            budget: self.budget,
        };
        let profile = profile::run(&Bench::new(self.timeout)?, plan)?;
        // One that fails does not cost the other.
        let exported = speedscope.map_or(Ok(()), |file| file.write_json(&profile.speedscope()));
        reports.deliver(&profile.report(), &profile.json()).and(exported)?;
        if let Some(failure) = profile.failure {
            return Err(failure.into());
        }
        Ok(if profile.is_over_budget() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
