//! What the article claimed, and the checks that each claim must pass here.
//!
//! Checks are about ratios, because this is another machine.

use serde::Serialize;

use super::results::Results;
use super::trials::*;
use super::verdict::{Check, Verdict};
use crate::events::stats::{PauseStats, Stats};
use crate::events::units::{number, percent, share, time};
use crate::lab::measurement::Run;
use crate::lab::statistics::{Ratio, median};

struct Claim {
    statement: &'static str,
    /// The article's figure.
    article: &'static str,
    /// It completes "passes if".
    test: &'static str,
    /// With fewer, threads take turns and the result says nothing about the claim, even if it passes.
    cores_needed: usize,
    /// Our figure, and the parts of the test.
    measure: fn(&Results) -> (String, Vec<Part>),
}

/// One check, and what it means if that fails.
type Part = (Check, &'static str);

const CLAIMS: &[Claim] = &[
    Claim {
        statement: "On one thread, CoreCLR allocates several times faster than Boehm",
        article: "197 M objects/s against 43–46",
        test: "clr is over twice as fast",
        cores_needed: 1,
        measure: |results| {
            let [clr, boehm] = [CLR, BOEHM].map(|collector| results.get(ALLOCATE, collector, 1));
            let ratio = clr.speed_against(boehm);
            let ours =
                format!("{} M objects/s against {}: {ratio}", number(clr.rate()), number(boehm.rate()));
            (ours, vec![(Check::above(ratio, 2.0), "clr is less than twice as fast")])
        },
    },
    Claim {
        statement: "Boehm allocates less in all as threads are added",
        article: "throughput falls",
        test: "throughput is lower on 8 threads than on 1",
        cores_needed: 2,
        measure: |results| falls_under_boehm(results, ALLOCATE),
    },
    Claim {
        statement: "CoreCLR allocates more in all as threads are added",
        article: "throughput rises",
        test: "throughput is higher on 2 or on 4 threads than on 1",
        cores_needed: 2,
        measure: |results| {
            let [two, four] = [2, 4].map(|threads| results.scaling(ALLOCATE, CLR, threads));
            let rises = |scaling| Check::of_scaling(scaling, Check::above, 1.0);
            let either = rises(two).max(rises(four));
            (format!("{two} on 2 threads, {four} on 4"), vec![(either, "clr's throughput falls")])
        },
    },
    Claim {
        statement: "CoreCLR's gain has a ceiling",
        article: "it peaks at about 2× on 4 threads",
        test: "4 threads give 1.5× to 3×, and 8 give under a quarter more than that",
        cores_needed: 8,
        measure: |results| {
            let [four, eight] = [4, 8].map(|threads| results.scaling(ALLOCATE, CLR, threads));
            let further = results.get(ALLOCATE, CLR, 8).speed_against(results.get(ALLOCATE, CLR, 4));
            let parts = vec![
                (Check::of_scaling(four, Check::above, 1.5), "clr gains less than the article's CoreCLR"),
                (
                    Check::of_scaling(four, Check::below, 3.0),
                    "clr gains more on 4 threads than the article's CoreCLR",
                ),
                (Check::below(further, 1.25), "clr goes on gaining from 4 threads to 8"),
            ];
            (format!("{four} on 4 threads, {eight} on 8"), parts)
        },
    },
    Claim {
        statement: "One allocation in 32 steps of computing is enough to stop Boehm scaling",
        article: "8 threads are slower than 1",
        test: "throughput is lower on 8 threads than on 1",
        cores_needed: 2,
        measure: |results| falls_under_boehm(results, RARELY),
    },
    Claim {
        statement: "Boehm loses throughput even with the collector off",
        article: "it falls to 0.3×",
        test: "throughput is lower on 8 threads than on 1",
        cores_needed: 2,
        measure: |results| falls_under_boehm(results, COLLECTOR_OFF),
    },
    Claim {
        statement: "Without allocation, both scale with the cores",
        article: "7.5× on 8 threads for both",
        test: "both reach 6× on 8 threads",
        cores_needed: 8,
        measure: |results| {
            let [boehm, clr] = [BOEHM, CLR].map(|collector| results.scaling(CONTROL, collector, 8));
            let parts = vec![
                (Check::of_scaling(boehm, Check::above, 6.0), "boehm stays under 6×"),
                (Check::of_scaling(clr, Check::above, 6.0), "clr stays under 6×"),
            ];
            (format!("boehm {boehm}, clr {clr}"), parts)
        },
    },
    Claim {
        statement: "On a small heap Boehm collects far more often, and each pause is shorter",
        article: "about 800 collections of 65–67 µs, against 15 of 166 µs",
        test: "boehm collects over 10 times as often, and its mean pause is shorter",
        cores_needed: 1,
        measure: |results| {
            let sides = [BOEHM, CLR].map(|collector| &results.get(ONE_THREAD, collector, 1).measurement);
            let counts = sides.map(|side| side.sample(|run| run.collections as f64));
            let pauses =
                sides.map(|side| side.sample(|run| share(run.world_stopped_ms, run.collections as f64)));
            let [boehm, clr] = counts.each_ref().map(|counts| median(counts).round());
            let [boehm_pause, clr_pause] = pauses.each_ref().map(|pauses| time(median(pauses)));
            let parts = vec![
                (
                    Check::above(Ratio::of(&counts[0], &counts[1]), 10.0),
                    "boehm collects less than 10 times as often",
                ),
                (
                    Check::below(Ratio::of(&pauses[0], &pauses[1]), 1.0),
                    "pauses are shorter under clr than under boehm, and the article has the reverse",
                ),
            ];
            (format!("{boehm} collections of {boehm_pause}, against {clr} of {clr_pause}"), parts)
        },
    },
    Claim {
        statement: "On 8 threads, Boehm pauses much longer for the same allocation",
        article: "12.5–13.4 ms per million objects, against 1.8 ms",
        test: "boehm's is over twice clr's",
        cores_needed: 8,
        measure: |results| {
            let [boehm, clr] = [BOEHM, CLR].map(|collector| {
                let outcome = results.get(ALLOCATE, collector, 8);
                outcome.measurement.sample(|run| run.world_stopped_ms / outcome.millions())
            });
            let ours =
                format!("{} per million objects, against {}", time(median(&boehm)), time(median(&clr)));
            (
                ours,
                vec![(
                    Check::above(Ratio::of(&boehm, &clr), 2.0),
                    "boehm pauses for less than twice as long",
                )],
            )
        },
    },
    Claim {
        statement: "With more threads, CoreCLR spends more of the run collecting",
        article: "12% on 1 thread, 48% on 8",
        test: "the share at least doubles",
        cores_needed: 8,
        measure: |results| {
            let paused = |run: &Run| share(run.world_stopped_ms, run.run_ms);
            let [one, eight] =
                [1, 8].map(|threads| results.get(ALLOCATE, CLR, threads).measurement.sample(paused));
            let ours = format!("{} on 1 thread, {} on 8", percent(median(&one)), percent(median(&eight)));
            (ours, vec![(Check::above(Ratio::of(&eight, &one), 2.0), "the share does not double")])
        },
    },
    Claim {
        statement: "Boehm stops threads in native code; CoreCLR lets them run",
        article: "read from the source",
        test: "a native probe is stopped by over half of boehm's pauses, and by under half of clr's",
        cores_needed: 2,
        measure: |results| {
            let felt = |workload, collector| {
                Ratio::of_sample(&results.get(workload, collector, 1).measurement.sample(pauses_felt))
            };
            let [boehm, clr] = [BOEHM, CLR].map(|collector| felt(NATIVE_PROBE, collector));
            let managed = [BOEHM, CLR].map(|collector| percent(felt(MANAGED_PROBE, collector).estimate));
            let native =
                format!("{} of boehm's and {} of clr's", percent(boehm.estimate), percent(clr.estimate));
            let parts = vec![
                (Check::above(boehm, 0.5), "the probe runs through most of boehm's pauses"),
                (Check::below(clr, 0.5), "the probe stands still in most of clr's pauses"),
            ];
            (format!("{native}; a managed probe, {}", managed.join(" and ")), parts)
        },
    },
    Claim {
        statement: "In a game scene with one allocating thread, little is lost",
        article: "one bottle shatters in 0.87× the time on CoreCLR",
        test: "clr takes 0.7× to 1.05× the time that boehm takes",
        cores_needed: 1,
        measure: |results| {
            let ratio = shatter(results, 1);
            let parts = vec![
                (
                    Check::above(ratio, 0.7),
                    "boehm loses far more than in the article. This scene does nothing but cut meshes, \
                     with no engine around it to dilute the cost",
                ),
                (Check::below(ratio, 1.05), "clr is the slower one, and the article has the reverse"),
            ];
            (ratio.to_string(), parts)
        },
    },
    Claim {
        statement: "With four allocating threads, the gap in that scene widens",
        article: "four bottles shatter in 0.64× the time on CoreCLR",
        test: "the ratio is below that for one bottle",
        cores_needed: 4,
        measure: |results| {
            let [one, four] = [1, 4].map(|bottles| shatter(results, bottles));
            (four.to_string(), vec![(Check::below(four.against(one), 1.0), "the gap narrows")])
        },
    },
    Claim {
        statement: "Under Boehm, pooling or Burst cures the allocations that hide in Parallel.For",
        article: "advice, with no figure",
        test: "both versions are faster than the one that allocates",
        cores_needed: 2,
        measure: |results| {
            let hidden = results.get(HIDDEN, BOEHM, None);
            let [pooled, burst] =
                [POOLED, BURST].map(|fixed| results.get(fixed, BOEHM, None).speed_against(hidden));
            let parts = vec![
                (Check::above(pooled, 1.0), "the pooled version is slower"),
                (Check::above(burst, 1.0), "the Burst version is slower"),
            ];
            (format!("pooled {pooled} as fast, Burst {burst}"), parts)
        },
    },
];

fn falls_under_boehm(results: &Results, workload: Workload) -> (String, Vec<Part>) {
    let scaling = results.scaling(workload, BOEHM, 8);
    let falls = Check::of_scaling(scaling, Check::below, 1.0);
    (
        format!("{scaling} on 8 threads"),
        vec![(falls, "boehm's throughput rises, and in the article it falls")],
    )
}

/// The time that clr takes for a bottle, against boehm's.
fn shatter(results: &Results, bottles: usize) -> Ratio {
    results.get(SHATTER, BOEHM, bottles).speed_against(results.get(SHATTER, CLR, bottles))
}

/// The share of a run's pauses that the probe stood still for.
fn pauses_felt(run: &Run) -> f64 {
    let Some(stats) = &run.stats else { return 0.0 };
    let felt = stats.pauses().filter(|pause| probe_stood_still(stats, pause));
    share(felt.count() as f64, stats.pauses().count() as f64)
}

/// Whether the probe's clock has a gap at the moment when the last thread had stopped.
fn probe_stood_still(stats: &Stats, pause: &PauseStats) -> bool {
    let moment = pause.start_ms + pause.time_to_stop_ms;
    stats
        .probe_gaps
        .iter()
        .flatten()
        .any(|gap| (gap.start_ms..gap.start_ms + gap.duration_ms).contains(&moment))
}

#[derive(Serialize)]
pub struct Judgement {
    pub claim: &'static str,
    pub article: &'static str,
    pub ours: String,
    pub test: &'static str,
    pub cores_needed: usize,
    pub verdict: Verdict,
    /// The parts that fail, if the claim is not reproduced.
    pub fails_because: Vec<&'static str>,
}

pub fn judge(results: &Results) -> Vec<Judgement> {
    let is_busy = failed_control(results).is_some();
    let judge = |&Claim { statement, article, test, cores_needed, measure }| {
        let (ours, parts) = measure(results);
        let verdict = match parts.iter().map(|&(check, _)| check).min() {
            _ if results.machine.cores < cores_needed => Verdict::TooFewCores,
            Some(check) if !(is_busy && cores_needed > 1) => check.into(),
            _ => Verdict::Inconclusive,
        };
        let failed =
            parts.iter().filter(|(check, _)| *check == Check::Fails && verdict == Verdict::NotReproduced);
        let fails_because = failed.map(|&(_, meaning)| meaning).collect();
        Judgement { claim: statement, article, ours, test, cores_needed, verdict, fails_because }
    };
    CLAIMS.iter().map(judge).collect()
}

/// Two threads that only compute must get nearly twice as much done, or no other scaling means anything.
/// If they did not, this is what they got.
pub fn failed_control(results: &Results) -> Option<f64> {
    let [boehm, clr] = [BOEHM, CLR].map(|collector| results.scaling(CONTROL, collector, 2).ratio.estimate);
    Some(boehm.max(clr)).filter(|&best| results.machine.cores >= 2 && best < 1.5)
}
