//! `mini study`.

use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;

use super::Outcome;
use super::reports::{ReportFlags, parse_timeout};
use crate::lab::{Bench, FEWEST_RUNS, study};

#[derive(Args)]
#[command(after_help = "Example:\n  mini study --quick --html study.html")]
pub struct Study {
    /// Use shorter runs, and fewer
    #[arg(long)]
    quick: bool,
    /// Timed runs of each workload [default: 7, or 5 with --quick]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(FEWEST_RUNS as u64..=100))]
    runs: Option<usize>,
    /// Stop if one run takes longer than this
    #[arg(long, value_name = "TIME", default_value = "120s", value_parser = parse_timeout)]
    timeout: Duration,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Study {
    pub fn execute(self) -> Outcome {
        let reports = self.reports.check(&[])?;
        let runs = self.runs.unwrap_or(if self.quick { 5 } else { 7 });
        let study = study::run(&Bench::new(self.timeout)?, self.quick, runs, reports.html.is_some())?;
        reports.deliver(&study.report(), &study.json())?;
        Ok(ExitCode::SUCCESS)
    }
}
