//! Runs' statistics, shaped into the tables and charts that several reports share.

use std::ops::Range;

use super::measurement::Run;
use super::report::chart::{self, Axis, Bar, Lane, Line};
use super::report::{Block, ListingLine};
use crate::events::stats::{Stats, ThreadStats};
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::trace::Trace;
use crate::events::units::{counted, percent, share, time};
use crate::events::{Activity, Location};
use crate::vm::{Source, SourceText};

/// A run, and what to call it.
pub struct Named<'a> {
    pub name: String,
    pub stats: &'a Stats,
    /// How many there were. `stats` may list fewer.
    pauses: usize,
}

impl Named<'_> {
    /// A run on .NET has no statistics to show.
    pub fn new(name: String, run: &Run) -> Option<Named<'_>> {
        Some(Named { name, stats: run.stats.as_ref()?, pauses: run.pauses.count })
    }
}

/// A chart is about this many pixels wide, so more points would add only to the size of the page.
const RESOLUTION: usize = 700;
const MEGABYTE: f64 = (1 << 20) as f64;

pub fn time_split_table(runs: &[Named]) -> Block {
    let columns = [
        Text(""),
        Figure("thread time"),
        Figure("running"),
        Figure("lock wait"),
        Figure("collector work"),
        Figure("stopped"),
    ];
    let rows = runs.iter().map(|Named { name, stats, .. }| {
        let split = stats.time_split();
        let [running, lock_wait, collector_work, stopped] =
            split.parts().map(|part| percent(share(part, split.total())));
        [name.clone(), time(split.total()), running, lock_wait, collector_work, stopped]
    });
    Block::Table(Table::new(columns, rows))
}

pub fn time_split_note() -> Block {
    Block::Note(
        "Thread time adds up the program's threads in the median run, without what they spent asleep, joining \
         or printing. Running includes every allocation that did not have to wait."
            .to_owned(),
    )
}

pub fn time_split_chart(runs: &[Named]) -> Block {
    let bar =
        |Named { name, stats, .. }: &Named| Bar { name: name.clone(), parts: stats.time_split().parts() };
    let svg = chart::bars(&runs.iter().map(bar).collect::<Vec<_>>());
    Block::Chart { svg, caption: "The time of all threads together. Shorter is better.".to_owned() }
}

/// Each line has one throughput for each of `threads`, or none where the measurement gave no result.
pub fn throughput_chart(
    caption: &str,
    unit: &str,
    (threads, cores): (&[usize], usize),
    lines: Vec<(String, Vec<Option<f64>>)>,
) -> Block {
    let line = |(name, values): (String, Vec<Option<f64>>)| Line {
        name,
        points: (0..).zip(values).filter_map(|(x, y)| Some((f64::from(x), y?))).collect(),
    };
    let title = format!("threads, on {}", counted(cores, "core"));
    let axis = Axis::Labelled(title, threads.iter().map(usize::to_string).collect());
    let svg = chart::lines(axis, unit, &lines.into_iter().map(line).collect::<Vec<_>>());
    Block::Chart { svg, caption: caption.to_owned() }
}

/// Pauses differ by factors of a thousand, so the axis has a step for each factor of ten.
pub fn pause_chart(runs: &[Named]) -> Option<Block> {
    let exponents = |stats: &Stats| {
        let mut exponents: Vec<_> =
            stats.pauses().map(|pause| pause.duration_ms.max(0.001).log10()).collect();
        exponents.sort_by(f64::total_cmp);
        exponents
    };
    let legend = |Named { name, stats, pauses }: &Named| {
        format!("{name}: {}, {} in all", counted(*pauses, "pause"), time(stats.world_stopped_ms))
    };
    let samples: Vec<_> = runs.iter().map(|run| (legend(run), exponents(run.stats))).collect();
    let all = || samples.iter().flat_map(|(_, exponents)| exponents.iter().copied());
    let (least, most) = (all().reduce(f64::min)?.floor(), all().reduce(f64::max)?.floor() + 1.0);

    let line = |(name, exponents): &(String, Vec<f64>)| {
        let height = |rank: usize| 100.0 * rank as f64 / exponents.len() as f64;
        let steps = exponents.iter().enumerate();
        let points = steps.flat_map(|(rank, x)| [(x - least, height(rank)), (x - least, height(rank + 1))]);
        Line { name: name.clone(), points: thin(points.collect()) }
    };
    let labels = (least as i32..=most as i32).map(|exponent| time(10f64.powi(exponent))).collect();
    let lines: Vec<_> = samples.iter().map(line).collect();
    Some(Block::Chart {
        svg: chart::lines(
            Axis::Labelled("length of pause".to_owned(), labels),
            "% of pauses no longer than this",
            &lines,
        ),
        caption: "How long the pauses are: further left is shorter.".to_owned(),
    })
}

/// Each heap starts with `ballast` bytes.
pub fn heap_chart(runs: &[Named], ballast: usize) -> Option<Block> {
    let line = |Named { name, stats, .. }: &Named| {
        let sizes = stats.collections.iter().map(|after| (after.end_ms, after.heap_bytes as f64 / MEGABYTE));
        let mut points: Vec<_> = sizes.collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        // A heap that was never collected has only grown, so it ends at its peak.
        let last = points.last().map_or(stats.peak_heap_bytes as f64 / MEGABYTE, |point| point.1);
        let points = [vec![(0.0, ballast as f64 / MEGABYTE)], points, vec![(stats.run_ms, last)]].concat();
        Line { name: name.clone(), points: thin(points) }
    };
    runs.iter().any(|run| !run.stats.collections.is_empty()).then(|| Block::Chart {
        svg: chart::lines(
            Axis::Linear("time, ms"),
            "heap size, MB",
            &runs.iter().map(line).collect::<Vec<_>>(),
        ),
        caption: "The memory that the heap holds after each collection, free space included.".to_owned(),
    })
}

/// Keeps evenly spread points, and always the last.
fn thin(points: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    let step = points.len().div_ceil(RESOLUTION);
    let kept = |&(index, _): &(usize, _)| index % step == 0 || index + 1 == points.len();
    points.iter().copied().enumerate().filter(kept).map(|(_, point)| point).collect()
}

/// Each file of the program that has a cost. `cost_of` gives a line's, in words and as a heat from 0 to 1.
pub fn listings(program: &Source, cost_of: impl Fn(&Location) -> Option<(String, f64)>) -> Vec<Block> {
    let listing = |file: &SourceText| {
        let listed = |(text, number): (&str, u32)| {
            let (cost, heat) = cost_of(&Location::new(&file.name, number)).unwrap_or_default();
            ListingLine { text: text.to_owned(), cost, heat }
        };
        let lines: Vec<_> = file.lines().zip(1..).map(listed).collect();
        let has_cost = lines.iter().any(|line| !line.cost.is_empty());
        has_cost.then(|| Block::Listing { file: file.name.clone(), lines })
    };
    program.files.iter().filter_map(listing).collect()
}

/// The section of timelines, if there are any.
pub fn timelines<'a>(runs: impl Iterator<Item = (&'a str, &'a Stats, &'a Trace)>) -> Vec<Block> {
    const ANOTHER_RUN: &str = "Each timeline is one more run, apart from those that were timed. Recording \
        it slows the threads, so its times differ from those above.";
    let mut blocks: Vec<_> = runs.flat_map(|(name, stats, trace)| lane_charts(name, stats, trace)).collect();
    if !blocks.is_empty() {
        blocks.insert(0, Block::Note(ANOTHER_RUN.to_owned()));
    }
    blocks
}

/// A lane for each thread: first all that was recorded, then a stretch short enough to show single waits and stops.
fn lane_charts(name: &str, stats: &Stats, trace: &Trace) -> Vec<Block> {
    const MOST_LANES: usize = 16;
    const CLOSE_UP_MS: f64 = 3.0;
    let threads = &stats.threads[..stats.threads.len().min(MOST_LANES)];
    let draw = |window: Range<f64>, caption| {
        let lanes: Vec<_> = threads.iter().map(|thread| lane(thread, trace, &window)).collect();
        Block::Chart { svg: chart::lanes(window, &lanes), caption }
    };

    let recorded_until = |thread: &ThreadStats| {
        let end = trace.intervals(thread.id, Activity::Running).next()?.1;
        (end < thread.end_ms - 0.001).then_some(end)
    };
    let cut = threads.iter().filter_map(recorded_until).reduce(f64::min);
    let extent = cut.map_or("the whole run".to_owned(), |cut| {
        format!(
            "the first {} of {}, after which there were too many events to record",
            time(cut),
            time(stats.run_ms)
        )
    });
    let mut caption = format!("{name}, {extent}. A lane is blank where its thread sleeps, joins or prints.");
    if threads.len() < stats.threads.len() {
        caption += &format!(" These are the first {MOST_LANES} of {} threads.", stats.threads.len());
    }
    let end = cut.unwrap_or(stats.run_ms);
    let mut charts = vec![draw(0.0..end, caption)];

    if end > 3.0 * CLOSE_UP_MS {
        let middle = end / 2.0..end - CLOSE_UP_MS;
        let mut pauses = stats.pauses().map(|pause| pause.start_ms);
        let centre = pauses.find(|start| middle.contains(start)).unwrap_or(middle.start);
        let start = (centre - CLOSE_UP_MS / 2.0).max(0.0).floor();
        charts.push(draw(start..start + CLOSE_UP_MS, format!("{name}, {CLOSE_UP_MS} ms of the same run.")));
    }
    charts
}

fn lane(thread: &ThreadStats, trace: &Trace, window: &Range<f64>) -> Lane {
    let [alive, native, lock_wait, collector_work, stopped] =
        [Activity::Running, Activity::Native, Activity::LockWait, Activity::CollectorWork, Activity::Stopped]
            .map(|activity| coverage(trace.intervals(thread.id, activity), window, RESOLUTION));
    let slice = |i: usize| {
        let running = alive[i] - native[i] - lock_wait[i] - collector_work[i] - stopped[i];
        [running.max(0.0), lock_wait[i], collector_work[i], stopped[i]]
    };
    Lane { name: thread.name.clone(), slices: (0..RESOLUTION).map(slice).collect() }
}

/// Cuts `window` into equal slices, and gives the share of each that the intervals cover.
fn coverage(intervals: impl Iterator<Item = (f64, f64)>, window: &Range<f64>, slices: usize) -> Vec<f64> {
    let position =
        |at: f64| ((at - window.start) / (window.end - window.start)).clamp(0.0, 1.0) * slices as f64;
    let mut covered = vec![0.0; slices];
    for (start, end) in intervals.map(|(start, end)| (position(start), position(end))) {
        for (index, share) in covered.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize) {
            *share += end.min(index as f64 + 1.0) - start.max(index as f64);
        }
    }
    covered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_clipped_to_the_window_and_shared_among_slices() {
        let intervals = [(0.0, 9.0), (11.0, 14.5), (15.0, 15.5), (20.0, 30.0)];
        assert_eq!(coverage(intervals.into_iter(), &(8.0..16.0), 4), [0.5, 0.5, 1.0, 0.5]);
    }

    #[test]
    fn thinning_keeps_both_ends() {
        let points = thin((0..10_000).map(|x| (f64::from(x), 0.0)).collect());
        assert!(points.len() <= RESOLUTION + 1);
        assert_eq!((points[0].0, points[points.len() - 1].0), (0.0, 9999.0));
    }
}
