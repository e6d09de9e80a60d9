//! What a handful of timings can and cannot show.
//!
//! Timings are not normally distributed: a busy machine makes a few runs much slower and none faster. So
//! everything here works on ranks, which one wild run cannot drag away.

use serde::Serialize;

use crate::events::units::number;

/// With fewer runs a side, even a clean sweep happens by chance more than once in twenty.
pub const FEWEST_RUNS: usize = 4;

/// The middle value, or the mean of the middle two. `values` must not be empty.
pub fn median(values: &[f64]) -> f64 {
    let sorted = sorted(values.iter().copied());
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

/// How many times the upper quartile is the lower. One wild run in five does not change it.
pub fn spread(values: &[f64]) -> f64 {
    let sorted = sorted(values.iter().copied());
    let quarter = sorted.len() / 4;
    sorted[sorted.len() - 1 - quarter] / sorted[quarter]
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

/// How many times larger one sample is than another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ratio {
    /// The ratio of the medians.
    pub estimate: f64,
    /// A 95% confidence interval. With under [`FEWEST_RUNS`] a side there is none.
    pub interval: Option<(f64, f64)>,
}

impl Ratio {
    /// Compares two samples of positive values.
    ///
    /// The interval inverts the Mann-Whitney test: of the ratios of every pair of runs, it keeps those
    /// that the test would not reject as the true one.
    pub fn of(numerators: &[f64], denominators: &[f64]) -> Ratio {
        let estimate = median(numerators) / median(denominators);
        let pairs =
            sorted(numerators.iter().flat_map(|above| denominators.iter().map(move |below| above / below)));
        let interval = critical_u(numerators.len(), denominators.len())
            .map(|rejected| (pairs[rejected].min(estimate), pairs[pairs.len() - 1 - rejected].max(estimate)));
        Ratio { estimate, interval }
    }

    /// The median of one sample, with its interval.
    pub fn of_sample(values: &[f64]) -> Ratio {
        Ratio::of(values, &vec![1.0; values.len()])
    }

    /// One ratio against another. The interval runs between the two worst cases, so it is a wide one.
    pub fn against(self, other: Ratio) -> Ratio {
        let interval = self.interval.zip(other.interval).map(|(mine, its)| (mine.0 / its.1, mine.1 / its.0));
        Ratio { estimate: self.estimate / other.estimate, interval }
    }

    pub fn times(self, factor: f64) -> Ratio {
        let interval = self.interval.map(|(low, high)| (low * factor, high * factor));
        Ratio { estimate: self.estimate * factor, interval }
    }

    /// Whether the whole interval lies above `limit`.
    pub fn is_clearly_above(self, limit: f64) -> bool {
        self.interval.is_some_and(|(low, _)| low > limit)
    }

    /// Whether the whole interval lies below `limit`.
    pub fn is_clearly_below(self, limit: f64) -> bool {
        self.interval.is_some_and(|(_, high)| high < limit)
    }
}

impl std::fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}×", number(self.estimate))?;
        match self.interval {
            Some((low, high)) => write!(formatter, " ({}–{})", number(low), number(high)),
            None => Ok(()),
        }
    }
}

/// The largest Mann-Whitney U that is significant at 5%, two-sided, if any is.
/// This is the normal approximation with a continuity correction, which errs on the careful side.
fn critical_u(first_size: usize, second_size: usize) -> Option<usize> {
    let (n, m) = (first_size as f64, second_size as f64);
    let deviation = (n * m * (n + m + 1.0) / 12.0).sqrt();
    let critical = n * m / 2.0 - 1.959_964 * deviation - 0.5;
    (critical >= 0.0).then_some(critical as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn medians_of_odd_and_even_samples() {
        assert_eq!(median(&[7.0]), 7.0);
        assert_eq!(median(&[9.0, 1.0, 4.0]), 4.0);
        assert_eq!(median(&[9.0, 1.0, 4.0, 2.0]), 3.0);
    }

    #[test]
    fn the_spread_ignores_the_outer_quarters() {
        assert_eq!(spread(&[7.0]), 1.0);
        assert_eq!(spread(&[12.0, 900.0, 10.0, 1.0, 15.0]), 1.5);
    }

    #[test]
    fn critical_values_match_the_exact_ones() {
        let critical = [1, FEWEST_RUNS - 1, FEWEST_RUNS, 5, 6, 7, 10, 20].map(|size| critical_u(size, size));
        assert_eq!(critical, [None, None, Some(0), Some(2), Some(5), Some(8), Some(23), Some(127)]);
    }

    #[test]
    fn the_interval_drops_the_extreme_pairs() {
        // Of the 25 ratios, the three smallest are 20/16, 24/16, 20/10 and the largest 64/4, 64/5, 40/4.
        let ratio = Ratio::of(&[20.0, 24.0, 32.0, 40.0, 64.0], &[4.0, 5.0, 8.0, 10.0, 16.0]);
        assert_eq!(ratio, Ratio { estimate: 4.0, interval: Some((2.0, 10.0)) });
        assert_eq!(ratio.to_string(), "4.00× (2.00–10.0)");
    }

    #[test]
    fn one_wild_run_does_not_hide_a_difference() {
        let slow = [200.0, 201.0, 199.0, 202.0, 198.0, 203.0, 197.0];
        let fast = [100.0, 101.0, 99.0, 102.0, 98.0, 103.0, 900.0];
        assert!(Ratio::of(&slow, &fast).is_clearly_above(1.9));
        assert!(Ratio::of(&fast, &slow).is_clearly_below(0.53));
    }

    #[test]
    fn three_runs_prove_nothing() {
        let ratio = Ratio::of(&[900.0, 901.0, 902.0], &[1.0, 2.0, 3.0]);
        assert!(ratio.interval.is_none() && !ratio.is_clearly_above(1.0));
    }

    /// Two samples of one distribution can interleave in C(14, 7) ways, each as likely as the next.
    #[test]
    fn equal_sides_are_told_apart_in_under_one_comparison_of_twenty() {
        let orders: Vec<u16> = (0..1 << 14).filter(|order: &u16| order.count_ones() == 7).collect();
        let false_alarms = orders.iter().filter(|&&order| {
            let side = |bit| {
                (0..14).filter(|rank| order >> rank & 1 == bit).map(|rank| f64::from(rank + 1)).collect()
            };
            let (first, second): (Vec<_>, Vec<_>) = (side(0), side(1));
            let ratio = Ratio::of(&first, &second);
            ratio.is_clearly_above(1.0) || ratio.is_clearly_below(1.0)
        });
        assert_eq!((false_alarms.count(), orders.len()), (130, 3432));
    }
}
