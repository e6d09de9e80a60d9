//! `mini study`: the experiments of the article that Mini was built to reproduce, on this machine.
//!
//! The article compared Unity's Boehm collector with CoreCLR's on an M4 Max. This module runs its
//! workloads; `claims` judges each thing that it said.

mod claims;
mod presentation;

use serde_json::{Value, json};

use super::bench::{Job, Runtime};
use super::examples::Example;
use super::machine::Machine;
use super::measurement::Measurement;
use super::statistics::Ratio;
use super::{Bench, Error};
use crate::events::stats::Stats;
use crate::events::trace::Trace;
use crate::events::units::counted;

const BOEHM: &str = "boehm";
const CLR: &str = "clr";
const THREADS: [usize; 4] = [1, 2, 4, 8];

/// A bundled program, and how much work each of its threads is given.
#[derive(Clone, Copy, PartialEq)]
struct Workload {
    title: &'static str,
    example: &'static str,
    /// What the amounts count.
    unit: &'static str,
    amount: usize,
    quick_amount: usize,
    probe: Option<&'static str>,
}

const fn workload(
    title: &'static str,
    example: &'static str,
    unit: &'static str,
    amounts: [usize; 2],
) -> Workload {
    Workload { title, example, unit, amount: amounts[0], quick_amount: amounts[1], probe: None }
}

const ALLOCATE: Workload = workload("allocate only", "allocate", "objects", [4_000_000, 1_000_000]);
const RARELY: Workload = workload("allocate rarely", "allocate_rarely", "steps", [64_000_000, 8_000_000]);
const COLLECTOR_OFF: Workload = workload("collector off", "allocate_no_gc", "objects", [4_000_000, 400_000]);
const CONTROL: Workload = workload("no allocation", "compute", "steps", [64_000_000, 16_000_000]);
const SCALING: [Workload; 4] = [ALLOCATE, RARELY, COLLECTOR_OFF, CONTROL];

/// Never shortened, so that even a large nursery fills several times.
const ONE_THREAD: Workload = Workload { title: "collections", quick_amount: ALLOCATE.amount, ..ALLOCATE };
const MANAGED_PROBE: Workload = Workload { title: "managed probe", probe: Some("managed"), ..ONE_THREAD };
const NATIVE_PROBE: Workload = Workload { title: "native probe", probe: Some("native"), ..ONE_THREAD };
const SHATTER: Workload = workload("shatter", "shatter", "rounds", [40, 15]);
const HIDDEN: Workload = workload("hidden allocations", "parallel_hidden", "frames", [300, 60]);
const POOLED: Workload = Workload { title: "pooled", example: "parallel_pooled", ..HIDDEN };
const BURST: Workload = Workload { title: "Burst", example: "parallel_burst", ..HIDDEN };

/// One thing to measure.
#[derive(Clone, Copy, PartialEq)]
struct Trial {
    workload: Workload,
    collector: &'static str,
    /// `None` if the program leaves that to the thread pool.
    threads: Option<usize>,
}

fn trials() -> Vec<Trial> {
    let scaling = SCALING.into_iter().flat_map(|workload| THREADS.map(|threads| (workload, threads)));
    let both =
        scaling.chain([(ONE_THREAD, 1), (MANAGED_PROBE, 1), (NATIVE_PROBE, 1), (SHATTER, 1), (SHATTER, 4)]);
    let both = both.flat_map(|(workload, threads)| {
        [BOEHM, CLR].map(|collector| Trial { workload, collector, threads: Some(threads) })
    });
    both.chain([HIDDEN, POOLED, BURST].map(|workload| Trial { workload, collector: BOEHM, threads: None }))
        .collect()
}

pub struct Study {
    machine: Machine,
    is_quick: bool,
    runs: usize,
    results: Vec<(Trial, Measurement)>,
    /// One more run of the threads that only allocate, by collector.
    timelines: Vec<(&'static str, Stats, Trace)>,
}

/// `timelines` is whether to record the lanes that a web page shows.
pub fn run(bench: &Bench, is_quick: bool, runs: usize, timelines: bool) -> Result<Study, Error> {
    let mut study =
        Study { machine: Machine::this(), is_quick, runs, results: Vec::new(), timelines: Vec::new() };
    let trials = trials();
    let traced: &[_] = if timelines { &[BOEHM, CLR] } else { &[] };
    let jobs = trials.iter().map(|&trial| study.job(bench, trial)).collect::<Result<Vec<_>, _>>()?;
    // Every job is the same executable, so one run warms the file cache for all of them.
    bench.expect(1 + jobs.len() * runs + traced.len());
    bench.run(&jobs[0], &[])?;
    let (measurements, disagreement) = bench.measure(&jobs, runs)?;
    if let Some(disagreement) = disagreement {
        return Err(Error::Disagreement(disagreement));
    }
    study.results = trials.into_iter().zip(measurements).collect();
    for &collector in traced {
        let trial = Trial { workload: ALLOCATE, collector, threads: Some(study.parallel_threads()) };
        let timeline = bench.trace(&study.job(bench, trial)?)?;
        study.timelines.extend(timeline.map(|(stats, trace)| (collector, stats, trace)));
    }
    Ok(study)
}

impl Study {
    /// The most threads that run at once here, but enough to meet at a lock.
    fn parallel_threads(&self) -> usize {
        THREADS.into_iter().filter(|&threads| threads <= self.machine.cores).fold(2, usize::max)
    }

    fn amount(&self, workload: Workload) -> usize {
        if self.is_quick { workload.quick_amount } else { workload.amount }
    }

    fn job(&self, bench: &Bench, Trial { workload, collector, threads }: Trial) -> Result<Job, Error> {
        let example = Example::named(workload.example).expect("the study's programs are bundled");
        let probe = workload.probe.map(|mode| format!("--probe={mode}"));
        let with_threads = threads.map(|threads| format!(" with {}", counted(threads, "thread")));
        let arguments: Vec<_> =
            threads.into_iter().chain([self.amount(workload)]).map(|n| n.to_string()).collect();
        Ok(Job {
            label: format!("{} on {collector}{}", workload.title, with_threads.unwrap_or_default()),
            task: format!("{} {arguments:?}", workload.example),
            runtime: Runtime::Mini([format!("--gc={collector}")].into_iter().chain(probe).collect()),
            file: bench.stage(&example.program())?,
            arguments,
        })
    }

    fn get(
        &self,
        workload: Workload,
        collector: &'static str,
        threads: impl Into<Option<usize>>,
    ) -> &Measurement {
        let wanted = Trial { workload, collector, threads: threads.into() };
        &self.results.iter().find(|(trial, _)| *trial == wanted).expect("only planned trials are asked for").1
    }

    /// Throughput with this many threads, against one.
    fn scaling(&self, workload: Workload, collector: &'static str, threads: usize) -> Ratio {
        self.get(workload, collector, 1)
            .time_against(self.get(workload, collector, threads))
            .times(threads as f64)
    }

    /// Millions of the workload's units per second, over all threads.
    fn rate(&self, workload: Workload, collector: &'static str, threads: usize) -> f64 {
        (self.amount(workload) * threads) as f64 / self.get(workload, collector, threads).median_ms() / 1e3
    }

    pub fn json(&self) -> Value {
        let results = self.results.iter().map(|(trial, measurement)| {
            json!({
                "workload": trial.workload.title,
                "example": trial.workload.example,
                "amount": self.amount(trial.workload),
                "gc": trial.collector,
                "threads": trial.threads,
                "measurement": measurement.json(),
            })
        });
        json!({
            "version": 1,
            "machine": self.machine,
            "quick": self.is_quick,
            "runs": self.runs,
            "claims": self.judge(),
            "warnings": self.warnings(),
            "results": results.collect::<Vec<_>>(),
        })
    }
}
