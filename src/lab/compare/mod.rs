//! `mini compare`: which is faster, by how much, and why.
//!
//! A *side* is a program on a runtime. A *heat* runs every side with one number of threads.

mod cause;
mod findings;
mod json;
mod presentation;
mod what_if;

use super::bench::{Job, Runtime, short_name};
use super::machine::Machine;
use super::measurement::Measurement;
use super::statistics::Ratio;
use super::{Bench, Error, dotnet};
use crate::events::stats::Stats;
use crate::events::trace::Trace;
use crate::events::units::counted;
use crate::vm::Source;
use what_if::WhatIf;

pub const THREADS_PLACEHOLDER: &str = "{threads}";

pub struct Plan {
    /// One program, or the versions before and after a change.
    pub programs: Vec<Source>,
    /// As `--gc` spells them.
    pub collectors: Vec<String>,
    pub with_dotnet: bool,
    /// In rising order. Empty if the program's arguments are to be left as they are.
    pub threads: Vec<usize>,
    pub arguments: Vec<String>,
    pub ballast: Option<usize>,
    pub max_heap: Option<usize>,
    pub runs: usize,
    pub why: bool,
    /// Whether to record the timelines that a web page shows.
    pub timelines: bool,
}

pub struct Comparison {
    plan: Plan,
    machine: Machine,
    sides: Vec<Side>,
    heats: Vec<Heat>,
    /// The heat that is explained in detail.
    featured: usize,
    what_ifs: Vec<WhatIf>,
    /// For the featured heat, by side.
    timelines: Vec<(usize, Stats, Trace)>,
    /// The first sign that the runs did not all print the same.
    pub disagreement: Option<String>,
}

#[derive(Clone)]
struct Side {
    label: String,
    /// An index into [`Plan::programs`].
    program: usize,
    /// `None` for .NET.
    collector: Option<String>,
    file: std::path::PathBuf,
}

struct Heat {
    threads: Option<usize>,
    /// By side.
    measurements: Vec<Measurement>,
}

pub fn run(bench: &Bench, plan: Plan) -> Result<Comparison, Error> {
    let machine = Machine::this();
    let sides = plan.sides(bench)?;
    let counts =
        if plan.threads.is_empty() { vec![None] } else { plan.threads.iter().map(|&n| Some(n)).collect() };
    let featured = featured_heat(&plan.threads, machine.cores);

    let heat_jobs = |&threads| sides.iter().map(move |side| (side, threads));
    let mut jobs: Vec<_> =
        counts.iter().flat_map(heat_jobs).map(|(side, threads)| plan.job(side, threads)).collect();
    let mut what_ifs = if plan.why { what_if::plan(&plan, &sides, counts[featured]) } else { Vec::new() };
    let traced: Vec<_> =
        (0..sides.len()).filter(|&side| plan.timelines && sides[side].collector.is_some()).collect();
    bench.expect((jobs.len() + what_ifs.len()) * (1 + plan.runs) + traced.len());

    for job in &jobs {
        bench.run(job, &[])?;
    }
    for what_if in &mut what_ifs {
        what_if.warm_up(bench)?;
    }
    jobs.extend(what_ifs.iter().filter(|what_if| what_if.is_possible()).map(|what_if| what_if.job.clone()));
    let (measurements, disagreement) = bench.measure(&jobs, plan.runs)?;

    let mut measurements = measurements.into_iter();
    let heat = |&threads| Heat { threads, measurements: measurements.by_ref().take(sides.len()).collect() };
    let heats = counts.iter().map(heat).collect();
    for what_if in what_ifs.iter_mut().filter(|what_if| what_if.is_possible()) {
        what_if.measurement = measurements.next();
    }

    let mut timelines = Vec::new();
    for side in traced {
        let timeline = bench.trace(&plan.job(&sides[side], counts[featured]))?;
        timelines.extend(timeline.map(|(stats, trace)| (side, stats, trace)));
    }
    Ok(Comparison { plan, machine, sides, heats, featured, what_ifs, timelines, disagreement })
}

/// The most threads that really run in parallel tell the most. Failing that, the last count.
fn featured_heat(threads: &[usize], cores: usize) -> usize {
    let parallel = (0..threads.len()).filter(|&heat| (2..=cores).contains(&threads[heat]));
    parallel.max_by_key(|&heat| threads[heat]).unwrap_or(threads.len().saturating_sub(1))
}

impl Plan {
    fn sides(&self, bench: &Bench) -> Result<Vec<Side>, Error> {
        let mut sides = Vec::new();
        for (program, source) in self.programs.iter().enumerate() {
            let side = |collector: Option<&String>, file| {
                let label = self.label(program, collector.map_or("dotnet", String::as_str));
                Side { label, program, collector: collector.cloned(), file }
            };
            let file = bench.stage(source)?;
            sides.extend(self.collectors.iter().map(|collector| side(Some(collector), file.clone())));
            if self.with_dotnet {
                sides.push(side(None, dotnet::build(bench, source)?));
            }
        }
        Ok(sides)
    }

    /// As little as tells a side from the others.
    fn label(&self, program: usize, runtime: &str) -> String {
        match self.program_name(program) {
            None => runtime.to_owned(),
            Some(name) if self.collectors.len() > 1 || self.with_dotnet => format!("{name} on {runtime}"),
            Some(name) => name.to_owned(),
        }
    }

    /// A lone program needs no name.
    fn program_name(&self, program: usize) -> Option<&str> {
        let [before, after] = &self.programs[..] else { return None };
        let source = &self.programs[program];
        Some(if short_name(before) == short_name(after) { &source.name } else { short_name(source) })
    }

    fn job(&self, side: &Side, threads: Option<usize>) -> Job {
        let runtime = side.collector.as_ref().map_or(Runtime::Dotnet, |collector| {
            let ballast = self.ballast.map(|bytes| format!("--ballast={bytes}"));
            let max_heap = self.max_heap.map(|bytes| format!("--max-heap={bytes}"));
            Runtime::Mini([format!("--gc={collector}")].into_iter().chain(ballast).chain(max_heap).collect())
        });
        let with_threads = threads.map(|threads| format!(" with {}", counted(threads, "thread")));
        let label = side.label.clone() + &with_threads.unwrap_or_default();
        let arguments = arguments_for(&self.arguments, threads);
        Job { label, task: arguments.join(" "), runtime, file: side.file.clone(), arguments }
    }
}

/// The count replaces `{threads}`, or else goes first.
fn arguments_for(arguments: &[String], threads: Option<usize>) -> Vec<String> {
    let Some(threads) = threads.map(|threads| threads.to_string()) else { return arguments.to_vec() };
    if arguments.iter().any(|argument| argument.contains(THREADS_PLACEHOLDER)) {
        arguments.iter().map(|argument| argument.replace(THREADS_PLACEHOLDER, &threads)).collect()
    } else {
        [threads].into_iter().chain(arguments.iter().cloned()).collect()
    }
}

impl Heat {
    fn fastest(&self) -> usize {
        let median = |side: usize| self.measurements[side].median_ms();
        (0..self.measurements.len()).min_by(|&a, &b| median(a).total_cmp(&median(b))).unwrap_or(0)
    }

    /// How many times as long one side takes as another.
    fn ratio(&self, side: usize, other: usize) -> Ratio {
        self.measurements[side].time_against(&self.measurements[other])
    }
}

impl Comparison {
    /// A side's work per second in this heat, relative to the first. Each thread does the same work.
    fn throughput(&self, heat: &Heat, side: usize) -> Option<Ratio> {
        let first = &self.heats[0];
        let more_work = heat.threads? as f64 / first.threads? as f64;
        Some(first.measurements[side].time_against(&heat.measurements[side]).times(more_work))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_thread_count_replaces_its_placeholder_or_goes_first() {
        let arguments = |words: &[&str], threads| {
            arguments_for(&words.iter().map(|word| word.to_string()).collect::<Vec<_>>(), threads)
        };
        assert_eq!(arguments(&["0", "n={threads}"], Some(4)), ["0", "n=4"]);
        assert_eq!(arguments(&["100"], Some(4)), ["4", "100"]);
        assert_eq!(arguments(&["100"], None), ["100"]);
    }

    #[test]
    fn the_featured_heat_has_the_most_threads_that_fit() {
        assert_eq!(featured_heat(&[1, 2, 4, 8], 6), 2);
        assert_eq!(featured_heat(&[1, 8], 2), 1);
        assert_eq!(featured_heat(&[], 2), 0);
    }
}
