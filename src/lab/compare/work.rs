//! Whether more threads do more work, or share the same. Throughput cannot be computed without knowing.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// Each thread does the same work, so twice the threads do twice as much
    PerThread,
    /// The threads share a fixed amount of work
    Total,
}

/// What a run did, by the two measures that do not depend on what the work is.
#[derive(Clone, Copy)]
pub struct Effort {
    pub threads: usize,
    pub bytes_allocated: usize,
    /// Of all threads together, on the side that needed least.
    pub processor_ms: f64,
}

impl Work {
    /// `None` if neither measure tells, or if they disagree.
    pub fn infer(fewer: Effort, more: Effort) -> Option<Work> {
        // Less than this may be the cost of starting the threads.
        const TELLING_BYTES: usize = 1 << 20;
        const TELLING_MS: f64 = 10.0;
        // 0 if a measure stays as it is, and 1 if it grows in step with the threads.
        let growth = |from: f64, to: f64| (to / from).log(more.threads as f64 / fewer.threads as f64);
        let bytes = growth(fewer.bytes_allocated as f64, more.bytes_allocated as f64);
        let by_bytes = (more.bytes_allocated >= TELLING_BYTES).then(|| Work::growing(bytes, 0.2));
        let time = growth(fewer.processor_ms, more.processor_ms);
        let by_time = (more.processor_ms >= TELLING_MS).then(|| Work::growing(time, 0.35)).flatten();
        match by_bytes {
            None => by_time,
            // The bytes may all be for setting up, with each thread then computing as much as the first.
            Some(Some(Work::Total)) if by_time == Some(Work::PerThread) => None,
            Some(work) => work,
        }
    }

    fn growing(growth: f64, tolerance: f64) -> Option<Work> {
        match growth {
            _ if growth.abs() <= tolerance => Some(Work::Total),
            _ if (growth - 1.0).abs() <= tolerance => Some(Work::PerThread),
            _ => None,
        }
    }

    /// How many times as much work `more` threads do as `fewer`.
    pub fn factor(self, fewer: usize, more: usize) -> f64 {
        match self {
            Work::PerThread => more as f64 / fewer as f64,
            Work::Total => 1.0,
        }
    }

    pub fn sentence(self) -> &'static str {
        match self {
            Work::PerThread => "Each thread does the same work.",
            Work::Total => "The threads share a fixed amount of work.",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From 1 thread to 4.
    fn infer(megabytes: [usize; 2], milliseconds: [f64; 2]) -> Option<Work> {
        let effort = |index: usize, threads| Effort {
            threads,
            bytes_allocated: 500 + (megabytes[index] << 20),
            processor_ms: milliseconds[index],
        };
        Work::infer(effort(0, 1), effort(1, 4))
    }

    #[test]
    fn allocation_tells_first_and_then_processor_time() {
        assert_eq!(infer([100, 400], [30.0, 900.0]), Some(Work::PerThread));
        assert_eq!(infer([100, 101], [300.0, 380.0]), Some(Work::Total));
        assert_eq!(infer([0, 0], [80.0, 330.0]), Some(Work::PerThread));
        assert_eq!(infer([0, 0], [80.0, 85.0]), Some(Work::Total));
    }

    #[test]
    fn weak_or_conflicting_evidence_tells_nothing() {
        assert_eq!(infer([0, 0], [0.1, 0.4]), None);
        assert_eq!(infer([100, 200], [80.0, 160.0]), None);
        assert_eq!(infer([100, 100], [80.0, 320.0]), None);
    }
}
