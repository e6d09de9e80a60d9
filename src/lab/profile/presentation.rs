//! A profile for people to read.

use std::collections::HashMap;

use super::advice::name_of;
use super::lines::Line;
use super::{Order, Profile};
use crate::events::finding::Finding;
use crate::events::frames::FrameStats;
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::units::{count, counted, mean_count, mean_size, percent, share, size, time};
use crate::events::{AllocationCause, AllocationSite, ThreadRole};
use crate::explain::as_in_source;
use crate::lab::figures;
use crate::lab::report::{Block, Item, Report, Section, Tone};

const UNFINISHED: &str = "The program did not finish. These figures cover what it did until then.";

impl Profile {
    pub fn report(&self) -> Report {
        let mut facts = vec![("Machine", self.machine.to_string()), ("Settings", self.stats.spec())];
        facts.push(("Like", self.plan.program.like().description().to_owned()));
        if !self.plan.arguments.is_empty() {
            facts.push(("Arguments", self.plan.arguments.join(" ")));
        }
        let frames = self.stats.frames.as_ref();
        facts.extend(frames.map(|frames| ("Frames", frames.extent())));
        let unfinished = self.failure.as_ref().map(|_| UNFINISHED.to_owned());
        let fixes = self.fixes();
        let diagnosis: Vec<_> = self.diagnosis.iter().map(|finding| self.trouble(finding)).collect();
        let mut sections = vec![
            Section::new("Lines", self.table().into_iter().flatten()),
            Section::new("What to try", (!fixes.is_empty()).then_some(Block::Items(fixes))),
            Section::new("Diagnosis", (!diagnosis.is_empty()).then_some(Block::Items(diagnosis))),
        ];
        sections.extend(self.frame_over_budget());
        sections
            .extend([Section::new("Callers", self.flame_graph()), Section::new("Source", self.listings())]);
        Report {
            title: format!("Allocations: {}", self.plan.program.name),
            facts,
            findings: self.findings(),
            warnings: unfinished.into_iter().chain(frames.and_then(FrameStats::warning)).collect(),
            sections,
        }
    }

    fn findings(&self) -> Vec<String> {
        let mut summary = match &self.frames {
            Some(frames) => self.frame_summary(frames),
            None => {
                format!("The program allocates {} in {}.", size(self.bytes), counted(self.objects, "object"))
            }
        };
        if let Some(worst @ Line { location: Some(location), .. }) = self.lines.first() {
            let measure = match self.plan.order {
                Order::Cost => "cost",
                Order::Bytes => "bytes",
                Order::Objects => "objects",
            };
            let share = percent(self.share_of(worst));
            let cause = causes_of(worst)[0];
            let line = self.cite.opening(location);
            summary += &format!(" {line} is the worst, with {share} of the {measure} ({cause}).");
            summary.extend(self.joint_saving(worst).map(|saving| format!(" Its fix saves {saving}.")));
        }
        if self.diagnosis.is_empty() && self.failure.is_none() {
            summary += " The diagnosis finds no trouble.";
        }
        let subject = if self.frames.is_some() { "The whole run" } else { "That" };
        let budget = self.plan.budget.map(|budget| match self.bytes_in_all().saturating_sub(budget) {
            0 => format!("{subject} is within the budget of {}.", size(budget)),
            excess => format!("{subject} is {} over the budget of {}.", size(excess), size(budget)),
        });
        [summary].into_iter().chain(budget).chain(self.frame_verdict()).collect()
    }

    fn share_of(&self, line: &Line) -> f64 {
        let order = self.plan.order;
        share(order.weight(line), order.choose(self.cost_ms, self.bytes, self.objects))
    }

    /// For a line whose fix serves others too.
    fn joint_saving(&self, line: &Line) -> Option<String> {
        const MOST_NAMED: usize = 3;
        let mut others: Vec<_> =
            line.same_fix.iter().take(MOST_NAMED).map(|it| self.cite.phrase(it)).collect();
        if line.same_fix.len() > MOST_NAMED {
            others.push("more".to_owned());
        }
        let saving = percent(share(line.fix_saves_ms, self.cost_ms));
        (!others.is_empty()).then(|| format!("{saving}, with {}", others.join(" and ")))
    }

    fn trouble(&self, finding: &Finding) -> Item {
        let guilty = self.lines.iter().find(|line| line.location == finding.location);
        let title = finding.location.as_ref().zip(guilty);
        let title = title.map(|(at, line)| format!("{}: {:.110}", self.cite.phrase(at), line.source));
        Item {
            tone: Tone::Bad,
            badge: finding.cause.name().to_owned(),
            title: title.unwrap_or_default(),
            is_code: true,
            details: vec![("Found", finding.sentence.clone()), ("Try", finding.advice.clone())],
        }
    }

    fn table(&self) -> Option<[Block; 2]> {
        let columns = [
            Figure("line"),
            Figure("share"),
            Figure("cost"),
            Figure(if self.frames.is_some() { "objects a frame" } else { "objects" }),
            Figure(if self.frames.is_some() { "bytes a frame" } else { "bytes" }),
            Figure("in frames"),
            Figure("survived"),
            Figure("dirtying stores"),
            Figure("lock wait"),
            Text("threads"),
            Text("cause"),
            Text("its fix saves"),
        ];
        // A column with nothing in it is left out.
        let if_any =
            |amount: usize, show: fn(usize) -> String| if amount > 0 { show(amount) } else { String::new() };
        let rows = self.lines.iter().take(self.plan.top).map(|line| {
            [
                self.cite.short_or_library(&line.location),
                percent(self.share_of(line)),
                time(line.cost_ms),
                line.per_frame.map_or(count(line.objects), |it| mean_count(it.objects_per_frame)),
                line.per_frame.map_or(size(line.bytes), |it| mean_size(it.bytes_per_frame)),
                line.per_frame.map(|it| count(it.frames)).unwrap_or_default(),
                if_any(line.survived_bytes, size),
                if_any(line.dirtying_stores, count),
                if line.lock_wait_ms > 0.0 { time(line.lock_wait_ms) } else { String::new() },
                self.threads_of(line),
                causes_of(line).join(", "),
                self.joint_saving(line).unwrap_or_default(),
            ]
        });
        let mut note = "Cost is an estimate of the time that a line's allocations and stores add to a plain run. \
                        Survivors are sampled, and the other counts are exact. What the library does is charged \
                        to the line that called it."
            .to_owned();
        if self.frames.is_some() {
            note += " Objects and bytes are means over the measured frames, and the other figures are their totals.";
        }
        if self.lines.iter().take(self.plan.top).any(|line| !line.same_fix.is_empty()) {
            note += " Reusing a collection fixes both the line that makes it and those that grow it.";
        }
        if let rest @ 1.. = self.lines.len().saturating_sub(self.plan.top) {
            note += &format!(" Not shown: {}; --top lists more.", counted(rest, "smaller line"));
        }
        (!self.lines.is_empty()).then(|| [Block::Table(Table::new(columns, rows)), Block::Note(note)])
    }

    fn threads_of(&self, line: &Line) -> String {
        let mut main_threads = self.stats.threads.iter().filter(|thread| thread.role == ThreadRole::Main);
        let on_main = main_threads.any(|main| line.threads.contains(&main.id));
        match (on_main, line.threads.len() - usize::from(on_main)) {
            (true, 0) => "main".to_owned(),
            (true, workers) => format!("main, {}", counted(workers, "worker")),
            (false, workers) => counted(workers, "worker"),
        }
    }

    /// Advice for the few lines where it would pay. What is allocated a handful of times is not a problem,
    /// unless it breaks a budget for frames.
    fn fixes(&self) -> Vec<Item> {
        const MOST_FIXES: usize = 6;
        const MOST_TYPES: usize = 3;
        let least = self.plan.order.choose(self.cost_ms, self.bytes, self.objects) / 100.0;
        let matters = |line: &&Line| {
            let is_costly = line.objects + line.dirtying_stores >= 10 && self.plan.order.rank(line) >= least;
            is_costly || self.is_over_frame_budget()
        };
        let mut first_advised = HashMap::new();
        let item = |line: &Line| {
            let badge = self.cite.phrase(line.location.as_ref()?);
            let fix = match first_advised.entry(line.fix.clone()).or_insert_with(|| badge.clone()) {
                first if *first == badge => line.fix.clone(),
                first => format!("As for {first}."),
            };
            let types = line.sites.iter().take(MOST_TYPES).map(|site| ("Makes", describe(&site.counts)));
            let dirtied = format!("{} of old memory", size(line.dirtied_bytes));
            let dirties = line.has_costly_stores().then_some(("Dirties", dirtied));
            let saves = self.joint_saving(line).map(|saving| ("Saves", saving));
            let details = types.chain(dirties).chain([("Fix", fix)]).chain(saves).collect();
            let title = format!("{:.120}", line.source);
            Some(Item { tone: Tone::Neutral, badge, title, is_code: true, details })
        };
        self.lines.iter().filter(matters).filter_map(item).take(MOST_FIXES).collect()
    }

    fn listings(&self) -> Vec<Block> {
        let by_location: HashMap<_, _> =
            self.lines.iter().map(|line| (line.location.as_ref(), line)).collect();
        let worst = self.lines.iter().map(|line| self.share_of(line)).fold(0.0, f64::max);
        figures::listings(&self.plan.program, |location| {
            let line = by_location.get(&Some(location))?;
            let cost = match (line.objects, line.per_frame) {
                (0, _) => counted(line.dirtying_stores, "dirtying store"),
                (_, Some(mean)) => format!("{} a frame", mean_size(mean.bytes_per_frame)),
                (objects, None) => format!("{}, {}", counted(objects, "object"), size(line.bytes)),
            };
            Some((cost, share(self.share_of(line), worst)))
        })
    }
}

/// The worst first, and never none.
fn causes_of(line: &Line) -> Vec<&'static str> {
    let mut causes = Vec::new();
    for cause in line.sites.iter().map(|site| name_of(site.counts.cause)) {
        if !causes.contains(&cause) {
            causes.push(cause);
        }
    }
    if line.has_costly_stores() {
        let place = if line.storing_ms > line.cost_ms / 2.0 { 0 } else { causes.len() };
        causes.insert(place, "stores");
    }
    causes
}

fn describe(site: &AllocationSite) -> String {
    let via = site.via.as_ref().map(|method| format!(", in {method}")).unwrap_or_default();
    let boxed = if site.cause == AllocationCause::Box { "boxed " } else { "" };
    format!("{} × {boxed}{}, {}{via}", count(site.objects), as_in_source(&site.type_name), size(site.bytes))
}
