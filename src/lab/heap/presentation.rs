//! A survey of the heap, for people to read.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::Survey;
use super::diagnosis::{Cause, Finding, made_at};
use super::growth;
use crate::events::Location;
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::units::{count, counted, share, size};
use crate::lab::citation::Citation;
use crate::lab::figures;
use crate::lab::report::chart::{self, Axis, Line};
use crate::lab::report::{Block, Item, Report, Section, Tone};
use crate::snapshot::{FalseRoot, Holder, Place, Site, Snapshot, Trigger};

/// A row that stands for less than this part of its table's total is left out.
const LEAST_SHARE: f64 = 0.001;

impl Survey {
    pub fn report(&self) -> Report {
        let mut facts =
            vec![("Machine", self.machine.to_string()), ("Collector", self.plan.collector.clone())];
        facts.push(("Like", self.plan.program.like().description().to_owned()));
        if !self.plan.arguments.is_empty() {
            facts.push(("Arguments", self.plan.arguments.join(" ")));
        }
        Report {
            title: format!("Heap: {}", self.plan.program.name),
            facts,
            findings: self.findings(),
            warnings: self.failure.clone().into_iter().chain(self.lack_of_time()).collect(),
            sections: self.fullest().map_or(Vec::new(), |fullest| self.sections(fullest)),
        }
    }

    fn lack_of_time(&self) -> Option<String> {
        let planned = self.snapshots.len() + self.snapshots_left_out;
        (self.snapshots_left_out > 0).then(|| {
            format!(
                "This heap takes long to trace, so only {} of {planned} snapshots were taken, and growth is harder \
                 to see. `--snapshots {planned}` takes them all.",
                self.snapshots.len()
            )
        })
    }

    fn findings(&self) -> Vec<String> {
        let Some(fullest) = self.fullest() else {
            let nothing = "There is no snapshot. The program allocated nothing, or it could not be collected: \
                           collect=off and a no-GC region forbid that.";
            return vec![nothing.to_owned()];
        };
        let snapshot = &self.snapshots[fullest];
        let mut summary = format!(
            "At its fullest, in snapshot {}, the heap of {} has {} alive in {}.",
            fullest + 1,
            size(snapshot.heap_bytes),
            size(snapshot.live_bytes),
            counted(snapshot.live_objects, "object"),
        );
        if snapshot.falsely_retained_bytes > snapshot.live_bytes / 100 {
            summary += &format!(" Another {} is falsely retained.", size(snapshot.falsely_retained_bytes));
        }
        if self.diagnosis.is_empty() {
            summary += " The snapshots show no steady growth, and little in gaps or falsely retained.";
        }
        self.diagnosis.iter().map(|finding| finding.sentence.clone()).chain([summary]).collect()
    }

    fn sections(&self, fullest: usize) -> Vec<Section> {
        let snapshot = &self.snapshots[fullest];
        let fixes: Vec<_> = self.diagnosis.iter().map(|finding| self.fix(finding)).collect();
        let mut sections = vec![
            Section::new("Snapshots", self.overview()),
            Section::new(
                format!("What holds the memory in snapshot {}", fullest + 1),
                holders(snapshot, self.cite),
            ),
            Section::new(
                format!("Where it was allocated, in snapshot {}", fullest + 1),
                self.sites(snapshot),
            ),
            Section::new("What grew", self.growth()),
        ];
        for finding in &self.diagnosis {
            let number = finding.snapshot;
            let snapshot = &self.snapshots[number - 1];
            sections.push(match finding.cause {
                Cause::Growth => continue,
                Cause::Fragmentation => {
                    Section::new(format!("Gaps in snapshot {number}"), self.gaps(snapshot))
                }
                Cause::FalseRetention => {
                    Section::new(format!("False roots in snapshot {number}"), self.false_roots(snapshot))
                }
            });
        }
        sections.push(Section::new("What to try", (!fixes.is_empty()).then_some(Block::Items(fixes))));
        sections.push(Section::new("Source", self.listings(snapshot)));
        sections
    }

    fn overview(&self) -> Vec<Block> {
        let columns = [
            Figure("#"),
            Figure("heap"),
            Figure("live"),
            Figure("falsely retained"),
            Figure("gaps"),
            Figure("free"),
            Text("taken at"),
        ];
        let row = |(snapshot, number): (&Snapshot, usize)| {
            let moment = match snapshot.trigger {
                Trigger::Collect => "GC.Collect".to_owned(),
                Trigger::Allocation => format!("{} allocated", size(snapshot.allocated_bytes)),
                Trigger::OutOfMemory => "out of memory".to_owned(),
            };
            [
                number.to_string(),
                size(snapshot.heap_bytes),
                size(snapshot.live_bytes),
                size(snapshot.falsely_retained_bytes),
                size(snapshot.gap_bytes),
                size(snapshot.free_bytes),
                snapshot
                    .location
                    .as_ref()
                    .map_or(moment.clone(), |at| format!("{}, {moment}", self.cite.phrase(at))),
            ]
        };
        let note = "Each follows a full collection. Live is what the program can reach. Falsely retained is what a \
                    conservative collector kept besides. Gaps are the rest of the blocks or regions in use, \
                    rounding included. Free memory is the heap's, and can take any object.";
        let table = Table::new(columns, self.snapshots.iter().zip(1..).map(row));
        self.chart().into_iter().chain([Block::Table(table), Block::Note(note.to_owned())]).collect()
    }

    fn chart(&self) -> Option<Block> {
        const MEGABYTE: f64 = (1 << 20) as f64;
        let line = |name: &str, bytes: fn(&Snapshot) -> usize| {
            let points =
                (0..).zip(&self.snapshots).map(|(x, it)| (f64::from(x), bytes(it) as f64 / MEGABYTE));
            Line { name: name.to_owned(), points: points.collect() }
        };
        let lines = [
            line("heap", |snapshot| snapshot.heap_bytes),
            line("live", |snapshot| snapshot.live_bytes),
            line("falsely retained", |snapshot| snapshot.falsely_retained_bytes),
            line("gaps", |snapshot| snapshot.gap_bytes),
        ];
        let numbers = (1..=self.snapshots.len()).map(|number| number.to_string()).collect();
        (self.snapshots.len() > 1).then(|| Block::Chart {
            svg: chart::lines(Axis::Labelled("snapshot".to_owned(), numbers), "MB", &lines),
            caption: "The heap and its parts, after each snapshot's collection".to_owned(),
        })
    }

    fn sites(&self, snapshot: &Snapshot) -> Option<Block> {
        let row = |site: &Site| {
            let path = site.path.clone().unwrap_or_else(|| site.type_name.clone());
            [
                size(site.live_bytes),
                count(site.live_objects),
                self.cite.short_or_library(&site.location),
                path,
            ]
        };
        let sites = self.largest(&snapshot.sites, |site| site.live_bytes);
        let columns = [Figure("live"), Figure("objects"), Figure("line"), Text("path to one of them")];
        table(Table::new(columns, sites.into_iter().map(row)))
    }

    fn growth(&self) -> Option<Block> {
        let row = |(pair, number): (&[Snapshot], usize)| {
            let most = growth::between(&pair[0], &pair[1]).into_iter().next()?;
            let sign = if pair[1].live_bytes < pair[0].live_bytes { '-' } else { '+' };
            Some([
                format!("{number} → {}", number + 1),
                format!("{sign}{}", size(pair[1].live_bytes.abs_diff(pair[0].live_bytes))),
                format!("+{}", size(most.bytes)),
                made_at(most.type_name, most.location, self.cite),
            ])
        };
        let columns = [Figure("snapshots"), Figure("all live"), Figure("most"), Text("in")];
        table(Table::new(columns, self.snapshots.windows(2).zip(1..).filter_map(row)))
    }

    fn gaps(&self, snapshot: &Snapshot) -> Vec<Block> {
        let row = |site: &Site| {
            let own = size(site.live_bytes + site.falsely_retained_bytes);
            [size(site.pinned_gap_bytes), own, made_at(&site.type_name, &site.location, self.cite)]
        };
        let sites = self.largest(&snapshot.sites, |site| site.pinned_gap_bytes);
        let columns = [Figure("empty cells"), Figure("survivors"), Text("in the blocks of")];
        let note = format!(
            "A block's empty cells are shared out among its survivors. Rounding objects up to a cell takes {} more.",
            size(snapshot.rounding_bytes)
        );
        let table = table(Table::new(columns, sites.into_iter().map(row)));
        table.map_or(Vec::new(), |table| vec![table, Block::Note(note)])
    }

    fn false_roots(&self, snapshot: &Snapshot) -> Vec<Block> {
        let row = |root: &FalseRoot| {
            let word = match (&root.variable, root.place) {
                (Some(variable), _) => format!("a copy of {variable}"),
                (None, Place::Leftover) => "left by an earlier call".to_owned(),
                (None, Place::Number) => "a number in a field".to_owned(),
                (None, _) => "in the runtime below it".to_owned(),
            };
            [
                size(root.bytes),
                root.frame.clone().unwrap_or_default(),
                root.location.as_ref().map(|at| self.cite.short(at)).unwrap_or_default(),
                word,
                made_at(&root.type_name, &root.allocation(), self.cite),
            ]
        };
        let columns = [Figure("keeps"), Text("frame"), Figure("at line"), Text("word"), Text("points at")];
        let roots = self.largest(&snapshot.false_roots, |root| root.bytes);
        let mut blocks = vec![Block::Table(Table::new(columns, roots.into_iter().map(row)))];
        let seconds = snapshot.false_roots.iter().filter(|root| root.bytes == 0);
        let frames: BTreeSet<_> =
            seconds.filter_map(|root| root.frame.as_deref()).take(self.plan.top).collect();
        if !frames.is_empty() {
            let frames = Vec::from_iter(frames).join(", ");
            blocks.push(Block::Note(format!(
                "More stale words point into the same objects, in or below {frames}."
            )));
        }
        blocks
    }

    fn fix(&self, finding: &Finding) -> Item {
        let cause = match finding.cause {
            Cause::Growth => "growth",
            Cause::Fragmentation => "gaps",
            Cause::FalseRetention => "false root",
        };
        let location = finding.location.as_ref();
        let source = location.and_then(|location| self.text_at(location));
        Item {
            tone: Tone::Bad,
            badge: location.map_or(cause.to_owned(), |at| format!("{cause}, {}", self.cite.phrase(at))),
            title: format!("{:.120}", source.unwrap_or_default().trim()),
            is_code: true,
            details: vec![("Costs", size(finding.bytes)), ("Fix", finding.fix.to_owned())],
        }
    }

    fn listings(&self, snapshot: &Snapshot) -> Vec<Block> {
        let mut by_line = HashMap::<_, usize>::new();
        for site in &snapshot.sites {
            *by_line.entry(site.location.as_ref()).or_default() +=
                site.live_bytes + site.falsely_retained_bytes;
        }
        let most = by_line.values().copied().max().unwrap_or(0);
        figures::listings(&self.plan.program, |location| {
            let bytes = *by_line.get(&Some(location))?;
            Some((format!("{} kept", size(bytes)), share(bytes as f64, most as f64)))
        })
    }

    fn text_at(&self, location: &Location) -> Option<&str> {
        let file = self.plan.program.files.iter().find(|file| file.name == location.file)?;
        file.lines().nth(location.line.checked_sub(1)? as usize)
    }

    /// As many as a table lists, the largest first.
    fn largest<'a, T>(&self, all: &'a [T], bytes: fn(&T) -> usize) -> Vec<&'a T> {
        let total: usize = all.iter().map(bytes).sum();
        let mut rows: Vec<_> =
            all.iter().filter(|it| share(bytes(it) as f64, total as f64) >= LEAST_SHARE).collect();
        rows.sort_by_key(|it| Reverse(bytes(it)));
        rows.truncate(self.plan.top);
        rows
    }
}

fn holders(snapshot: &Snapshot, cite: Citation) -> Vec<Block> {
    let matters = |it: &&Holder| share(it.retained_bytes as f64, snapshot.kept_bytes() as f64) >= LEAST_SHARE;
    let row = |holder: &Holder| {
        let name = match (holder.depth, &holder.root) {
            (0, Some(root)) => format!("{root}: {}", holder.type_name),
            (0, None) => format!("shared: {}", holder.type_name),
            (depth, _) => format!("{}{}", "· ".repeat(depth), holder.type_name),
        };
        [
            size(holder.retained_bytes),
            name,
            count(holder.objects),
            size(holder.bytes),
            cite.short_or_library(&holder.location),
        ]
    };
    let columns = [Figure("retained"), Text("holder"), Figure("objects"), Figure("own size"), Figure("line")];
    let note = "A row retains what would be garbage without it: itself, and the rows indented below it. What \
                several rows lead to is listed under the nearest that holds them all, or as shared.";
    let table = table(Table::new(columns, snapshot.holders.iter().filter(matters).map(row)));
    table.map_or(Vec::new(), |table| vec![table, Block::Note(note.to_owned())])
}

fn table(table: Table) -> Option<Block> {
    (!table.rows.is_empty()).then_some(Block::Table(table))
}
