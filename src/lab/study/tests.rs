//! Verdicts on made-up measurements.

use super::results::Outcome;
use super::trials::*;
use super::verdict::Verdict;
use super::*;
use crate::lab::measurement::{Measurement, Run};

/// A study in which every thread has the same work, and each trial takes `run_ms`, give or take `noise`.
fn study(cores: usize, noise: f64, run_ms: impl Fn(Trial) -> f64) -> Study {
    let outcome = |trial| {
        let runs = [-1.0, -0.5, 0.0, 0.5, 1.0].map(|step| Run::taking(run_ms(trial) * (1.0 + step * noise)));
        Outcome { trial, amount: 1000, measurement: Measurement { runs: runs.into() } }
    };
    let mut machine = Machine::this();
    machine.cores = cores;
    let results = Results { machine, outcomes: trials().into_iter().map(outcome).collect() };
    Study { results, is_quick: true, runs: 5, timelines: Vec::new() }
}

fn judgement(study: &Study, opening: &str) -> claims::Judgement {
    claims::judge(&study.results).into_iter().find(|judgement| judgement.claim.starts_with(opening)).unwrap()
}

fn verdict(study: &Study, opening: &str) -> Verdict {
    judgement(study, opening).verdict
}

/// The control scales perfectly, and in the other workloads a run's time grows as this power of the threads.
fn growing(power: f64) -> impl Fn(Trial) -> f64 {
    move |trial| {
        20.0 * (trial.thread_count() as f64).powf(if trial.workload == CONTROL { 0.0 } else { power })
    }
}

#[test]
fn verdicts_follow_the_measurements() {
    assert_eq!(verdict(&study(8, 0.02, growing(2.0)), "Boehm allocates less"), Verdict::Reproduced);
    assert_eq!(verdict(&study(8, 0.02, growing(0.0)), "Boehm allocates less"), Verdict::NotReproduced);
    assert_eq!(verdict(&study(8, 0.02, growing(0.0)), "Without allocation"), Verdict::Reproduced);
}

#[test]
fn noise_or_a_close_result_is_inconclusive() {
    assert_eq!(verdict(&study(8, 0.02, growing(1.2)), "Boehm allocates less"), Verdict::Reproduced);
    assert_eq!(verdict(&study(8, 0.4, growing(1.2)), "Boehm allocates less"), Verdict::Inconclusive);
    assert_eq!(verdict(&study(8, 0.001, growing(1.01)), "Boehm allocates less"), Verdict::Inconclusive);
}

#[test]
fn a_speed_up_that_the_cores_cannot_give_is_no_result() {
    let study = study(2, 0.02, growing(-1.0));
    assert_eq!(verdict(&study, "CoreCLR allocates more"), Verdict::Inconclusive);
    assert_eq!(judgement(&study, "CoreCLR allocates more").ours, "no result on 2 threads, no result on 4");
    assert!(study.warnings().concat().contains("more than the cores can give"));
}

#[test]
fn a_control_that_does_not_scale_settles_nothing_about_threads() {
    let busy = study(8, 0.02, |trial| 20.0 * trial.thread_count().pow(2) as f64);
    assert_eq!(verdict(&busy, "Boehm allocates less"), Verdict::Inconclusive);
    assert!(busy.json()["warnings"].to_string().contains("Something else is using the cores"));
    assert_eq!(study(8, 0.02, |_| 20.0).json()["warnings"].to_string(), "[]");
}

#[test]
fn a_ceiling_made_by_two_cores_is_not_the_articles_ceiling() {
    let two_at_a_time = |trial: Trial| 10.0 * trial.thread_count().max(2) as f64;
    assert_eq!(verdict(&study(8, 0.02, two_at_a_time), "CoreCLR's gain"), Verdict::Reproduced);
    assert_eq!(verdict(&study(2, 0.02, two_at_a_time), "CoreCLR's gain"), Verdict::TooFewCores);
}

#[test]
fn a_claim_says_which_of_its_parts_fails() {
    let mut study = study(2, 0.02, growing(1.0));
    for outcome in study.results.outcomes.iter_mut().filter(|outcome| outcome.trial.collector == BOEHM) {
        for run in &mut outcome.measurement.runs {
            run.collections = 100;
            run.world_stopped_ms = 300.0;
        }
    }
    assert_eq!(
        judgement(&study, "On a small heap").fails_because,
        ["pauses are shorter under clr than under boehm, and the article has the reverse"]
    );
}
