//! What the study runs, and how much of it.
//!
//! A short run measures the scheduler, and machines differ. So a trial is not given an amount of work but a
//! length of time, and pilot runs find the amount that fills it.

use crate::events::units::counted;
use crate::lab::bench::{Job, Runtime};
use crate::lab::examples::Example;
use crate::lab::{Bench, Error};

pub const BOEHM: &str = "boehm";
pub const CLR: &str = "clr";
pub const THREADS: [usize; 4] = [1, 2, 4, 8];

/// A bundled program whose last argument is the amount of work for each thread.
#[derive(Clone, Copy, PartialEq)]
pub struct Workload {
    pub title: &'static str,
    pub example: &'static str,
    /// What the amounts count.
    pub unit: &'static str,
    /// The amount of the first pilot run, over all its threads.
    pilot: usize,
    /// The most, over all threads. If it is the pilot's amount, the workload is never resized.
    most: usize,
    probe: Option<&'static str>,
}

const fn workload(title: &'static str, example: &'static str, unit: &'static str, pilot: usize) -> Workload {
    Workload { title, example, unit, pilot, most: i32::MAX as usize, probe: None }
}

pub const ALLOCATE: Workload = workload("allocate only", "allocate", "objects", 2_000_000);
pub const RARELY: Workload = workload("allocate rarely", "allocate_rarely", "steps", 32_000_000);
/// Nothing is freed, so this many objects take up to 800 MB.
pub const COLLECTOR_OFF: Workload =
    Workload { most: 16_000_000, ..workload("collector off", "allocate_no_gc", "objects", 1_600_000) };
pub const CONTROL: Workload = workload("no allocation", "compute", "steps", 48_000_000);
pub const SCALING: [Workload; 4] = [ALLOCATE, RARELY, COLLECTOR_OFF, CONTROL];

/// The article's own amount. It is for counting pauses, which needs the same work on both sides.
pub const ONE_THREAD: Workload =
    Workload { title: "collections", pilot: 4_000_000, most: 4_000_000, ..ALLOCATE };
pub const MANAGED_PROBE: Workload = Workload { title: "managed probe", probe: Some("managed"), ..ONE_THREAD };
pub const NATIVE_PROBE: Workload = Workload { title: "native probe", probe: Some("native"), ..ONE_THREAD };
pub const SHATTER: Workload = workload("shatter", "shatter", "rounds", 24);
pub const HIDDEN: Workload = workload("hidden allocations", "parallel_hidden", "frames", 40);
pub const POOLED: Workload = workload("pooled", "parallel_pooled", "frames", 400);
pub const BURST: Workload = workload("Burst", "parallel_burst", "frames", 400);

/// One thing to measure.
#[derive(Clone, Copy, PartialEq)]
pub struct Trial {
    pub workload: Workload,
    pub collector: &'static str,
    /// `None` if the program leaves that to the thread pool.
    pub threads: Option<usize>,
}

pub fn trials() -> Vec<Trial> {
    let scaling = SCALING.into_iter().flat_map(|workload| THREADS.map(|threads| (workload, threads)));
    let both =
        scaling.chain([(ONE_THREAD, 1), (MANAGED_PROBE, 1), (NATIVE_PROBE, 1), (SHATTER, 1), (SHATTER, 4)]);
    let both = both.flat_map(|(workload, threads)| {
        [BOEHM, CLR].map(|collector| Trial { workload, collector, threads: Some(threads) })
    });
    both.chain([HIDDEN, POOLED, BURST].map(|workload| Trial { workload, collector: BOEHM, threads: None }))
        .collect()
}

/// For each trial, the amount for each thread that makes a run last about `target_ms`.
pub fn size(bench: &Bench, trials: &[Trial], target_ms: f64) -> Result<Vec<usize>, Error> {
    // In the first pilot both collectors do the same work, so they must print the same.
    let jobs = trials.iter().map(|trial| trial.job(bench, trial.pilot())).collect::<Result<Vec<_>, _>>()?;
    bench.expect(jobs.len());
    let (pilots, disagreement) = bench.measure(&jobs, 1)?;
    if let Some(disagreement) = disagreement {
        return Err(Error::Disagreement(disagreement));
    }
    let size = |(trial, pilot_ms): (&Trial, f64)| {
        trial.size(pilot_ms, target_ms, |amount| {
            bench.expect(1);
            Ok(bench.run(&trial.job(bench, amount)?, &[])?.0.run_ms)
        })
    };
    trials.iter().zip(pilots.iter().map(|pilot| pilot.median_ms())).map(size).collect()
}

impl Trial {
    pub fn thread_count(self) -> usize {
        self.threads.unwrap_or(1)
    }

    fn pilot(self) -> usize {
        self.workload.pilot / self.thread_count()
    }

    /// `time` runs the trial with some amount.
    fn size(
        self,
        pilot_ms: f64,
        target_ms: f64,
        time: impl Fn(usize) -> Result<f64, Error>,
    ) -> Result<usize, Error> {
        // A run that is much shorter than the target is mostly start-up, and predicts badly.
        const FURTHEST_GUESS: f64 = 4.0;
        if self.workload.pilot == self.workload.most {
            return Ok(self.pilot());
        }
        let most = self.workload.most / self.thread_count();
        let mut amount = self.pilot();
        let mut run_ms = pilot_ms;
        loop {
            let factor = target_ms / run_ms;
            amount = ((amount as f64 * factor).ceil() as usize).clamp(1, most);
            if factor <= FURTHEST_GUESS || amount == most {
                return Ok(amount);
            }
            run_ms = time(amount)?;
        }
    }

    pub fn job(self, bench: &Bench, amount: usize) -> Result<Job, Error> {
        let Trial { workload, collector, threads } = self;
        let example = Example::named(workload.example).expect("the study's programs are bundled");
        let probe = workload.probe.map(|mode| format!("--probe={mode}"));
        let with_threads = threads.map(|threads| format!(" with {}", counted(threads, "thread")));
        let arguments: Vec<_> = threads.into_iter().chain([amount]).map(|n| n.to_string()).collect();
        Ok(Job {
            label: format!("{} on {collector}{}", workload.title, with_threads.unwrap_or_default()),
            task: format!("{} {arguments:?}", workload.example),
            runtime: Runtime::Mini([format!("--gc={collector}")].into_iter().chain(probe).collect()),
            file: bench.stage(&example.program())?,
            arguments,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On a machine where a run takes 2 ms to start, and then does `per_ms` units a millisecond.
    fn sized(workload: Workload, per_ms: f64) -> usize {
        let trial = Trial { workload, collector: CLR, threads: Some(2) };
        let time = |amount: usize| Ok(2.0 + amount as f64 / per_ms);
        trial.size(time(trial.pilot()).unwrap(), 100.0, time).unwrap()
    }

    #[test]
    fn a_run_lasts_about_as_long_on_any_machine() {
        for per_ms in [1e3, 3e4, 1e6, 5e6] {
            let run_ms = 2.0 + sized(ALLOCATE, per_ms) as f64 / per_ms;
            assert!((80.0..120.0).contains(&run_ms), "{run_ms} ms at {per_ms}");
        }
    }

    #[test]
    fn memory_and_the_articles_own_amount_come_before_time() {
        assert_eq!(sized(COLLECTOR_OFF, 1e9), 8_000_000);
        assert_eq!(sized(ONE_THREAD, 1e3), 2_000_000);
    }
}
