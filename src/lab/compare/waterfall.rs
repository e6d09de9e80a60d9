//! Explaining a gap by experiment: mechanisms are switched one after another, and each gets the part of the
//! gap that goes with it.
//!
//! No setting takes away the last waits for the lock, or collecting itself. So the threads' clocks divide
//! the gap that is left, and what they do not account for is unexplained.

use serde::Serialize;

use super::mechanism::{Mechanism, Pair};
use super::plan::{ComparisonPlan, Side};
use crate::events::stats::TimeSplit;
use crate::events::units::{percent, share};
use crate::gc::CollectorSpec;
use crate::lab::bench::Job;
use crate::lab::measurement::{Measurement, Run};
use crate::lab::statistics::median;
use crate::lab::{Bench, Error};

pub struct Waterfall {
    pub sides: Pair<usize>,
    /// Before any switch. They are measured again, taking turns with the steps.
    pub times_ms: Pair<f64>,
    /// The last one leaves no gap.
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
pub struct Step {
    pub cause: Mechanism,
    /// What was switched. `None` if the threads' clocks gave this part, or nothing did.
    pub setting: Option<String>,
    /// How much of the gap went, on average over the orders. It is negative if the mechanism was helping the slower side.
    pub saved_ms: f64,
    /// Whether a switch changed the times by more than chance would, in some order.
    pub is_clear: Option<bool>,
}

/// All the steps of one mechanism.
#[derive(Debug, PartialEq, Serialize)]
pub struct Share {
    pub cause: Mechanism,
    pub share: f64,
    pub ms: f64,
}

/// The two sides after some switches, as indices of jobs.
struct Stage {
    /// The latest switch. The first stage has none.
    switch: Option<(Mechanism, String)>,
    jobs: Pair<usize>,
}

/// The runs that explain one gap.
pub struct Experiment<'a> {
    pub bench: &'a Bench,
    pub plan: &'a ComparisonPlan,
    pub sides: Pair<&'a Side>,
    pub threads: Option<usize>,
}

impl Experiment<'_> {
    /// `runs` are typical of the two sides. There is no waterfall if the gap does not show a second time.
    /// A switch under which the program fails is left out, and its message is added to `failures`.
    pub fn run(
        &self,
        indices: Pair<usize>,
        runs: Pair<&Run>,
        failures: &mut Vec<String>,
    ) -> Result<Option<Waterfall>, Error> {
        let [Some(slower), Some(faster)] = self.sides.map(|side| side.collector.clone()) else {
            return Ok(None);
        };
        let collectors = [slower, faster];
        let mut jobs = Vec::new();
        let first = self.stages(&Mechanism::ORDERS[0], &collectors, runs, &mut jobs, failures)?;
        let mut orders = vec![first];
        // After a failure, two orders might not switch the same things.
        if failures.is_empty() {
            let second = self.stages(&Mechanism::ORDERS[1], &collectors, runs, &mut jobs, failures)?;
            orders.extend(Some(second).filter(|_| failures.is_empty()));
        }

        let jobs: Vec<_> = jobs.into_iter().map(|(_, job)| job).collect();
        self.bench.expect(jobs.len() * self.plan.runs);
        let (measurements, disagreement) = self.bench.measure(&jobs, self.plan.runs)?;
        if let Some(disagreement) = disagreement {
            failures.push(format!("The gap is not explained, because {disagreement}."));
            return Ok(None);
        }
        Ok(Waterfall::of(indices, &orders, &measurements))
    }

    /// Switches the mechanisms in one order, and adds the jobs that this takes.
    fn stages(
        &self,
        order: &[Mechanism],
        collectors: &Pair<CollectorSpec>,
        runs: Pair<&Run>,
        jobs: &mut Vec<(String, Job)>,
        failures: &mut Vec<String>,
    ) -> Result<Vec<Stage>, Error> {
        let mut collectors = collectors.clone();
        let mut stages = vec![Stage { switch: None, jobs: self.enlist(&collectors, jobs) }];
        for &mechanism in order {
            let Some((setting, switched)) = mechanism.switch(&collectors, runs) else { continue };
            let known = jobs.len();
            let stage = Stage { switch: Some((mechanism, setting)), jobs: self.enlist(&switched, jobs) };
            if let Some(failure) = self.warm_up(&jobs[known..])? {
                failures.push(failure);
                jobs.truncate(known);
            } else {
                stages.push(stage);
                collectors = switched;
            }
        }
        Ok(stages)
    }

    /// Finds or adds a job for each side. Sides that have become the same share one, and so have no gap.
    fn enlist(&self, collectors: &Pair<CollectorSpec>, jobs: &mut Vec<(String, Job)>) -> Pair<usize> {
        [0, 1].map(|index| {
            let (side, collector) = (self.sides[index], &collectors[index]);
            let identity = format!("{} {} {:?}", side.program, collector.name(), collector.settings());
            jobs.iter().position(|(known, _)| *known == identity).unwrap_or_else(|| {
                jobs.push((identity, self.plan.job(&self.plan.under(side, collector), self.threads)));
                jobs.len() - 1
            })
        })
    }

    /// Returns the first failure.
    fn warm_up(&self, jobs: &[(String, Job)]) -> Result<Option<String>, Error> {
        for (_, job) in jobs {
            self.bench.expect(1);
            if let Err(failure) = self.bench.attempt(job)? {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }
}

impl Waterfall {
    /// Each order has the same switches, and so the same first and last stage.
    fn of(sides: Pair<usize>, orders: &[Vec<Stage>], measurements: &[Measurement]) -> Option<Waterfall> {
        let measured = |stage: &Stage| stage.jobs.map(|job| &measurements[job]);
        let times = |stage: &Stage| measured(stage).map(Measurement::median_ms);
        let first = orders[0].first()?;
        let last = orders[0].last()?;
        let [slower, faster] = measured(first);
        if !slower.time_against(faster).is_clearly_above(1.0) {
            return None;
        }

        let mut steps = Vec::new();
        for switch in orders[0].iter().filter_map(|stage| stage.switch.as_ref()) {
            let mut step =
                Step { cause: switch.0, setting: Some(switch.1.clone()), saved_ms: 0.0, is_clear: None };
            let neighbours = orders.iter().flat_map(|stages| stages.iter().zip(&stages[1..]));
            for (before, after) in neighbours.filter(|(_, after)| after.switch.as_ref() == Some(switch)) {
                let changes = [0, 1].map(|side| measured(before)[side].time_against(measured(after)[side]));
                let is_clear = changes.iter().any(|it| it.is_clearly_above(1.0) || it.is_clearly_below(1.0));
                step.is_clear = step.is_clear.max(Some(is_clear));
                step.saved_ms += (gap(times(before)) - gap(times(after))) / orders.len() as f64;
            }
            steps.push(step);
        }

        let clocked = |part: fn(TimeSplit) -> f64| gap(measured(last).map(|side| part_of_run(side, part)));
        let waiting = clocked(|split| split.lock_wait_ms);
        let collecting = clocked(|split| split.collector_work_ms + split.stopped_ms);
        let rest = [
            (Mechanism::Lock, waiting),
            (Mechanism::Collecting, collecting),
            (Mechanism::Unexplained, gap(times(last)) - waiting - collecting),
        ];
        let rest = rest.into_iter().filter(|&(cause, ms)| ms != 0.0 || cause == Mechanism::Unexplained);
        steps.extend(rest.map(|(cause, saved_ms)| Step { cause, setting: None, saved_ms, is_clear: None }));
        Some(Waterfall { sides, times_ms: times(first), steps })
    }

    pub fn gap_ms(&self) -> f64 {
        gap(self.times_ms)
    }

    /// Largest first. They add up to 1.
    pub fn shares(&self) -> Vec<Share> {
        let mut shares: Vec<Share> = Vec::new();
        for step in &self.steps {
            if shares.iter().all(|known| known.cause != step.cause) {
                let ms = self.steps.iter().filter(|it| it.cause == step.cause).map(|it| it.saved_ms).sum();
                shares.push(Share { cause: step.cause, share: ms / self.gap_ms(), ms });
            }
        }
        shares.sort_by(|a, b| b.share.total_cmp(&a.share));
        shares
    }

    pub fn sentence(&self) -> String {
        const WORTH_NAMING: f64 = 0.05;
        let clause = |&Share { cause, share, .. }: &Share| match cause {
            Mechanism::Unexplained if share <= 0.0 => Some("nothing is left unexplained".to_owned()),
            Mechanism::Unexplained => Some(format!("{} is unexplained", percent(share))),
            _ if share >= WORTH_NAMING => Some(format!("{} is {}", percent(share), cause.phrase())),
            _ if share <= -WORTH_NAMING => {
                Some(format!("{} is won back by {}", percent(-share), cause.phrase()))
            }
            _ => None,
        };
        let mut shares = self.shares();
        shares.sort_by_key(|share| share.cause == Mechanism::Unexplained);
        format!("Of that gap, {}.", shares.iter().filter_map(clause).collect::<Vec<_>>().join("; "))
    }
}

fn gap([slower, faster]: Pair<f64>) -> f64 {
    slower - faster
}

/// How much of a run's length went to one activity. Time that several threads spend at once counts once.
fn part_of_run(measurement: &Measurement, part: fn(TimeSplit) -> f64) -> f64 {
    median(&measurement.sample(|run| {
        let split = run.stats.as_ref().map(|stats| stats.time_split()).unwrap_or_default();
        let threads_at_work = share(split.total(), run.run_ms).max(1.0);
        part(split) / threads_at_work
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each order lists its switches, with the jobs after each. The sides start as jobs 0 and 1.
    fn waterfall(times: &[f64], orders: &[&[(Mechanism, Pair<usize>)]]) -> Option<Waterfall> {
        let measure = |ms: &f64| Measurement {
            runs: [-2.0, -1.0, 0.0, 1.0, 2.0].map(|noise| Run::taking(ms + noise)).into(),
        };
        let stages = |switches: &&[(Mechanism, Pair<usize>)]| {
            let mut stages = vec![Stage { switch: None, jobs: [0, 1] }];
            stages.extend(
                switches.iter().map(|&(cause, jobs)| Stage { switch: Some((cause, String::new())), jobs }),
            );
            stages
        };
        let orders: Vec<_> = orders.iter().map(stages).collect();
        Waterfall::of([0, 1], &orders, &times.iter().map(measure).collect::<Vec<_>>())
    }

    #[test]
    fn mechanisms_that_hide_each_other_share_what_they_cost_together() {
        use Mechanism::*;
        let lock_first = [(Lock, [2, 1]), (Frequency, [4, 1])];
        let lock_last = [(Frequency, [3, 1]), (Lock, [4, 1])];
        let waterfall = waterfall(&[500.0, 100.0, 400.0, 500.0, 100.0], &[&lock_first, &lock_last]).unwrap();
        let shares: Vec<_> = waterfall.shares().iter().map(|it| (it.cause, it.share)).collect();
        assert_eq!(shares, [(Lock, 0.625), (Frequency, 0.375), (Unexplained, 0.0)]);
    }

    #[test]
    fn each_switch_gets_what_it_takes_from_the_gap_on_either_side() {
        use Mechanism::*;
        let switches = [(Counter, [2, 1]), (Lock, [3, 1]), (Barrier, [4, 1]), (AllocationCall, [4, 5])];
        let waterfall = waterfall(&[500.0, 100.0, 500.0, 220.0, 260.0, 200.0], &[&switches]).unwrap();
        let shares: Vec<_> = waterfall.shares().iter().map(|it| (it.cause, it.share)).collect();
        assert_eq!(
            shares,
            [(Lock, 0.7), (AllocationCall, 0.25), (Unexplained, 0.15), (Counter, 0.0), (Barrier, -0.1)]
        );
        assert_eq!([0, 1].map(|step| waterfall.steps[step].is_clear), [Some(false), Some(true)]);
        assert_eq!(
            waterfall.sentence(),
            "Of that gap, 70% is the allocation lock; 25% is a call for every allocation; \
             10% is won back by the barrier and incremental mode; 15% is unexplained."
        );
    }

    #[test]
    fn a_gap_that_does_not_show_again_is_not_explained() {
        assert!(waterfall(&[101.0, 100.0], &[&[]]).is_none());
    }
}
