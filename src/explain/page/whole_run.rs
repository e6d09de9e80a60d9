//! What the page says of a whole run, of which a film shows only a few collections.

use std::collections::BTreeMap;

use crate::events::stats::{CollectionStats, Stats};
use crate::events::units::{count, counted, size, time};

/// In a chart of more collections, a bar stands for several in a row.
const MOST_BARS: usize = 60;

pub struct WholeRun {
    pub totals: String,
    pub charts: Vec<Chart>,
    /// The sentences of the diagnosis.
    pub findings: Vec<String>,
}

pub struct Chart {
    pub title: String,
    /// In hundredths of the tallest bar that any run has in this chart.
    pub heights: Vec<u32>,
}

/// What a chart shows of a collection, and how to say it.
struct Measure {
    name: &'static str,
    of: fn(&CollectionStats) -> f64,
    format: fn(f64) -> String,
}

const MEASURES: [Measure; 2] = [
    Measure {
        name: "In use after each collection",
        of: |collection| collection.bytes_after as f64,
        format: |bytes| size(bytes as usize),
    },
    Measure { name: "Longest pause of each", of: CollectionStats::longest_pause_ms, format: time },
];

impl WholeRun {
    /// The charts of `all` runs share their scales.
    pub fn of(run: &Stats, all: &[&Stats]) -> WholeRun {
        let charts =
            MEASURES.iter().filter(|_| !run.collections.is_empty()).map(|measure| measure.chart(run, all));
        let findings = run.diagnosis.iter().map(|finding| finding.sentence.clone()).collect();
        WholeRun { totals: totals(run), charts: charts.collect(), findings }
    }
}

fn totals(run: &Stats) -> String {
    let mut ran = format!("It allocated {} in {}.", size(run.bytes_allocated), time(run.run_ms));
    let lock_wait: f64 = run.threads.iter().map(|thread| thread.split.lock_wait_ms).sum();
    if lock_wait > 0.0 {
        ran += &format!(" Its threads waited {} in all for the collector's locks.", time(lock_wait));
    }
    if run.collections.is_empty() {
        return format!("{ran} It never collected.");
    }
    let mut kinds = BTreeMap::<&str, usize>::new();
    run.collections.iter().for_each(|collection| *kinds.entry(&collection.kind).or_default() += 1);
    let kinds = Vec::from_iter(kinds.iter().map(|(kind, &number)| format!("{} {kind}", count(number))));
    let collections = counted(run.collections.len(), "collection");
    format!("{ran} It was stopped for {} by {collections}: {}.", time(run.world_stopped_ms), kinds.join(", "))
}

impl Measure {
    fn chart(&self, run: &Stats, all: &[&Stats]) -> Chart {
        let most_of = |collections: &[CollectionStats]| collections.iter().map(self.of).fold(0.0, f64::max);
        let tallest = all.iter().map(|run| most_of(&run.collections)).fold(f64::MIN_POSITIVE, f64::max);
        let bars = run.collections.chunks(run.collections.len().div_ceil(MOST_BARS));
        Chart {
            title: format!("{}: up to {}", self.name, (self.format)(most_of(&run.collections))),
            heights: bars.map(|bar| (100.0 * most_of(bar) / tallest).ceil() as u32).collect(),
        }
    }
}
