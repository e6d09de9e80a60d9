//! What the runs of one job came to.

use std::f64::consts::GOLDEN_RATIO;

use serde::Deserialize;
use serde_json::{Value, json};

use super::statistics::{Ratio, median, spread};
use crate::events::frames::FrameStats;
use crate::events::stats::{CollectionStats, Stats};

/// Below this, starting threads and touching fresh memory outweigh the collector.
pub const SHORTEST_RELIABLE_MS: f64 = 5.0;

/// What one process reported about itself.
#[derive(Deserialize)]
pub struct Run {
    /// From the program's first statement to its end, so without start-up and compiling.
    pub run_ms: f64,
    pub collections: usize,
    pub world_stopped_ms: f64,
    pub bytes_allocated: usize,
    /// Only Mini has these two.
    #[serde(skip)]
    pub pauses: PauseTotals,
    #[serde(skip)]
    pub stats: Option<Stats>,
}

/// These cover the whole run, even once it has been [thinned](Run::thinned).
#[derive(Default)]
pub struct PauseTotals {
    pub count: usize,
    pub time_to_stop_ms: f64,
}

impl Run {
    pub fn of(mut stats: Stats) -> Run {
        // No report uses the phases, and over many runs they are most of the memory.
        stats.collections.iter_mut().for_each(|collection| collection.phases = Vec::new());
        let pauses = PauseTotals {
            count: stats.pauses().count(),
            time_to_stop_ms: stats.pauses().map(|pause| pause.time_to_stop_ms).sum(),
        };
        Run {
            run_ms: stats.run_ms,
            collections: stats.collections.len(),
            world_stopped_ms: stats.world_stopped_ms,
            bytes_allocated: stats.bytes_allocated,
            pauses,
            stats: Some(stats),
        }
    }

    pub fn frames(&self) -> Option<&FrameStats> {
        self.stats.as_ref()?.frames.as_ref()
    }

    /// Keeps enough collections to draw, evenly spread, and the one with the longest pause.
    pub fn thinned(mut self) -> Run {
        const MOST_COLLECTIONS: usize = 2000;
        if let Some(stats) = &mut self.stats {
            let longest = stats.longest_pause_ms();
            let has_longest =
                |it: &CollectionStats| it.pauses.iter().any(|pause| pause.duration_ms == longest);
            let worst = stats.collections.iter().position(has_longest);
            // Even steps could fall in time with the collector's own cycle, such as every 20th being full.
            // Multiples of the golden ratio are as evenly spread, and never repeat.
            let kept_share = MOST_COLLECTIONS as f64 / stats.collections.len() as f64;
            let is_kept =
                |index: usize| (index as f64 * GOLDEN_RATIO).fract() < kept_share || Some(index) == worst;
            let all = std::mem::take(&mut stats.collections).into_iter().enumerate();
            stats
                .collections
                .extend(all.filter(|(index, _)| is_kept(*index)).map(|(_, collection)| collection));
        }
        self
    }

    #[cfg(test)]
    pub fn taking(run_ms: f64) -> Run {
        let pauses = PauseTotals::default();
        Run { run_ms, collections: 1, world_stopped_ms: 1.0, bytes_allocated: 0, pauses, stats: None }
    }
}

/// All the runs of one job.
pub struct Measurement {
    pub runs: Vec<Run>,
}

impl Measurement {
    pub fn sample(&self, figure: impl Fn(&Run) -> f64) -> Vec<f64> {
        self.runs.iter().map(figure).collect()
    }

    pub fn times(&self) -> Vec<f64> {
        self.sample(|run| run.run_ms)
    }

    pub fn median_ms(&self) -> f64 {
        median(&self.times())
    }

    /// How many times as long this takes as `other`.
    pub fn time_against(&self, other: &Measurement) -> Ratio {
        Ratio::of(&self.times(), &other.times())
    }

    /// The run of median time. Details come from this one run, so that they agree with each other.
    pub fn typical(&self) -> &Run {
        let mut runs: Vec<_> = self.runs.iter().collect();
        runs.sort_by(|a, b| a.run_ms.total_cmp(&b.run_ms));
        runs[(runs.len() - 1) / 2]
    }

    pub fn json(&self) -> Value {
        let run = self.typical();
        let stats = run.stats.as_ref();
        json!({
            "times_ms": self.times(),
            "median_ms": self.median_ms(),
            "collections": run.collections,
            "world_stopped_ms": run.world_stopped_ms,
            "settings": stats.map(|stats| &stats.settings),
            "compile_ms": stats.map(|stats| stats.compile_ms),
            "longest_pause_ms": stats.map(Stats::longest_pause_ms),
            "bytes_allocated": run.bytes_allocated,
            "peak_heap_bytes": stats.map(|stats| stats.peak_heap_bytes),
            "thread_time": stats.map(Stats::time_split),
        })
    }
}

/// A warning, if the same work took very different times. Contention alone unsettles a few jobs; a busy
/// machine unsettles many.
pub fn unsteadiness<'a>(measurements: impl Iterator<Item = &'a Measurement>) -> Option<String> {
    const STEADY_SPREAD: f64 = 1.4;
    let long = measurements.filter(|measurement| measurement.median_ms() >= SHORTEST_RELIABLE_MS);
    let spreads: Vec<_> = long.map(|measurement| spread(&measurement.times())).collect();
    (!spreads.is_empty() && median(&spreads) > STEADY_SPREAD).then(|| {
        "Times varied widely from run to run. If other programs are busy, close them: a thread that waits \
         for a core makes every pause longer, which shifts the blame."
            .to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measurement(times: [f64; 5]) -> Measurement {
        Measurement { runs: times.map(Run::taking).into() }
    }

    #[test]
    fn only_long_runs_that_disagree_get_a_warning() {
        let warns = |times| unsteadiness([measurement(times)].iter()).is_some();
        assert!(warns([50.0, 60.0, 90.0, 120.0, 200.0]));
        assert!(!warns([50.0, 51.0, 52.0, 53.0, 200.0]));
        assert!(!warns([0.5, 0.6, 0.9, 1.2, 2.0]));
    }
}
