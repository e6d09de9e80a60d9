//! Naming the largest cause of a gap, from how the two sides' threads spent their time.

use serde::Serialize;

use crate::events::stats::TimeSplit;
use crate::events::units::percent;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Running,
    LockWait,
    CollectorWork,
    Stopped,
}

/// The activity on which the slower side lost the most.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Blame {
    pub cause: Cause,
    /// Its part of all the thread time that was lost.
    pub share: f64,
}

impl Blame {
    /// `gap_ms` is how much longer the slower side took. If its threads lost far less than that, they
    /// must have slept through the rest, and no activity is to blame.
    pub fn of(slower: TimeSplit, faster: TimeSplit, gap_ms: f64) -> Option<Blame> {
        const CAUSES: [Cause; 4] = [Cause::Running, Cause::LockWait, Cause::CollectorWork, Cause::Stopped];
        let losses: [f64; 4] =
            std::array::from_fn(|part| (slower.parts()[part] - faster.parts()[part]).max(0.0));
        let total: f64 = losses.iter().sum();
        let (cause, loss) = CAUSES.into_iter().zip(losses).max_by(|a, b| a.1.total_cmp(&b.1))?;
        (total > gap_ms / 2.0).then_some(Blame { cause, share: loss / total })
    }

    pub fn sentence(self) -> String {
        let cause = match self.cause {
            Cause::Running => "slower running, which includes the cost of each allocation and barrier",
            Cause::LockWait => "waiting for the allocation lock",
            Cause::CollectorWork => "collector work",
            Cause::Stopped => "threads standing still while another collects",
        };
        format!("The largest cause is {cause}: {} of the extra thread time.", percent(self.share))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split([running_ms, lock_wait_ms, collector_work_ms, stopped_ms]: [f64; 4]) -> TimeSplit {
        TimeSplit { running_ms, lock_wait_ms, collector_work_ms, stopped_ms }
    }

    #[test]
    fn the_cause_is_the_largest_difference_not_the_largest_part() {
        let blame = Blame::of(split([1100.0, 300.0, 10.0, 0.0]), split([1000.0, 0.0, 50.0, 0.0]), 180.0);
        assert_eq!(blame, Some(Blame { cause: Cause::LockWait, share: 0.75 }));
    }

    #[test]
    fn a_gap_that_was_slept_through_has_no_cause() {
        assert_eq!(Blame::of(split([1.2, 0.0, 0.0, 0.0]), split([1.0, 0.0, 0.0, 0.0]), 100.0), None);
    }
}
