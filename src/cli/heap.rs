//! `mini heap`.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueHint};

use super::input::ProgramFlags;
use super::reports::{ReportFlags, parse_timeout};
use super::{Failure, Outcome};
use crate::explain::as_in_source;
use crate::gc::{CollectorSpec, parse_size};
use crate::lab::Bench;
use crate::lab::heap::{self, SurveyPlan};
use crate::snapshot::Observer;
use crate::{runtime, vm};

const EXAMPLES: &str = "\
Examples:
  mini heap game.mini --html heap.html
  mini heap game.mini --gc clr --max-heap 200M -- 1000
  mini heap game.mini --heapsnapshot game.heapsnapshot";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Heap {
    /// The program: a file, a folder, or - for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    file: PathBuf,
    #[command(flatten)]
    program: ProgramFlags,
    /// The program's arguments
    #[arg(value_name = "ARGS")]
    pub arguments: Vec<String>,

    #[arg(long, value_name = "NAME[:KEY=VALUE,...]", default_value = "boehm")]
    #[arg(help = "The collector and its settings", long_help = super::collectors_help())]
    gc: CollectorSpec,
    /// Fault with OutOfMemoryException past this size, after one last snapshot
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_heap: Option<usize>,
    /// The most snapshots to take [default: 8, or fewer if they are slow]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    snapshots: Option<usize>,
    /// How many rows a table lists
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    top: usize,
    /// Look at no more of the run than this
    #[arg(long, value_name = "TIME", default_value = "120s", value_parser = parse_timeout)]
    timeout: Duration,
    #[command(flatten)]
    reports: ReportFlags,
    /// Write every object of the fullest snapshot, for Chrome's DevTools
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    heapsnapshot: Option<PathBuf>,

    /// Collect at every Nth allocation, and as often at polls
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    #[arg(help_heading = "Testing")]
    gc_stress: Option<NonZeroU32>,
    /// Check roots, heap and cards around each collection, and poison freed memory
    #[arg(long, help_heading = "Testing")]
    gc_verify: bool,

    /// How the command has a process of its own run the program, and write its snapshots to this folder
    #[arg(long, hide = true, requires = "request")]
    observe_in: Option<PathBuf>,
    #[arg(long, hide = true, requires = "observe_in")]
    request: Option<String>,
}

impl Heap {
    pub fn execute(self) -> Outcome {
        if let (Some(folder), Some(request)) = (&self.observe_in, &self.request) {
            return self.observe(folder, request);
        }
        let program = self.program.read(&self.file)?;
        let (reports, export) = self.reports.check_with(&self.heapsnapshot, &program.paths)?;
        let plan = SurveyPlan {
            program: program.checked()?,
            collector: self.gc.to_string(),
            flags: self.flags_to_pass_on(),
            arguments: self.arguments,
            most_snapshots: self.snapshots,
            top: self.top,
            exports: export.is_some(),
        };
        let bench = Bench::new(self.timeout)?;
        let survey = heap::run(&bench, plan)?;

        // One that fails does not cost the other.
        let delivered = reports.deliver(&survey.report(), &survey.json());
        let exported = export.map_or(Ok(()), |destination| match &survey.export {
            Some(file) => destination.copy_from(file),
            None => Err(Failure::Unwritable {
                name: "the .heapsnapshot".to_owned(),
                error: std::io::Error::other("no snapshot was taken"),
            }),
        });
        delivered.and(exported)?;
        Ok(if survey.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn flags_to_pass_on(&self) -> Vec<String> {
        let flags = [
            self.max_heap.map(|bytes| format!("--max-heap={bytes}")),
            self.gc_stress.map(|period| format!("--gc-stress={period}")),
            self.gc_verify.then(|| "--gc-verify".to_owned()),
        ];
        flags.into_iter().flatten().collect()
    }

    /// Runs the program in this process.
    fn observe(&self, folder: &Path, request: &str) -> Outcome {
        let source = self.program.read(&self.file)?.source;
        let request = serde_json::from_str(request).map_err(|error| Failure::Usage(error.to_string()))?;
        let unwritable = |error| Failure::Unwritable { name: folder.display().to_string(), error };
        let observer = Observer::new(folder, request, source.line_numbers(), as_in_source);
        let observer = Arc::new(observer.map_err(unwritable)?);
        let runtime = runtime::Options {
            max_heap: self.max_heap,
            stress: self.gc_stress,
            verify: self.gc_verify,
            observer: Some(Arc::clone(&observer)),
            arguments: self.arguments.clone(),
            ..runtime::Options::new(self.gc.clone())
        };
        let status = vm::run(source, vm::Options { runtime, optimize: true, perf_map: false })?;
        observer.write_progress().map_err(unwritable)?;
        Ok(ExitCode::from(status as u8))
    }
}
