//! What the trials came to. Each did its own amount of work, so they are compared by their rates.

use super::trials::{THREADS, Trial, Workload};
use crate::lab::machine::Machine;
use crate::lab::measurement::Measurement;
use crate::lab::scaling::Scaling;
use crate::lab::statistics::{Ratio, median};

pub struct Results {
    pub machine: Machine,
    pub outcomes: Vec<Outcome>,
}

pub struct Outcome {
    pub trial: Trial,
    /// For each thread.
    pub amount: usize,
    pub measurement: Measurement,
}

impl Outcome {
    /// Of the workload's units, over all threads.
    pub fn millions(&self) -> f64 {
        (self.amount * self.trial.thread_count()) as f64 / 1e6
    }

    fn rates(&self) -> Vec<f64> {
        self.measurement.sample(|run| self.millions() / (run.run_ms / 1e3))
    }

    /// In millions a second.
    pub fn rate(&self) -> f64 {
        median(&self.rates())
    }

    /// How many times as fast this is as `other`.
    pub fn speed_against(&self, other: &Outcome) -> Ratio {
        Ratio::of(&self.rates(), &other.rates())
    }
}

impl Results {
    pub fn get(
        &self,
        workload: Workload,
        collector: &'static str,
        threads: impl Into<Option<usize>>,
    ) -> &Outcome {
        let wanted = Trial { workload, collector, threads: threads.into() };
        self.outcomes
            .iter()
            .find(|outcome| outcome.trial == wanted)
            .expect("only planned trials are asked for")
    }

    /// Throughput with this many threads, against one.
    pub fn scaling(&self, workload: Workload, collector: &'static str, threads: usize) -> Scaling {
        let ratio = self.get(workload, collector, threads).speed_against(self.get(workload, collector, 1));
        Scaling::new(ratio, 1, threads, self.machine.cores)
    }

    /// The most threads that run at once here, but enough to meet at a lock.
    pub fn parallel_threads(&self) -> usize {
        THREADS.into_iter().filter(|&threads| threads <= self.machine.cores).fold(2, usize::max)
    }
}
