//! `mini run`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, ValueHint};

use super::choices::one_of;
use super::frames::FrameFlags;
use super::input::{Program, ProgramFlags};
use super::{Outcome, output};
use crate::events::frames::FramePlan;
use crate::events::stats::Stats;
use crate::events::{Listener, Log, Recorder, trace};
use crate::gc::{CollectorSpec, parse_duration, parse_size};
use crate::platform::streams::Output;
use crate::runtime::{self, Probe, Sabotage};
use crate::{platform, vm};

const EXAMPLES: &str = "\
Sizes take K, M or G, and times us, ms or s.

Examples:
  mini run game.mini -- 4 fast
  mini run Scripts --include Shared/Maths.cs --define FAST_PATH
  mini run --gc boehm:incremental=off --ballast 200M --stats game.mini
  mini run --frame Game.Tick --warm-up 120 --stats game.mini
  mini run --gc clr:gen0=1M --gc-log --trace game.json game.mini";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// The program: a file, a folder, or - for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    file: PathBuf,
    #[command(flatten)]
    program: ProgramFlags,
    /// The program's arguments. Put -- before them if any starts with a dash, or ends in .cs or .mini
    #[arg(value_name = "ARGS")]
    pub arguments: Vec<String>,

    #[arg(long, value_name = "NAME[:KEY=VALUE,...]", default_value = "fast")]
    #[arg(help = "The collector and its settings", long_help = super::collectors_help())]
    gc: CollectorSpec,
    /// Fault with OutOfMemoryException past this size [default: 75% of memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_heap: Option<usize>,
    /// Keep a linked heap of this size alive, standing for the rest of a game
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    ballast: Option<usize>,
    #[command(flatten)]
    frames: FrameFlags,

    /// Print a summary and a diagnosis on standard error
    #[arg(long, help_heading = "Measuring")]
    stats: bool,
    /// Write every collection's and thread's figures as JSON
    #[arg(long, value_name = "FILE", help_heading = "Measuring")]
    stats_json: Option<PathBuf>,
    /// Print a line for each collection on standard error
    #[arg(long, help_heading = "Measuring")]
    gc_log: bool,
    /// Write a timeline in Chrome's trace format, for Perfetto
    #[arg(long, value_name = "FILE", help_heading = "Measuring")]
    trace: Option<PathBuf>,
    /// Add a thread that allocates nothing and records gaps of over 20 µs in its clock
    #[arg(long, value_name = "MODE", help_heading = "Measuring")]
    #[arg(value_parser = one_of(&[("managed", Probe::Managed), ("native", Probe::Native)]))]
    probe: Option<Probe>,
    /// Name compiled methods for perf
    #[arg(long, help_heading = "Measuring")]
    perf_map: bool,
    /// How `mini profile` asks for its counts, which then appear in --stats-json
    #[arg(long, hide = true)]
    count_allocations: bool,
    /// How `mini profile` has the frames that allocate more than this counted
    #[arg(long, hide = true)]
    count_frames_over: Option<usize>,
    /// How `mini profile` ends a run that takes too long, and still gets its counts
    #[arg(long, hide = true, value_parser = parse_duration)]
    time_limit: Option<Duration>,

    /// Collect at every Nth allocation, and as often at polls
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    #[arg(help_heading = "Testing")]
    gc_stress: Option<NonZeroU32>,
    /// Check roots, heap and cards around each collection, and poison freed memory
    #[arg(long, help_heading = "Testing")]
    gc_verify: bool,
    /// Turn Mini's own optimisation passes off
    #[arg(long, help_heading = "Testing")]
    no_opt: bool,
    /// Break one mechanism on purpose, and have the verifier explain the damage
    #[arg(long, value_name = "WHAT", help_heading = "Testing", value_parser = one_of(&[
        ("barrier", Sabotage::Barrier), ("roots", Sabotage::Roots), ("safepoint", Sabotage::Safepoint),
    ]))]
    sabotage: Option<Sabotage>,
    /// For Mini's own tests: threads yield where a race with the collector would do harm
    #[arg(long, hide = true)]
    widen_races: bool,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let frames = self.frames.plan(self.count_frames_over)?;
        let Program { source, paths } = self.program.read(&self.file)?;
        let [stats_file, trace_file] = output::destinations([&self.stats_json, &self.trace], &paths)?;
        let like = source.like().name();

        // A probe's findings have nowhere to go but the statistics.
        let shows_summary =
            self.stats || (self.probe.is_some() && stats_file.is_none() && trace_file.is_none());
        let (recorder, record) = Recorder::new(false);
        let (trace_recorder, trace_record) = Recorder::new(true);
        let mut listeners: Vec<Box<dyn Listener>> = Vec::new();
        if shows_summary || stats_file.is_some() {
            listeners.push(Box::new(recorder));
        }
        if trace_file.is_some() {
            listeners.push(Box::new(trace_recorder));
        }
        if self.gc_log {
            listeners.push(Box::new(Log::new(Output::error())));
        }

        let compiling_from = platform::now();
        let status = vm::run(source, self.options(frames, listeners))?;

        let stats_written = record.try_recv().map_or(Ok(()), |record| {
            let stats =
                Stats { like: Some(like.to_owned()), ..Stats::of(&record, compiling_from) }.diagnosed();
            if shows_summary {
                output::tell(&stats.to_string());
            }
            stats_file.map_or(Ok(()), |file| file.write_json(&stats))
        });
        let traced = trace_file.zip(trace_record.try_recv().ok());
        let trace_written =
            traced.map_or(Ok(()), |(file, record)| file.stream(|to| trace::write(&record, to)));
        // One that fails does not cost the other.
        stats_written.and(trace_written)?;
        // As for any process, only the low byte of the status survives.
        Ok(ExitCode::from(status as u8))
    }

    fn options(self, frames: FramePlan, listeners: Vec<Box<dyn Listener>>) -> vm::Options {
        let runtime = runtime::Options {
            collector: self.gc,
            max_heap: self.max_heap,
            stress: self.gc_stress,
            verify: self.gc_verify,
            ballast: self.ballast.unwrap_or(0),
            probe: self.probe,
            sabotage: self.sabotage,
            widen_races: self.widen_races,
            count_allocations: self.count_allocations,
            observer: None,
            camera: None,
            time_limit: self.time_limit,
            catches_signals: true,
            frames,
            arguments: self.arguments,
            listeners,
        };
        vm::Options { runtime, optimize: !self.no_opt, perf_map: self.perf_map }
    }
}
