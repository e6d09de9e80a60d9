//! A comparison for people to read.

use super::{Comparison, Heat};
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::units::{count, counted, percent, share, size, time};
use crate::lab::figures::{self, Named};
use crate::lab::report::{Block, Report, Section};

impl Comparison {
    pub fn report(&self) -> Report {
        let heat = &self.heats[self.featured];
        let runs: Vec<Named> = (self.sides.iter().zip(&heat.measurements))
            .filter_map(|(side, measurement)| {
                Some((side.label.clone(), measurement.typical().stats.as_ref()?))
            })
            .collect();
        let at =
            heat.threads.map(|threads| format!(", with {}", counted(threads, "thread"))).unwrap_or_default();
        let split =
            [figures::time_split_chart(&runs), figures::time_split_table(&runs), figures::time_split_note()];
        let lanes = self.timelines.iter();
        let lanes = lanes
            .flat_map(|(side, stats, trace)| figures::lane_charts(&self.sides[*side].label, stats, trace));

        let names: Vec<_> = self.plan.programs.iter().map(|program| program.name.as_str()).collect();
        Report {
            title: format!("Comparison: {}", names.join(" and ")),
            facts: self.facts(&runs),
            findings: self.findings(),
            warnings: self.warnings(),
            sections: vec![
                Section::new("Time", self.throughput_chart().into_iter().chain(self.time_table())),
                Section::new(format!("Where the time goes{at}"), split),
                Section::new(format!("One mechanism at a time{at}"), self.what_if_table(heat)),
                Section::new(format!("Pauses{at}"), figures::pause_chart(&runs)),
                Section::new(format!("Heap{at}"), figures::heap_chart(&runs, self.plan.ballast.unwrap_or(0))),
                Section::new(format!("Timeline{at}"), lanes),
            ],
        }
    }

    fn facts(&self, runs: &[Named]) -> Vec<(&'static str, String)> {
        let method = format!(
            "median of {} each, in fresh processes taking turns after a warm-up; times leave out compiling",
            counted(self.plan.runs, "run")
        );
        let mut facts = vec![("Machine", self.machine.to_string()), ("Method", method)];
        if !self.plan.arguments.is_empty() {
            facts.push(("Arguments", self.plan.arguments.join(" ")));
        }
        facts.extend(self.plan.ballast.map(|bytes| ("Ballast", size(bytes))));
        facts.extend(self.plan.max_heap.map(|bytes| ("Heap limit", size(bytes))));
        facts.extend(
            runs.iter().take(self.plan.collectors.len()).map(|(_, stats)| ("Settings", stats.spec())),
        );
        let compiling = runs.iter().map(|(name, stats)| format!("{} for {name}", time(stats.compile_ms)));
        facts.push(("Compiling", compiling.collect::<Vec<_>>().join(", ")));
        facts
    }

    fn throughput_chart(&self) -> Option<Block> {
        let first = &self.heats[0];
        let work_per_ms =
            |heat: &Heat, side: usize| Some(heat.threads? as f64 / heat.measurements[side].median_ms());
        let unit = work_per_ms(first, 0).filter(|_| self.heats.len() > 1)?;
        let lines = self.sides.iter().enumerate().map(|(index, side)| {
            (
                side.label.clone(),
                self.heats.iter().filter_map(|heat| Some(work_per_ms(heat, index)? / unit)).collect(),
            )
        });
        let caption = format!(
            "Work done per second, where {} with {} is 1. Higher is better.",
            self.sides[0].label,
            counted(first.threads?, "thread")
        );
        Some(figures::throughput_chart(
            &caption,
            "throughput",
            (&self.plan.threads, self.machine.cores),
            lines.collect(),
        ))
    }

    fn time_table(&self) -> [Block; 2] {
        let columns = [
            Figure("threads"),
            Text(""),
            Figure("time"),
            Text("ratio"),
            Figure("throughput"),
            Figure("GCs"),
            Figure("paused"),
            Figure("longest"),
            Figure("lock wait"),
            Figure("heap"),
        ];
        let rows = self
            .heats
            .iter()
            .flat_map(|heat| (0..self.sides.len()).map(move |side| self.time_row(heat, side)));
        let mut note = "Ratio is the time against the fastest, with its 95% confidence interval. ".to_owned();
        if self.heats.len() > 1 {
            note += "Each thread does the same work; throughput is against the first count. ";
        }
        note +=
            "Paused is the time with the world stopped, lock wait a share of thread time, and heap the peak.";
        if self.plan.with_dotnet {
            note += " dotnet compiles while it runs, so its time includes that.";
        }
        [Block::Table(Table::new(columns, rows)), Block::Note(note)]
    }

    fn time_row(&self, heat: &Heat, side: usize) -> [String; 10] {
        let (measurement, fastest) = (&heat.measurements[side], heat.fastest());
        let run = measurement.typical();
        let [longest_pause, lock_wait, heap] = run.stats.as_ref().map_or_else(Default::default, |stats| {
            let split = stats.time_split();
            let lock_wait = percent(share(split.lock_wait_ms, split.total()));
            [time(stats.longest_pause_ms()), lock_wait, size(stats.peak_heap_bytes)]
        });
        let throughput = self.throughput(heat, side).filter(|_| self.heats.len() > 1);
        [
            heat.threads.filter(|_| side == 0).map(count).unwrap_or_default(),
            self.sides[side].label.clone(),
            time(measurement.median_ms()),
            if side == fastest { "1".to_owned() } else { heat.ratio(side, fastest).to_string() },
            throughput.map(|ratio| format!("{:.2}×", ratio.estimate)).unwrap_or_default(),
            count(run.collections),
            time(run.world_stopped_ms),
            longest_pause,
            lock_wait,
            heap,
        ]
    }

    fn what_if_table(&self, heat: &Heat) -> Option<Block> {
        let columns = [Text(""), Text("change"), Figure("time"), Text("speed"), Text("verdict")];
        let rows = self.what_ifs.iter().map(|what_if| {
            let [time, speed, verdict] = match &what_if.measurement {
                None => ["", "", "failed"].map(String::from),
                Some(changed) => {
                    let speed = heat.measurements[what_if.side].time_against(changed);
                    let verdict = match (speed.is_clearly_above(1.0), speed.is_clearly_below(1.0)) {
                        (true, _) => "faster",
                        (_, true) => "slower",
                        _ => "no clear difference",
                    };
                    [time(changed.median_ms()), speed.to_string(), verdict.to_owned()]
                }
            };
            [what_if.label.clone(), what_if.change.to_owned(), time, speed, verdict]
        });
        (!self.what_ifs.is_empty()).then(|| Block::Table(Table::new(columns, rows)))
    }
}
