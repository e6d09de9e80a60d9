//! `mini compare`: which is faster, by how much, and why.
//!
//! A *side* is a program on a runtime. A *heat* runs every side with one number of threads.

mod cause;
mod findings;
mod frames;
mod json;
mod mechanism;
mod plan;
mod presentation;
mod waterfall;
mod what_if;
mod work;

use super::machine::Machine;
use super::measurement::Measurement;
use super::scaling::Scaling;
use super::statistics::{Ratio, median};
use super::{Bench, Error};
use crate::events::stats::Stats;
use crate::events::trace::Trace;
use mechanism::Pair;
use plan::Side;
pub use plan::{ComparisonPlan, THREADS_PLACEHOLDER};
use waterfall::{Experiment, Waterfall};
use what_if::WhatIf;
use work::Effort;
pub use work::Work;

pub struct Comparison {
    plan: ComparisonPlan,
    machine: Machine,
    sides: Vec<Side>,
    heats: Vec<Heat>,
    /// The heat that is explained in detail.
    featured: usize,
    /// `None` if nobody said, and the runs do not tell.
    work: Option<Work>,
    /// For the clear gaps of the featured heat.
    waterfalls: Vec<Waterfall>,
    /// What kept a switch out of a waterfall, or a waterfall out of the report.
    waterfall_failures: Vec<String>,
    what_ifs: Vec<WhatIf>,
    /// For the featured heat, by side.
    timelines: Vec<(usize, Stats, Trace)>,
    /// The first sign that the runs did not all print the same.
    pub disagreement: Option<String>,
}

struct Heat {
    threads: Option<usize>,
    /// By side.
    measurements: Vec<Measurement>,
}

pub fn run(bench: &Bench, plan: ComparisonPlan) -> Result<Comparison, Error> {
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
    bench.expect(sides.len() + jobs.len() * plan.runs + what_ifs.len() * (1 + plan.runs) + traced.len());

    // The other counts run the same files, so the first warms the caches for all.
    for job in &jobs[..sides.len()] {
        bench.run(job, &[])?;
    }
    for what_if in &mut what_ifs {
        what_if.warm_up(bench)?;
    }
    jobs.extend(what_ifs.iter().filter(|what_if| what_if.is_possible()).map(|what_if| what_if.job.clone()));
    let (measurements, disagreement) = bench.measure(&jobs, plan.runs)?;

    let mut measurements = measurements.into_iter();
    let heat = |&threads| Heat { threads, measurements: measurements.by_ref().take(sides.len()).collect() };
    let heats: Vec<_> = counts.iter().map(heat).collect();
    for what_if in what_ifs.iter_mut().filter(|what_if| what_if.is_possible()) {
        what_if.measurement = measurements.next();
    }

    let mut timelines = Vec::new();
    for side in traced {
        let timeline = bench.trace(&plan.job(&sides[side], counts[featured]))?;
        timelines.extend(timeline.map(|(stats, trace)| (side, stats, trace)));
    }
    let work = plan.work.or_else(|| Work::infer(heats[0].effort()?, heats.get(1)?.effort()?));
    let mut comparison = Comparison {
        plan,
        machine,
        sides,
        heats,
        featured,
        work,
        waterfalls: Vec::new(),
        waterfall_failures: Vec::new(),
        what_ifs,
        timelines,
        disagreement,
    };
    if comparison.plan.waterfalls && comparison.disagreement.is_none() {
        comparison.explain_gaps(bench)?;
    }
    Ok(comparison)
}

/// The most threads that really run in parallel tell the most. Failing that, the last count.
fn featured_heat(threads: &[usize], cores: usize) -> usize {
    let parallel = (0..threads.len()).filter(|&heat| (2..=cores).contains(&threads[heat]));
    parallel.max_by_key(|&heat| threads[heat]).unwrap_or(threads.len().saturating_sub(1))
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

    /// Of the sides that run on Mini. Contention wastes processor time, so the side that used least tells most.
    fn effort(&self) -> Option<Effort> {
        let effort = |side: &Measurement| {
            let bytes_allocated = side.typical().stats.as_ref()?.bytes_allocated;
            let times =
                side.sample(|run| run.stats.as_ref().map_or(0.0, |stats| stats.time_split().running_ms));
            Some(Effort { threads: self.threads?, bytes_allocated, processor_ms: median(&times) })
        };
        self.measurements.iter().filter_map(effort).min_by(|a, b| a.processor_ms.total_cmp(&b.processor_ms))
    }
}

impl Comparison {
    /// The sides to hold against each other. With two programs, each runtime's before and after. With one,
    /// each side and the fastest.
    fn pairs(&self, heat: &Heat) -> Vec<Pair<usize>> {
        let per_program = self.sides.len() / self.plan.programs.len();
        let rival = |side| if self.plan.programs.len() == 2 { side + per_program } else { heat.fastest() };
        let slower_first =
            |[a, b]: Pair<usize>| if heat.ratio(a, b).estimate >= 1.0 { [a, b] } else { [b, a] };
        (0..per_program).map(|side| [side, rival(side)]).filter(|[a, b]| a != b).map(slower_first).collect()
    }

    fn explain_gaps(&mut self, bench: &Bench) -> Result<(), Error> {
        let heat = &self.heats[self.featured];
        for pair in self.pairs(heat) {
            if heat.ratio(pair[0], pair[1]).is_clearly_above(1.0) {
                let sides = pair.map(|side| &self.sides[side]);
                let experiment = Experiment { bench, plan: &self.plan, sides, threads: heat.threads };
                let runs = pair.map(|side| heat.measurements[side].typical());
                let mut failures = Vec::new();
                self.waterfalls.extend(experiment.run(pair, runs, &mut failures)?);
                self.waterfall_failures.extend(failures);
            }
        }
        Ok(())
    }

    /// A side's work per second in this heat, against its own in the first.
    fn scaling(&self, heat: &Heat, side: usize, work: Work) -> Option<Scaling> {
        let first = &self.heats[0];
        let (fewer, more) = (first.threads?, heat.threads?);
        let speed = first.measurements[side].time_against(&heat.measurements[side]);
        Some(Scaling::new(speed.times(work.factor(fewer, more)), fewer, more, self.machine.cores))
    }

    /// The same, if there are counts to compare and it is known how the work grows with them.
    fn throughput(&self, heat: &Heat, side: usize) -> Option<Scaling> {
        self.scaling(heat, side, self.work.filter(|_| self.heats.len() > 1)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_featured_heat_has_the_most_threads_that_fit() {
        assert_eq!(featured_heat(&[1, 2, 4, 8], 6), 2);
        assert_eq!(featured_heat(&[1, 8], 2), 1);
        assert_eq!(featured_heat(&[], 2), 0);
    }
}
