//! From a measured ratio to a verdict that another study would not contradict.
//!
//! A check passes if the ratio's whole interval is on the right side of its limit, and fails if the whole
//! interval is on the wrong side. In between, the runs cannot tell.

use serde::Serialize;

use crate::lab::scaling::Scaling;
use crate::lab::statistics::Ratio;

/// An interval covers the differences between the runs of one study. From one study to the next, a machine
/// drifts too, so the interval must clear a limit by this factor.
const MARGIN: f64 = 1.1;

/// From worst to best, so that the least of several is what they come to together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    Fails,
    Unsure,
    Passes,
}

impl Check {
    pub fn above(ratio: Ratio, limit: f64) -> Check {
        match ratio {
            _ if ratio.is_clearly_above(limit * MARGIN) => Check::Passes,
            _ if ratio.is_clearly_below(limit / MARGIN) => Check::Fails,
            _ => Check::Unsure,
        }
    }

    pub fn below(ratio: Ratio, limit: f64) -> Check {
        match Check::above(ratio, limit) {
            Check::Passes => Check::Fails,
            Check::Unsure => Check::Unsure,
            Check::Fails => Check::Passes,
        }
    }

    /// A speed-up that the cores cannot give proves nothing either way.
    pub fn of_scaling(scaling: Scaling, check: fn(Ratio, f64) -> Check, limit: f64) -> Check {
        scaling.result().map_or(Check::Unsure, |_| check(scaling.ratio, limit))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Reproduced,
    NotReproduced,
    Inconclusive,
    TooFewCores,
}

impl From<Check> for Verdict {
    fn from(check: Check) -> Verdict {
        match check {
            Check::Passes => Verdict::Reproduced,
            Check::Unsure => Verdict::Inconclusive,
            Check::Fails => Verdict::NotReproduced,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_interval_that_clears_the_limit_decides() {
        let above_two =
            |low: f64, high| Check::above(Ratio { estimate: low, interval: Some((low, high)) }, 2.0);
        assert_eq!(above_two(2.3, 9.0), Check::Passes);
        assert_eq!(above_two(1.0, 1.8), Check::Fails);
        assert_eq!(above_two(1.5, 2.5), Check::Unsure);
        assert_eq!(above_two(2.05, 2.06), Check::Unsure);
        assert_eq!(above_two(1.94, 1.95), Check::Unsure);
    }
}
