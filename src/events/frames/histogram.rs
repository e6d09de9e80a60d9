//! Percentiles of any number of times, in little memory.

use std::collections::BTreeMap;
use std::time::Duration;

/// Times share a bucket if, as floating-point numbers, they agree in all but this many bits. That leaves seven
/// bits of the fraction, so a bucket is under 1% wide.
const DROPPED_BITS: u32 = 52 - 7;

#[derive(Default)]
pub struct Histogram {
    counts: BTreeMap<u64, usize>,
    total: usize,
    longest: Duration,
}

impl Histogram {
    pub fn add(&mut self, time: Duration) {
        *self.counts.entry(time.as_secs_f64().to_bits() >> DROPPED_BITS).or_default() += 1;
        self.total += 1;
        self.longest = self.longest.max(time);
    }

    /// The time that `share` of all are within. It errs upwards. `None` if there are no times.
    pub fn percentile(&self, share: f64) -> Option<Duration> {
        let rank = (share * self.total as f64).ceil() as usize;
        let mut seen = 0;
        let (bucket, _) = self.counts.iter().find(|&(_, count)| {
            seen += count;
            seen >= rank
        })?;
        let bucket_end = f64::from_bits((bucket + 1) << DROPPED_BITS);
        Some(Duration::from_secs_f64(bucket_end).min(self.longest))
    }
}
