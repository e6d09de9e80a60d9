//! A comparison for people to read.

use super::mechanism::Mechanism;
use super::waterfall::{Step, Waterfall};
use super::{Comparison, Heat};
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::units::{count, counted, percent, share, size, time};
use crate::lab::figures::{self, Named};
use crate::lab::report::chart::{self, Fall};
use crate::lab::report::{Block, Item, Report, Section, Tone};

impl Comparison {
    pub fn report(&self) -> Report {
        let heat = &self.heats[self.featured];
        let runs: Vec<Named> = (self.sides.iter().zip(&heat.measurements))
            .filter_map(|(side, measurement)| Named::new(side.label.clone(), measurement.typical()))
            .collect();
        let at =
            heat.threads.map(|threads| format!(", with {}", counted(threads, "thread"))).unwrap_or_default();
        let split =
            [figures::time_split_chart(&runs), figures::time_split_table(&runs), figures::time_split_note()];
        let timelines =
            self.timelines.iter().map(|(side, stats, trace)| (&*self.sides[*side].label, stats, trace));

        let mut sections =
            vec![Section::new("Time", self.throughput_chart().into_iter().chain(self.time_table()))];
        sections.push(Section::new(format!("Frames{at}"), self.frame_blocks(heat)));
        sections.extend(self.waterfalls.iter().map(|waterfall| self.waterfall_section(waterfall, &at)));
        sections.extend([
            Section::new(format!("Where the time goes{at}"), split),
            Section::new(format!("Diagnosis{at}"), diagnosis(&runs)),
            Section::new(format!("One mechanism at a time{at}"), self.what_if_table(heat)),
            Section::new(format!("Pauses{at}"), figures::pause_chart(&runs)),
            Section::new(format!("Heap{at}"), figures::heap_chart(&runs, self.plan.ballast.unwrap_or(0))),
            Section::new(format!("Timeline{at}"), figures::timelines(timelines)),
        ]);
        let names: Vec<_> = self.plan.programs.iter().map(|program| program.name.as_str()).collect();
        Report {
            title: format!("Comparison: {}", names.join(" and ")),
            facts: self.facts(&runs),
            findings: self.findings(),
            warnings: self.warnings(),
            sections,
        }
    }

    fn facts(&self, runs: &[Named]) -> Vec<(&'static str, String)> {
        let method = format!(
            "median of {} each, in fresh processes taking turns after a warm-up; times leave out compiling",
            counted(self.plan.runs, "run")
        );
        let mut facts =
            vec![("Sides", self.runtimes()), ("Machine", self.machine.to_string()), ("Method", method)];
        facts.push(("Like", self.likes()));
        if !self.plan.arguments.is_empty() {
            facts.push(("Arguments", self.plan.arguments.join(" ")));
        }
        facts.extend(self.plan.ballast.map(|bytes| ("Ballast", size(bytes))));
        facts.extend(self.plan.max_heap.map(|bytes| ("Heap limit", size(bytes))));
        facts.extend(runs.iter().take(self.plan.collectors.len()).map(|run| ("Settings", run.stats.spec())));
        let compiling =
            runs.iter().map(|Named { name, stats, .. }| format!("{} for {name}", time(stats.compile_ms)));
        facts.push(("Compiling", compiling.collect::<Vec<_>>().join(", ")));
        facts
    }

    /// What the programs allocate like on Mini. By default, two programs may differ.
    fn likes(&self) -> String {
        match &self.plan.programs[..] {
            [before, after] if before.like() != after.like() => {
                [before, after].map(|it| format!("{} for {}", it.like().description(), it.name)).join(", ")
            }
            programs => programs[0].like().description().to_owned(),
        }
    }

    /// What each side stands for.
    fn runtimes(&self) -> String {
        let mut clauses = Vec::new();
        for collector in &self.plan.collectors {
            let clause = format!("{} is {}", collector.name(), collector.about());
            if !clauses.contains(&clause) {
                clauses.push(clause);
            }
        }
        clauses.extend(self.plan.with_dotnet.then(|| "dotnet is the real CoreCLR".to_owned()));
        clauses.join("; ")
    }

    fn throughput_chart(&self) -> Option<Block> {
        self.throughput(&self.heats[0], 0)?;
        let lines = self.sides.iter().enumerate().map(|(index, side)| {
            (
                side.label.clone(),
                self.heats.iter().map(|heat| self.throughput(heat, index)?.result()).collect(),
            )
        });
        let caption = format!(
            "Throughput: each side's work per second, against its own with {}. Higher is better.",
            counted(self.heats[0].threads?, "thread")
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
            Figure("allocated"),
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
        if self.throughput(&self.heats[0], 0).is_some() {
            note += "Throughput is a side's work per second, against its own with the first count. ";
        }
        note +=
            "Paused is the time with the world stopped, lock wait a share of thread time, and heap the peak.";
        if self.plan.with_dotnet {
            note += " dotnet compiles while it runs, so its time includes that. Its bytes, collections and pauses are \
                     its own counts.";
        }
        [Block::Table(Table::new(columns, rows)), Block::Note(note)]
    }

    fn time_row(&self, heat: &Heat, side: usize) -> [String; 11] {
        let (measurement, fastest) = (&heat.measurements[side], heat.fastest());
        let run = measurement.typical();
        let [longest_pause, lock_wait, heap] = run.stats.as_ref().map_or_else(Default::default, |stats| {
            let split = stats.time_split();
            let lock_wait = percent(share(split.lock_wait_ms, split.total()));
            [time(stats.longest_pause_ms()), lock_wait, size(stats.peak_heap_bytes)]
        });
        // One program allocates the same under every collector.
        let allocations_differ = self.plan.with_dotnet || self.plan.programs.len() > 1;
        [
            heat.threads.filter(|_| side == 0).map(count).unwrap_or_default(),
            self.sides[side].label.clone(),
            time(measurement.median_ms()),
            if side == fastest { "1".to_owned() } else { heat.ratio(side, fastest).to_string() },
            self.throughput(heat, side).map(|throughput| throughput.to_string()).unwrap_or_default(),
            if allocations_differ { size(run.bytes_allocated) } else { String::new() },
            count(run.collections),
            time(run.world_stopped_ms),
            longest_pause,
            lock_wait,
            heap,
        ]
    }

    fn waterfall_section(&self, waterfall: &Waterfall, at: &str) -> Section {
        let [slower, faster] = waterfall.sides.map(|side| &self.sides[side].label);
        let [slow, fast] = waterfall.times_ms.map(time);
        let mut note = format!(
            "Measured again beside the switches, the sides took {slow} and {fast}. The switches add up, and a \
             share is the mean of two orders. What no setting takes away is read from the threads' clocks."
        );
        if self.plan.programs.len() > 1 {
            note += " The difference in the programs' own code is part of what is unexplained.";
        }
        let blocks = [waterfall_chart(waterfall), waterfall_table(waterfall), Block::Note(note)];
        Section::new(format!("Why {slower} is slower than {faster}{at}"), blocks)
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

fn waterfall_chart(waterfall: &Waterfall) -> Block {
    let kinds = ["the whole gap", "by a switch", "by the clocks", "unexplained"];
    let mut left = waterfall.gap_ms();
    let mut falls = vec![Fall { name: "the gap".to_owned(), from: 0.0, to: left, kind: 0 }];
    for step in &waterfall.steps {
        let kind = match step.setting {
            Some(_) => 1,
            None if step.cause != Mechanism::Unexplained => 2,
            None => 3,
        };
        falls.push(Fall { name: step_name(step).to_owned(), from: left, to: left - step.saved_ms, kind });
        left -= step.saved_ms;
    }
    let caption = "The gap, and how much of it goes with each cause.".to_owned();
    Block::Chart { svg: chart::waterfall("gap, ms", &kinds, &falls), caption }
}

fn waterfall_table(waterfall: &Waterfall) -> Block {
    let columns = [Text("cause"), Figure("share"), Figure("time"), Text("found by"), Text("")];
    let row = |step: &Step| {
        let sign = if step.saved_ms < 0.0 { "-" } else { "" };
        let clocks = if step.cause == Mechanism::Unexplained { "" } else { "the clocks" };
        [
            step_name(step).to_owned(),
            format!("{sign}{}", percent(step.saved_ms.abs() / waterfall.gap_ms())),
            format!("{sign}{}", time(step.saved_ms.abs())),
            step.setting.as_deref().unwrap_or(clocks).to_owned(),
            if step.is_clear == Some(false) { "within noise" } else { "" }.to_owned(),
        ]
    };
    Block::Table(Table::new(columns, waterfall.steps.iter().map(row)))
}

fn step_name(step: &Step) -> &'static str {
    match (step.cause, &step.setting) {
        (Mechanism::Lock, None) => "the lock, at refills",
        (cause, _) => cause.phrase(),
    }
}

/// The troubles of each side's typical run.
fn diagnosis(runs: &[Named]) -> Option<Block> {
    let mut items = Vec::new();
    for run in runs {
        items.extend(run.stats.diagnosis.iter().map(|finding| Item {
            tone: Tone::Bad,
            badge: run.name.clone(),
            title: finding.sentence.clone(),
            is_code: false,
            details: vec![("Try", finding.advice.clone())],
        }));
    }
    (!items.is_empty()).then_some(Block::Items(items))
}
