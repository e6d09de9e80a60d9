//! What the article claimed, and the test that each claim must pass here.
//!
//! Tests are about ratios, because this is another machine. "Clearly" means that a ratio's whole 95%
//! confidence interval passes.

use serde::Serialize;

use super::*;
use crate::events::stats::PauseStats;
use crate::events::units::{number, percent, share, time};
use crate::lab::measurement::Run;
use crate::lab::statistics::median;

struct Claim {
    statement: &'static str,
    /// The article's figure.
    article: &'static str,
    test: &'static str,
    /// With fewer, threads take turns and the result says nothing about the claim, even if it passes.
    cores_needed: usize,
    /// Our figure, and whether it passes the test.
    measure: fn(&Study) -> (String, bool),
}

const CLAIMS: &[Claim] = &[
    Claim {
        statement: "On one thread, CoreCLR allocates several times faster than Boehm",
        article: "197 M objects/s against 43–46",
        test: "clr is clearly over twice as fast",
        cores_needed: 1,
        measure: |study| {
            let ratio = study.get(ALLOCATE, BOEHM, 1).time_against(study.get(ALLOCATE, CLR, 1));
            let [clr, boehm] = [CLR, BOEHM].map(|collector| number(study.rate(ALLOCATE, collector, 1)));
            (format!("{clr} M objects/s against {boehm}: {ratio}"), ratio.is_clearly_above(2.0))
        },
    },
    Claim {
        statement: "Boehm allocates less in all as threads are added",
        article: "throughput falls",
        test: "throughput is clearly lower on 8 threads than on 1",
        cores_needed: 2,
        measure: |study| falls_under_boehm(study, ALLOCATE),
    },
    Claim {
        statement: "CoreCLR allocates more in all as threads are added",
        article: "throughput rises",
        test: "throughput is clearly higher on 2 or on 4 threads than on 1",
        cores_needed: 2,
        measure: |study| {
            let [two, four] = [2, 4].map(|threads| study.scaling(ALLOCATE, CLR, threads));
            (
                format!("{two} on 2 threads, {four} on 4"),
                two.is_clearly_above(1.0) || four.is_clearly_above(1.0),
            )
        },
    },
    Claim {
        statement: "CoreCLR's gain has a ceiling",
        article: "it peaks at about 2× on 4 threads",
        test: "4 threads give 1.5× to 3×, and 8 do not clearly give more",
        cores_needed: 8,
        measure: |study| {
            let [four, eight] = [4, 8].map(|threads| study.scaling(ALLOCATE, CLR, threads));
            let holds = (1.5..=3.0).contains(&four.estimate) && !eight.is_clearly_above(four.estimate);
            (format!("{four} on 4 threads, {eight} on 8"), holds)
        },
    },
    Claim {
        statement: "One allocation in 32 steps of computing is enough to stop Boehm scaling",
        article: "8 threads are slower than 1",
        test: "throughput is clearly lower on 8 threads than on 1",
        cores_needed: 2,
        measure: |study| falls_under_boehm(study, RARELY),
    },
    Claim {
        statement: "Boehm loses throughput even with the collector off",
        article: "it falls to 0.3×",
        test: "throughput is clearly lower on 8 threads than on 1",
        cores_needed: 2,
        measure: |study| falls_under_boehm(study, COLLECTOR_OFF),
    },
    Claim {
        statement: "Without allocation, both scale with the cores",
        article: "7.5× on 8 threads for both",
        test: "both reach 6× on 8 threads",
        cores_needed: 8,
        measure: |study| {
            let [boehm, clr] = [BOEHM, CLR].map(|collector| study.scaling(CONTROL, collector, 8));
            (format!("boehm {boehm}, clr {clr}"), boehm.estimate.min(clr.estimate) >= 6.0)
        },
    },
    Claim {
        statement: "On a small heap Boehm collects far more often, and each pause is shorter",
        article: "about 800 collections of 65–67 µs, against 15 of 166 µs",
        test: "boehm collects at least 10 times as often, with a shorter mean pause",
        cores_needed: 1,
        measure: |study| {
            let [(boehm, boehm_pause), (clr, clr_pause)] = [BOEHM, CLR].map(|collector| {
                let run = study.get(ONE_THREAD, collector, 1).typical();
                (run.collections, share(run.world_stopped_ms, run.collections as f64))
            });
            let ours =
                format!("{boehm} collections of {}, against {clr} of {}", time(boehm_pause), time(clr_pause));
            (ours, boehm >= 10 * clr && boehm_pause < clr_pause)
        },
    },
    Claim {
        statement: "On 8 threads, Boehm pauses much longer for the same allocation",
        article: "12.5–13.4 ms per million objects, against 1.8 ms",
        test: "boehm's is over twice clr's",
        cores_needed: 8,
        measure: |study| {
            let millions = (8 * study.amount(ALLOCATE)) as f64 / 1e6;
            let [boehm, clr] = [BOEHM, CLR].map(|collector| {
                median(&study.get(ALLOCATE, collector, 8).sample(|run| run.world_stopped_ms)) / millions
            });
            (format!("{} per million objects, against {}", time(boehm), time(clr)), boehm > 2.0 * clr)
        },
    },
    Claim {
        statement: "With more threads, CoreCLR spends more of the run collecting",
        article: "12% on 1 thread, 48% on 8",
        test: "the share at least doubles",
        cores_needed: 8,
        measure: |study| {
            let paused = |run: &Run| share(run.world_stopped_ms, run.run_ms);
            let [one, eight] =
                [1, 8].map(|threads| median(&study.get(ALLOCATE, CLR, threads).sample(paused)));
            (format!("{} on 1 thread, {} on 8", percent(one), percent(eight)), eight > 2.0 * one)
        },
    },
    Claim {
        statement: "Boehm stops threads in native code; CoreCLR lets them run",
        article: "read from the source",
        test: "a native probe is stopped by over half of boehm's pauses, and by under half of clr's",
        cores_needed: 2,
        measure: |study| {
            let felt =
                |workload| [BOEHM, CLR].map(|collector| pauses_felt(study.get(workload, collector, 1)));
            let ([boehm, clr], managed) = (felt(NATIVE_PROBE), felt(MANAGED_PROBE).map(percent));
            let native = format!("{} of boehm's and {} of clr's", percent(boehm), percent(clr));
            (format!("{native}; a managed probe, {}", managed.join(" and ")), boehm > 0.5 && clr < 0.5)
        },
    },
    Claim {
        statement: "In a game scene with one allocating thread, little is lost",
        article: "one bottle shatters in 0.87× the time on CoreCLR",
        test: "in shatter.mini, which is not the article's scene, clr takes 0.7× to 1.05× the time",
        cores_needed: 1,
        measure: |study| (shatter(study, 1).to_string(), (0.7..=1.05).contains(&shatter(study, 1).estimate)),
    },
    Claim {
        statement: "With four allocating threads, the gap in that scene widens",
        article: "four bottles shatter in 0.64× the time on CoreCLR",
        test: "the ratio is clearly below that for one bottle",
        cores_needed: 4,
        measure: |study| {
            (shatter(study, 4).to_string(), shatter(study, 4).is_clearly_below(shatter(study, 1).estimate))
        },
    },
    Claim {
        statement: "Under Boehm, pooling or Burst cures the allocations that hide in Parallel.For",
        article: "advice, with no figure",
        test: "both versions are clearly faster than the one that allocates",
        cores_needed: 2,
        measure: |study| {
            let hidden = study.get(HIDDEN, BOEHM, None);
            let [pooled, burst] =
                [POOLED, BURST].map(|fixed| hidden.time_against(study.get(fixed, BOEHM, None)));
            (
                format!("pooled {pooled} as fast, Burst {burst}"),
                pooled.is_clearly_above(1.0) && burst.is_clearly_above(1.0),
            )
        },
    },
];

fn falls_under_boehm(study: &Study, workload: Workload) -> (String, bool) {
    let scaling = study.scaling(workload, BOEHM, 8);
    (format!("{scaling} on 8 threads"), scaling.is_clearly_below(1.0))
}

fn shatter(study: &Study, bottles: usize) -> Ratio {
    study.get(SHATTER, CLR, bottles).time_against(study.get(SHATTER, BOEHM, bottles))
}

/// The share of pauses, over all runs, that the probe stood still for.
fn pauses_felt(measurement: &Measurement) -> f64 {
    let runs = measurement.runs.iter().filter_map(|run| run.stats.as_ref());
    let felt: Vec<_> =
        runs.flat_map(|stats| stats.pauses().map(|pause| probe_stood_still(stats, pause))).collect();
    share(felt.iter().filter(|&&felt| felt).count() as f64, felt.len() as f64)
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Reproduced,
    NotReproduced,
    TooFewCores,
}

impl Verdict {
    fn of(passes: bool, cores: usize, cores_needed: usize) -> Verdict {
        match passes {
            _ if cores < cores_needed => Verdict::TooFewCores,
            true => Verdict::Reproduced,
            false => Verdict::NotReproduced,
        }
    }
}

#[derive(Serialize)]
pub struct Judgement {
    pub claim: &'static str,
    pub article: &'static str,
    pub ours: String,
    pub test: &'static str,
    pub cores_needed: usize,
    pub verdict: Verdict,
}

impl Study {
    pub(super) fn judge(&self) -> Vec<Judgement> {
        let judge = |&Claim { statement, article, test, cores_needed, measure }| {
            let (ours, passes) = measure(self);
            let verdict = Verdict::of(passes, self.machine.cores, cores_needed);
            Judgement { claim: statement, article, ours, test, cores_needed, verdict }
        };
        CLAIMS.iter().map(judge).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A study in which each trial takes `run_ms`, give or take 2%.
    fn study(cores: usize, run_ms: impl Fn(Trial) -> f64) -> Study {
        let measurement = |trial| {
            let run = |noise| Run {
                run_ms: run_ms(trial) * noise,
                collections: 1,
                world_stopped_ms: 1.0,
                stats: None,
            };
            (trial, Measurement { runs: [0.98, 0.99, 1.0, 1.01, 1.02].map(run).into() })
        };
        let mut machine = Machine::this();
        machine.cores = cores;
        let results = trials().into_iter().map(measurement).collect();
        Study { machine, is_quick: true, runs: 5, results, timelines: Vec::new() }
    }

    fn verdict(study: &Study, opening: &str) -> Verdict {
        study.judge().into_iter().find(|judgement| judgement.claim.starts_with(opening)).unwrap().verdict
    }

    #[test]
    fn verdicts_follow_the_measurements() {
        let queueing = study(8, |trial| 20.0 * trial.threads.unwrap_or(1).pow(2) as f64);
        assert_eq!(verdict(&queueing, "Boehm allocates less"), Verdict::Reproduced);
        assert_eq!(verdict(&queueing, "Without allocation"), Verdict::NotReproduced);

        let parallel = study(8, |_| 20.0);
        assert_eq!(verdict(&parallel, "Boehm allocates less"), Verdict::NotReproduced);
        assert_eq!(verdict(&parallel, "Without allocation"), Verdict::Reproduced);
    }

    #[test]
    fn a_control_that_does_not_scale_is_a_warning_in_the_json_too() {
        let warnings = |study: Study| study.json()["warnings"].to_string();
        assert!(
            warnings(study(8, |trial| 20.0 * trial.threads.unwrap_or(1) as f64))
                .contains("not to be trusted")
        );
        assert_eq!(warnings(study(8, |_| 20.0)), "[]");
    }

    #[test]
    fn a_ceiling_made_by_two_cores_is_not_the_articles_ceiling() {
        let two_at_a_time = |trial: Trial| 10.0 * trial.threads.unwrap_or(1).max(2) as f64;
        assert_eq!(verdict(&study(8, two_at_a_time), "CoreCLR's gain"), Verdict::Reproduced);
        assert_eq!(verdict(&study(2, two_at_a_time), "CoreCLR's gain"), Verdict::TooFewCores);
    }
}
