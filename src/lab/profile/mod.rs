//! `mini profile`: what each line costs in allocating and collecting.
//!
//! The program runs twice. In one run the runtime counts what each line does, which slows it. The other is
//! plain, and gives the diagnosis its costs. [`lines`] then shares those out by the counts.

mod advice;
mod callers;
mod engine_twins;
mod frames;
mod lines;
mod presentation;
mod same_fix;

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use self::lines::Line;
use super::bench::{frame_flags, mini_on};
use super::citation::Citation;
use super::machine::Machine;
use super::{Bench, Error};
use crate::events::FrameAllocations;
use crate::events::diagnosis::Costs;
use crate::events::finding::{Cause, Finding};
use crate::events::frames::FramePlan;
use crate::events::stats::Stats;
use crate::events::units::milliseconds;
use crate::vm::{Source, TIME_LIMIT_STATUS};

/// How long a run that has reached its time limit may take to compile and to write its counts.
const GRACE: Duration = Duration::from_secs(30);

pub struct ProfilePlan {
    pub program: Source,
    pub frames: FramePlan,
    /// As `--gc` spells it.
    pub collector: String,
    pub arguments: Vec<String>,
    pub order: Order,
    /// How many lines the table lists.
    pub top: usize,
    /// The most bytes that the program should allocate.
    pub budget: Option<usize>,
}

/// What ranks a line.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Order {
    Cost,
    Bytes,
    Objects,
}

pub struct Profile {
    plan: ProfilePlan,
    machine: Machine,
    cite: Citation,
    /// Of the run that counted.
    stats: Stats,
    /// If the program has frames, the figures below are of those that were measured.
    frames: Option<FrameAllocations>,
    objects: usize,
    bytes: usize,
    cost_ms: f64,
    /// The worst first.
    lines: Vec<Line>,
    diagnosis: Vec<Finding>,
    /// Why the program did not finish, if it did not. The figures then cover what it did until then.
    pub failure: Option<Error>,
}

pub fn run(bench: &Bench, plan: ProfilePlan) -> Result<Profile, Error> {
    bench.expect(2);
    let (mut stats, failure) = run_once(bench, &plan, &["--count-allocations"])?;
    // A program that failed or hung would only do so again.
    let mut plain = match failure {
        None => Some(run_once(bench, &plan, &[])?.0),
        Some(_) => None,
    };
    let mut sites = stats.allocation_sites.take().unwrap_or_default();
    let frames = sites.frames.take();
    let timed = plain.as_mut().unwrap_or(&mut stats);
    leave_out_loading(timed);
    let costs = Costs::of(timed);
    let mut lines = lines::gather(sites, &plan, &costs);
    if let Some(frames) = &frames {
        // In frames the question is what allocates. A line that only stores is news only if stores are a trouble.
        let do_stores_matter = timed.diagnosis.iter().any(|finding| finding.cause == costs.writes);
        lines.retain(|line| line.objects > 0 || do_stores_matter);
        lines::divide_among(&mut lines, frames);
    }
    same_fix::join(&mut lines);
    let like = plan.program.like();
    for line in &mut lines {
        line.fix = advice::fix_for(line, costs.writes, like);
    }
    lines.sort_by(|a, b| plan.order.rank(b).total_cmp(&plan.order.rank(a)));
    let bytes = lines.iter().map(|line| line.bytes).sum();
    // The diagnosis is of the whole run. The frames' lines answer for it only if they allocate the most.
    let is_mostly_loading = frames.as_ref().is_some_and(|frames| frames.outside.bytes > bytes);
    let suspects = if is_mostly_loading { &[] } else { &lines[..] };
    // A heap is meant to grow while a game loads.
    timed.diagnosis.retain(|finding| !(is_mostly_loading && finding.cause == Cause::Growth));
    let blamed =
        |finding: &Finding| Finding { location: lines::to_blame(suspects, finding.cause), ..finding.clone() };
    Ok(Profile {
        machine: Machine::this(),
        cite: Citation::of(&plan.program),
        objects: lines.iter().map(|line| line.objects).sum(),
        bytes,
        cost_ms: lines.iter().map(|line| line.cost_ms).sum(),
        diagnosis: timed.diagnosis.iter().map(blamed).collect(),
        plan,
        stats,
        frames,
        lines,
        failure,
    })
}

/// The frames' lines are not charged for the collections that came before the first of them was measured.
fn leave_out_loading(stats: &mut Stats) {
    if let Some(start_ms) = stats.frames.as_ref().and_then(|frames| frames.start_ms) {
        stats.collections.retain(|collection| collection.start_ms >= start_ms);
    }
}

/// Gives a run's statistics, with its failure if it wrote them in spite of one.
fn run_once(bench: &Bench, plan: &ProfilePlan, flags: &[&str]) -> Result<(Stats, Option<Error>), Error> {
    let results = bench.folder()?.join("results.json");
    let mut command = mini_on("run", &bench.stage(&plan.program)?);
    command.arg(format!("--gc={}", plan.collector)).args(frame_flags(&plan.frames)).args(flags);
    command.arg(format!("--time-limit={}us", bench.timeout.as_micros()));
    command.arg("--stats-json").arg(&results).arg("--").args(&plan.arguments);

    let outcome = bench.execute(&plan.program.name, &mut command, bench.timeout.saturating_add(GRACE));
    bench.advance();
    let failure = match outcome {
        Ok(_) => None,
        Err(failure @ Error::Failed { .. }) if results.exists() => Some(failure),
        Err(error) => return Err(error),
    };
    let stats: Stats = serde_json::from_slice(&fs::read(results)?)?;
    let is_out_of_time =
        stats.exit_status == TIME_LIMIT_STATUS && stats.run_ms >= milliseconds(bench.timeout);
    let failure = failure.map(|failure| match failure {
        Error::Failed { label, message, .. } if is_out_of_time => {
            Error::TimedOut { label, limit: bench.timeout, message }
        }
        other => other,
    });
    Ok((stats, failure))
}

impl Order {
    /// What the line's fix would save. Its bytes and its objects are the line's own.
    fn rank(self, line: &Line) -> f64 {
        self.choose(line.fix_saves_ms, line.bytes, line.objects)
    }

    fn weight(self, line: &Line) -> f64 {
        self.choose(line.cost_ms, line.bytes, line.objects)
    }

    fn choose(self, cost_ms: f64, bytes: usize, objects: usize) -> f64 {
        match self {
            Order::Cost => cost_ms,
            Order::Bytes => bytes as f64,
            Order::Objects => objects as f64,
        }
    }
}

impl Profile {
    pub fn is_over_budget(&self) -> bool {
        self.plan.budget.is_some_and(|budget| self.bytes_in_all() > budget) || self.is_over_frame_budget()
    }

    fn bytes_in_all(&self) -> usize {
        self.bytes + self.frames.as_ref().map_or(0, |frames| frames.outside.bytes)
    }

    pub fn json(&self) -> Value {
        json!({
            "version": 1,
            "machine": self.machine,
            "file": self.plan.program.name,
            "arguments": self.plan.arguments,
            "gc": self.stats.spec(),
            "like": self.plan.program.like(),
            "objects": self.objects,
            "bytes": self.bytes,
            "cost_ms": self.cost_ms,
            "budget_bytes": self.plan.budget,
            "over_budget": self.is_over_budget(),
            "frames": self.frames_json(),
            "failure": self.failure.as_ref().map(Error::to_string),
            "diagnosis": self.diagnosis,
            "lines": self.lines,
        })
    }
}
