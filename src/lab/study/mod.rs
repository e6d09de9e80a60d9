//! `mini study`: the experiments of the article that Mini was built to reproduce, on this machine.
//!
//! The article compared Unity's Boehm collector with CoreCLR's on an M4 Max. This module runs its
//! workloads; `claims` judges each thing that it said.

mod claims;
mod presentation;
mod results;
#[cfg(test)]
mod tests;
mod trials;
mod verdict;

use serde_json::{Value, json};

use self::results::{Outcome, Results};
use self::trials::{ALLOCATE, BOEHM, CLR};
use super::machine::Machine;
use super::{Bench, Error};
use crate::events::stats::Stats;
use crate::events::trace::Trace;

pub struct Study {
    results: Results,
    is_quick: bool,
    runs: usize,
    /// One more run of the threads that only allocate, by collector.
    timelines: Vec<(&'static str, Stats, Trace)>,
}

/// How long each run is to last.
fn target_ms(is_quick: bool) -> f64 {
    if is_quick { 100.0 } else { 400.0 }
}

/// `timelines` is whether to record the lanes that a web page shows.
pub fn run(bench: &Bench, is_quick: bool, runs: usize, timelines: bool) -> Result<Study, Error> {
    let trials = trials::trials();
    let traced: &[_] = if timelines { &[BOEHM, CLR] } else { &[] };
    bench.expect(trials.len() * runs + traced.len());
    // The pilot runs are the warm-up too.
    let amounts = trials::size(bench, &trials, target_ms(is_quick))?;
    let sized: Vec<_> = trials.into_iter().zip(amounts).collect();

    let jobs =
        sized.iter().map(|&(trial, amount)| trial.job(bench, amount)).collect::<Result<Vec<_>, _>>()?;
    let (measurements, disagreement) = bench.measure(&jobs, runs)?;
    if let Some(disagreement) = disagreement {
        return Err(Error::Disagreement(disagreement));
    }
    let outcome = |((trial, amount), measurement)| Outcome { trial, amount, measurement };
    let outcomes = sized.into_iter().zip(measurements).map(outcome).collect();
    let results = Results { machine: Machine::this(), outcomes };

    let mut timelines = Vec::new();
    for &collector in traced {
        let outcome = results.get(ALLOCATE, collector, results.parallel_threads());
        let timeline = bench.trace(&outcome.trial.job(bench, outcome.amount)?)?;
        timelines.extend(timeline.map(|(stats, trace)| (collector, stats, trace)));
    }
    Ok(Study { results, is_quick, runs, timelines })
}

impl Study {
    pub fn json(&self) -> Value {
        let results = self.results.outcomes.iter().map(|Outcome { trial, amount, measurement }| {
            json!({
                "workload": trial.workload.title,
                "example": trial.workload.example,
                "amount": amount,
                "gc": trial.collector,
                "threads": trial.threads,
                "measurement": measurement.json(),
            })
        });
        json!({
            "version": 1,
            "machine": self.results.machine,
            "quick": self.is_quick,
            "runs": self.runs,
            "claims": claims::judge(&self.results),
            "warnings": self.warnings(),
            "results": results.collect::<Vec<_>>(),
        })
    }
}
