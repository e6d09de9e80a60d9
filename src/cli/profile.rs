//! `mini profile`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueHint};

use super::reports::{ReportFlags, parse_timeout};
use super::{Outcome, input};
use crate::gc::{CollectorSpec, parse_size};
use crate::lab::Bench;
use crate::lab::profile::{self, Order, Plan};

/// Say which lines allocate, and what that costs
#[derive(Args)]
#[command(
    after_help = "Examples:\n  mini profile game.mini --html lines.html\n  mini profile game.mini --budget 64K -- 1000"
)]
pub struct Profile {
    /// The program, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The program's arguments
    #[arg(value_name = "ARGS")]
    arguments: Vec<String>,

    /// The collector. It changes the lock wait, but not what is allocated
    #[arg(long, value_name = "NAME[:KEY=VALUE,...]", default_value = "boehm")]
    gc: CollectorSpec,
    /// Exit with 1 if the program allocates more than this
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    budget: Option<usize>,
    /// What ranks a line
    #[arg(long, value_enum, default_value = "bytes")]
    sort: Order,
    /// How many lines to list
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    top: usize,
    /// Stop if the run takes longer than this
    #[arg(long, value_name = "TIME", default_value = "600s", value_parser = parse_timeout)]
    timeout: Duration,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Profile {
    pub fn execute(self) -> Outcome {
        let reports = self.reports.check(std::slice::from_ref(&self.file))?;
        let plan = Plan {
            program: input::read_checked(&self.file)?,
            collector: self.gc.to_string(),
            arguments: self.arguments,
            order: self.sort,
            top: self.top,
            budget: self.budget,
        };
        let profile = profile::run(&Bench::new(self.timeout)?, plan)?;
        reports.deliver(&profile.report(), &profile.json())?;
        Ok(if profile.is_over_budget() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
