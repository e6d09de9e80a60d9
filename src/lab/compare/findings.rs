//! What a comparison shows, in sentences, and the reasons to doubt it.

use serde::Serialize;

use super::cause::Blame;
use super::mechanism::Pair;
use super::waterfall::{Share, Step};
use super::{Comparison, Heat, THREADS_PLACEHOLDER};
use crate::events::units::{counted, percent, share, time};
use crate::lab::measurement::{SHORTEST_RELIABLE_MS, unsteadiness};
use crate::lab::statistics::{FEWEST_RUNS, Ratio};

/// Two sides of one heat, held against each other.
#[derive(Serialize)]
pub struct Gap<'a> {
    slower: &'a str,
    faster: &'a str,
    ratio: Ratio,
    /// Whether the ratio's interval leaves out 1.
    is_clear: bool,
    largest_cause: Option<Blame>,
    /// From the waterfall, if this gap has one.
    causes: Vec<Share>,
    steps: &'a [Step],
    sentence: String,
}

impl Comparison {
    pub(super) fn gaps(&self, heat: &Heat) -> Vec<Gap<'_>> {
        self.pairs(heat).into_iter().map(|pair| self.gap(heat, pair)).collect()
    }

    fn gap(&self, heat: &Heat, pair: Pair<usize>) -> Gap<'_> {
        let is_featured = heat.threads == self.heats[self.featured].threads;
        let waterfall = self.waterfalls.iter().find(|waterfall| is_featured && waterfall.sides == pair);
        let [slower, faster] = pair;
        let ratio = heat.ratio(slower, faster);
        let is_clear = ratio.is_clearly_above(1.0);
        let [slow, fast] = [slower, faster].map(|side| heat.measurements[side].typical().stats.as_ref());
        let largest_cause = slow.zip(fast).filter(|_| is_clear).and_then(|(slow, fast)| {
            Blame::of(slow.time_split(), fast.time_split(), slow.run_ms - fast.run_ms)
        });

        let (slower, faster) = (&self.sides[slower].label, &self.sides[faster].label);
        let opening = heat.threads.map(|n| format!("With {}, ", counted(n, "thread"))).unwrap_or_default();
        let mut sentence = if is_clear {
            format!("{opening}{slower} takes {ratio} as long as {faster}.")
        } else {
            let there = if opening.is_empty() { "There" } else { "there" };
            let evidence = match ratio.interval {
                Some(_) => format!(": {ratio}"),
                None => format!(" in so few runs; the ratio of their medians is {ratio}"),
            };
            format!("{opening}{there} is no clear difference between {slower} and {faster}{evidence}.")
        };
        let explanation = waterfall.map(|it| it.sentence()).or_else(|| largest_cause.map(Blame::sentence));
        sentence.extend(explanation.map(|explanation| format!(" {explanation}")));
        let causes = waterfall.map(|it| it.shares()).unwrap_or_default();
        let steps = waterfall.map_or(&[][..], |it| &it.steps);
        Gap { slower, faster, ratio, is_clear, largest_cause, causes, steps, sentence }
    }

    pub(super) fn findings(&self) -> Vec<String> {
        let heat = &self.heats[self.featured];
        let mut findings: Vec<_> = self.effect_of_threads(heat).into_iter().collect();
        findings.extend(self.gaps(heat).into_iter().map(|gap| gap.sentence));
        findings.extend(self.best_switch(heat));
        if findings.is_empty() {
            findings.push(format!(
                "{} takes {}.",
                self.sides[0].label,
                time(heat.measurements[0].median_ms())
            ));
        }
        findings.extend(self.frame_findings(heat));
        findings
    }

    fn effect_of_threads(&self, heat: &Heat) -> Option<String> {
        let (first, featured) = (self.heats[0].threads?, heat.threads?);
        let clause = |side: usize| {
            let label = &self.sides[side].label;
            let [from, to] = [&self.heats[0], heat].map(|heat| time(heat.measurements[side].median_ms()));
            let Some(throughput) = self.throughput(heat, side).filter(|it| it.result().is_some()) else {
                return format!("{label} goes from {from} to {to}");
            };
            let change = match throughput.ratio {
                ratio if ratio.is_clearly_above(1.0) => format!("rises to {throughput}"),
                ratio if ratio.is_clearly_below(1.0) => format!("falls to {throughput}"),
                _ => "does not clearly change".to_owned(),
            };
            format!("throughput {change} for {label} ({from} to {to})")
        };
        let clauses = (0..self.sides.len()).map(clause).collect::<Vec<_>>().join(", and ");
        let work = self.work.map(|work| format!("{} ", work.sentence())).unwrap_or_default();
        let threads = counted(first, "thread");
        (first != featured).then(|| format!("{work}From {threads} to {featured}, {clauses}."))
    }

    /// Of the switches that `--why` tried on the slowest side, the one that helps most.
    fn best_switch(&self, heat: &Heat) -> Option<String> {
        let median = |side: usize| heat.measurements[side].median_ms();
        let slowest = self
            .what_ifs
            .iter()
            .map(|what_if| what_if.side)
            .max_by(|&a, &b| median(a).total_cmp(&median(b)))?;
        let gains = self.what_ifs.iter().filter(|what_if| what_if.side == slowest).filter_map(|what_if| {
            Some((what_if, heat.measurements[slowest].time_against(what_if.measurement.as_ref()?)))
        });
        let best = gains
            .filter(|(_, gain)| gain.is_clearly_above(1.0))
            .max_by(|a, b| a.1.estimate.total_cmp(&b.1.estimate));
        let label = &self.sides[slowest].label;
        let Some((what_if, gain)) = best else {
            return Some(format!("No single switch clearly helps {label}."));
        };

        let mut sentence = format!(
            "The switch that helps {label} most is {} ({}): {gain} as fast",
            what_if.collector, what_if.change
        );
        let (saved, gap) =
            (median(slowest) * (1.0 - 1.0 / gain.estimate), median(slowest) - median(heat.fastest()));
        if saved < gap {
            sentence += &format!(", which closes {} of the gap", percent(share(saved, gap)));
        }
        Some(sentence + ".")
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(disagreement) = &self.disagreement {
            warnings.push(format!("The sides may not be doing the same work, because {disagreement}."));
        }
        let threads = self.plan.threads.iter().copied().max().unwrap_or_else(|| self.busy_threads());
        warnings.extend(self.frame_warnings());
        warnings.extend(self.ignored_counts());
        warnings.extend(self.doubt_about_throughput());
        warnings.extend(self.machine.crowding(threads));
        if self.plan.runs < FEWEST_RUNS {
            warnings.push(format!("It takes at least {FEWEST_RUNS} runs to tell a difference from chance."));
        }
        let measurements = || self.heats.iter().flat_map(|heat| &heat.measurements);
        warnings.extend(unsteadiness(measurements()));
        warnings.extend(self.slow_stops());
        if measurements().all(|side| side.median_ms() < SHORTEST_RELIABLE_MS) {
            warnings.push(
                "The runs are too short to say much about a collector. Give the program more work.".into(),
            );
        }
        if self.plan.with_dotnet && self.plan.ballast.or(self.plan.max_heap).is_some() {
            warnings.push("--ballast and --max-heap do not apply to dotnet.".to_owned());
        }
        let failures = self.what_ifs.iter().filter_map(|what_if| what_if.failure.as_ref());
        let failures = failures.chain(&self.waterfall_failures);
        warnings.extend(failures.map(|failure| failure.lines().take(2).collect::<Vec<_>>().join(": ")));
        warnings
    }

    fn doubt_about_throughput(&self) -> Option<String> {
        const HOW_TO_SAY: &str = "Say which with `--work per-thread` or `--work total`.";
        if self.work.is_none() && self.heats.len() > 1 {
            return Some(format!(
                "No throughput is shown, because the runs do not tell whether each thread does the same work \
                 or all share a fixed amount. {HOW_TO_SAY}"
            ));
        }
        let mut all = self.heats.iter().flat_map(|heat| (0..self.sides.len()).map(move |side| (heat, side)));
        all.find_map(|(heat, side)| {
            self.throughput(heat, side).filter(|throughput| throughput.result().is_none())?;
            Some(format!(
                "With {}, {} gained more than {} can give, so that is no result. Its runs may be so short that \
                 start-up counts, its threads may mostly sleep, or the work may be divided otherwise. {HOW_TO_SAY}",
                counted(heat.threads?, "thread"),
                self.sides[side].label,
                counted(self.machine.cores.min(heat.threads?), "core"),
            ))
        })
    }

    /// If no threads were added, nothing can be said about adding them.
    fn ignored_counts(&self) -> Option<String> {
        let [first, .., last] = &self.heats[..] else { return None };
        let started = |heat: &Heat| {
            let runs = heat.measurements.iter().filter_map(|side| side.typical().stats.as_ref());
            runs.map(|stats| stats.threads.iter().filter(|it| it.role.runs_the_program()).count()).max()
        };
        let (fewest, most) = (first.threads?, last.threads?);
        (started(last) <= started(first)).then(|| {
            format!(
                "The program started no more threads for a count of {most} than for {fewest}. If it does not read \
                 the count, from its first argument or from {THREADS_PLACEHOLDER}, the throughputs mean nothing."
            )
        })
    }

    /// A pause cannot begin its work until every thread has had a core on which to stop. When that wait is
    /// much of a run, the run measures the scheduler more than the collector.
    fn slow_stops(&self) -> impl Iterator<Item = String> {
        const MOST_OF_A_RUN: f64 = 0.25;
        self.sides.iter().zip(&self.heats[self.featured].measurements).filter_map(|(side, measurement)| {
            let run = measurement.typical();
            let waiting = share(run.pauses.time_to_stop_ms, run.run_ms);
            (waiting > MOST_OF_A_RUN).then(|| {
                format!(
                    "{} spends {} of its run waiting for threads to stop. That takes far longer when they must \
                     wait for a core, so check that the machine is idle.",
                    side.label,
                    percent(waiting)
                )
            })
        })
    }

    /// How many threads were at work at once, on average, in the busiest run.
    fn busy_threads(&self) -> usize {
        let runs = self.heats[0].measurements.iter().filter_map(|side| side.typical().stats.as_ref());
        runs.map(|stats| share(stats.time_split().total(), stats.run_ms).round() as usize).max().unwrap_or(0)
    }
}
