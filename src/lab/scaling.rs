//! How throughput changes as threads are added, held against what the cores can give.

use std::fmt;

use super::statistics::Ratio;

/// How far above the ceiling an ordinary error of measurement can carry a result.
const TOLERANCE: f64 = 1.15;

#[derive(Clone, Copy)]
pub struct Scaling {
    /// As measured: the throughput with more threads, against that with fewer.
    pub ratio: Ratio,
    /// How many times as many cores are at work.
    pub ceiling: f64,
}

impl Scaling {
    pub fn new(ratio: Ratio, fewer_threads: usize, more_threads: usize, cores: usize) -> Scaling {
        Scaling { ratio, ceiling: more_threads.min(cores) as f64 / fewer_threads.min(cores) as f64 }
    }

    /// The figure to show. There is none if it is more than the cores can give.
    pub fn result(self) -> Option<f64> {
        (self.ratio.estimate <= self.ceiling * TOLERANCE).then_some(self.ratio.estimate.min(self.ceiling))
    }
}

impl fmt::Display for Scaling {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.result() {
            None => write!(formatter, "no result"),
            Some(result) if result < self.ratio.estimate => write!(formatter, "about {result:.1}×"),
            Some(result) => write!(formatter, "{result:.2}×"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_shown_that_the_cores_cannot_give() {
        let shown = |estimate, threads, cores| {
            Scaling::new(Ratio { estimate, interval: None }, 1, threads, cores).to_string()
        };
        assert_eq!(shown(1.88, 8, 2), "1.88×");
        assert_eq!(shown(2.04, 8, 2), "about 2.0×");
        assert_eq!(shown(2.8, 8, 2), "no result");
        assert_eq!(shown(2.8, 8, 4), "2.80×");
        assert_eq!(shown(2.8, 2, 4), "no result");
    }
}
