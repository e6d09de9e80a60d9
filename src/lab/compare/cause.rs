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
    /// A contended lock behind slow running, or a second so close that another run might put it first.
    #[serde(skip)]
    rival: Option<(Cause, f64)>,
}

impl Blame {
    /// `gap_ms` is how much longer the slower side took. If its threads lost far less than that, they
    /// must have slept through the rest, and no activity is to blame.
    pub fn of(slower: TimeSplit, faster: TimeSplit, gap_ms: f64) -> Option<Blame> {
        const CLOSE: f64 = 0.75;
        const CONTENDED: f64 = 0.15;
        const CAUSES: [Cause; 4] = [Cause::Running, Cause::LockWait, Cause::CollectorWork, Cause::Stopped];
        let losses: [f64; 4] =
            std::array::from_fn(|part| (slower.parts()[part] - faster.parts()[part]).max(0.0));
        let total: f64 = losses.iter().sum();
        let mut shares: [_; 4] = std::array::from_fn(|part| (CAUSES[part], losses[part] / total));
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        let [(cause, share), second, ..] = shares;
        // A lock that is free, but was last held on another core, is slow to take, and that counts as running.
        let lock = shares.into_iter().find(|&(other, share)| other == Cause::LockWait && share > CONTENDED);
        let rival = lock.filter(|_| cause == Cause::Running).or((second.1 > CLOSE * share).then_some(second));
        (total > gap_ms / 2.0).then_some(Blame { cause, share, rival })
    }

    pub fn sentence(self) -> String {
        let (cause, share) = (self.cause.phrase(), percent(self.share));
        let rival = self.rival.map(|(rival, share)| match (self.cause, rival) {
            (Cause::Running, Cause::LockWait) => format!(
                " The allocation lock is contended: waiting for it is another {}, and it slows running too, \
                 as it passes from core to core.",
                percent(share)
            ),
            _ => format!(" Close behind is {}: {}.", rival.phrase(), percent(share)),
        });
        format!(
            "The largest cause is {cause}: {share} of the extra thread time.{}",
            rival.unwrap_or_default()
        )
    }
}

impl Cause {
    fn phrase(self) -> &'static str {
        match self {
            Cause::Running => "slower running, which includes the cost of each allocation and barrier",
            Cause::LockWait => "waiting for the allocation lock",
            Cause::CollectorWork => "collector work",
            Cause::Stopped => "threads standing still while another collects",
        }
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
        assert_eq!(blame, Some(Blame { cause: Cause::LockWait, share: 0.75, rival: None }));
    }

    #[test]
    fn a_close_second_is_named_too() {
        let blame = Blame::of(split([0.0, 50.0, 40.0, 10.0]), split([0.0; 4]), 100.0).unwrap();
        assert_eq!(
            blame.sentence(),
            "The largest cause is waiting for the allocation lock: 50% of the extra thread time. \
             Close behind is collector work: 40%."
        );
    }

    #[test]
    fn slow_running_names_the_lock_only_if_it_is_contended() {
        let sentence = |parts| Blame::of(split(parts), split([0.0; 4]), 100.0).unwrap().sentence();
        assert!(
            sentence([70.0, 30.0, 0.0, 0.0]).contains("lock is contended: waiting for it is another 30%")
        );
        assert!(!sentence([70.0, 1.0, 29.0, 0.0]).contains("lock"));
    }

    #[test]
    fn a_gap_that_was_slept_through_has_no_cause() {
        assert_eq!(Blame::of(split([1.2, 0.0, 0.0, 0.0]), split([1.0, 0.0, 0.0, 0.0]), 100.0), None);
    }
}
