//! `mini compare`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum, ValueHint};

use super::frames::FrameFlags;
use super::input::{self, ProgramFlags};
use super::reports::{ReportFlags, parse_timeout};
use super::{Failure, Outcome};
use crate::gc::{CollectorSpec, parse_size};
use crate::lab::compare::{self, ComparisonPlan, THREADS_PLACEHOLDER, Work};
use crate::lab::{self, Bench};

const EXAMPLES: &str = "\
Examples:
  mini compare allocate.mini --threads 1,2,4,8 --html report.html
  mini compare game.mini --why --ballast 200M
  mini compare game.mini --frame Game.Tick --warm-up 120 --html frames.html
  mini compare before.mini after.mini --gc boehm
  mini compare game.mini --gc clr --gc clr:gen0=adaptive --with dotnet -- 1000";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    /// The program: a file, a folder, or - for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    file: PathBuf,
    #[command(flatten)]
    program: ProgramFlags,
    /// A changed version of it, to compare before and after
    #[arg(value_hint = ValueHint::AnyPath)]
    after: Option<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,

    #[arg(long, value_name = "NAME[:KEY=VALUE,...]", default_values = ["boehm", "clr"])]
    #[arg(help = "A collector and its settings. Repeat the flag for each", long_help = super::collectors_help())]
    gc: Vec<CollectorSpec>,
    /// Repeat for each count, which replaces {threads} in ARGS or else is the first argument
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=10_000))]
    threads: Vec<usize>,
    /// How the work depends on the count [default: whichever the runs show]
    #[arg(long, value_name = "HOW", requires = "threads")]
    work: Option<Work>,
    /// Timed runs of each side
    #[arg(long, value_name = "N", default_value_t = 7)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    runs: usize,
    /// Stop if one run takes longer than this
    #[arg(long, value_name = "TIME", default_value = "120s", value_parser = parse_timeout)]
    timeout: Duration,
    /// Keep a linked heap of this size alive, standing for the rest of a game
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    ballast: Option<usize>,
    /// Fail a run whose heap passes this size [default: 75% of memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_heap: Option<usize>,
    /// Only measure the gaps, without the further runs that explain them
    #[arg(long)]
    no_waterfall: bool,
    /// Also try each switch by itself, and show what it buys
    #[arg(long)]
    why: bool,
    /// Also run the same program on a real runtime
    #[arg(long, value_name = "RUNTIME")]
    with: Option<Peer>,
    #[command(flatten)]
    frames: FrameFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Peer {
    Dotnet,
}

impl Compare {
    pub fn execute(mut self) -> Outcome {
        if let Some(mistake) = self.mistake() {
            return Err(Failure::Usage(mistake));
        }
        let frames = self.frames.plan(None)?;
        self.threads.sort_unstable();
        self.threads.dedup();
        let files = [self.file].into_iter().chain(self.after);
        let programs = files.map(|file| self.program.read(&file)).collect::<Result<Vec<_>, _>>()?;
        let paths: Vec<_> = programs.iter().flat_map(|program| program.paths.clone()).collect();
        let reports = self.reports.check(&paths)?;
        let plan = ComparisonPlan {
            programs: programs.into_iter().map(|it| it.checked_with(&frames)).collect::<Result<_, _>>()?,
            frames,
            collectors: self.gc,
            with_dotnet: self.with == Some(Peer::Dotnet),
            threads: self.threads,
            work: self.work,
            arguments: self.arguments,
            ballast: self.ballast,
            max_heap: self.max_heap,
            runs: self.runs,
            waterfalls: !self.no_waterfall,
            why: self.why,
            timelines: reports.html.is_some(),
        };
        let comparison = compare::run(&Bench::new(self.timeout)?, plan)?;
        reports.deliver(&comparison.report(), &comparison.json())?;
        match comparison.disagreement {
            Some(disagreement) => Err(lab::Error::Disagreement(disagreement).into()),
            None => Ok(ExitCode::SUCCESS),
        }
    }

    /// What is wrong with the arguments together, though each is valid by itself.
    fn mistake(&self) -> Option<String> {
        let has_placeholder = self.arguments.iter().any(|argument| argument.contains(THREADS_PLACEHOLDER));
        match self.after.as_deref() {
            Some(word) if input::is_bare_word(word) => Some(format!(
                "`{0}` is not a file to compare with; the program's arguments go after --, as in `-- {0}`",
                word.display()
            )),
            Some(after) if after == "-" && self.file == after => {
                Some("only one of the two programs can come from standard input".to_owned())
            }
            _ if has_placeholder && self.threads.is_empty() => {
                Some(format!("{THREADS_PLACEHOLDER} needs counts to stand for, as in `--threads 1,2,4`"))
            }
            _ if self.with.is_some() && self.frames.frames.is_some() => {
                Some("--frames cannot end a run on .NET; have the program stop by itself".to_owned())
            }
            _ => None,
        }
    }
}
