//! A profile for people to read.

use std::collections::HashMap;

use super::advice::name_of;
use super::{Line, Profile};
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::units::{count, counted, percent, share, size, time};
use crate::events::{AllocationCause, AllocationSite, ThreadRole};
use crate::explain::as_in_source;
use crate::lab::report::{Block, Item, ListingLine, Report, Section, Tone};

impl Profile {
    pub fn report(&self) -> Report {
        let mut facts = vec![("Machine", self.machine.to_string()), ("Settings", self.stats.spec())];
        if !self.plan.arguments.is_empty() {
            facts.push(("Arguments", self.plan.arguments.join(" ")));
        }
        let fixes = self.fixes();
        Report {
            title: format!("Allocations: {}", self.plan.program.name),
            facts,
            findings: self.findings(),
            warnings: Vec::new(),
            sections: vec![
                Section::new("Lines", self.table().into_iter().flatten()),
                Section::new("What to try", (!fixes.is_empty()).then_some(Block::Items(fixes))),
                Section::new("Source", [self.listing()]),
            ],
        }
    }

    fn findings(&self) -> Vec<String> {
        let mut summary =
            format!("The program allocates {} in {}.", size(self.bytes), counted(self.objects, "object"));
        if let Some(worst @ Line { line: Some(number), .. }) = self.lines.first() {
            let cause = name_of(worst.sites[0].cause);
            summary +=
                &format!(" Line {number} is the worst, with {} ({cause}).", percent(self.share_of(worst)));
        }
        let budget = self.plan.budget.map(|budget| match self.bytes.saturating_sub(budget) {
            0 => format!("That is within the budget of {}.", size(budget)),
            excess => format!("That is {} over the budget of {}.", size(excess), size(budget)),
        });
        [summary].into_iter().chain(budget).collect()
    }

    fn share_of(&self, line: &Line) -> f64 {
        let order = self.plan.order;
        let whole = order.weight(self.objects, self.bytes);
        share(order.weight(line.objects, line.bytes) as f64, whole as f64)
    }

    fn table(&self) -> Option<[Block; 2]> {
        let columns = [
            Figure("line"),
            Figure("objects"),
            Figure("bytes"),
            Figure("share"),
            Figure("lock wait"),
            Text("threads"),
            Text("cause"),
        ];
        let rows = self.lines.iter().take(self.plan.top).map(|line| {
            let mut causes = Vec::new();
            for cause in line.sites.iter().map(|site| name_of(site.cause)) {
                if !causes.contains(&cause) {
                    causes.push(cause);
                }
            }
            [
                line.line.map_or("library".to_owned(), |number| number.to_string()),
                count(line.objects),
                size(line.bytes),
                percent(self.share_of(line)),
                time(line.lock_wait_ms),
                self.threads_of(line),
                causes.join(", "),
            ]
        });
        let mut note = "Objects and bytes are exact, and what the library allocates is charged to the line that \
                        called it. Counting slows each thread, so they meet at the lock less than in a plain run."
            .to_owned();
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

    /// Advice for the few lines where it would pay. What is allocated a handful of times is not a problem.
    fn fixes(&self) -> Vec<Item> {
        const MOST_FIXES: usize = 6;
        const MOST_TYPES: usize = 3;
        let matters = |line: &&Line| line.objects >= 10 && self.share_of(line) >= 0.01;
        let mut first_advised = HashMap::new();
        let item = |line: &Line| {
            let number = line.line?;
            let fix = match *first_advised.entry(line.fix).or_insert(number) {
                first if first == number => line.fix.to_owned(),
                first => format!("As for line {first}."),
            };
            let types = line.sites.iter().take(MOST_TYPES).map(|site| ("Makes", describe(site)));
            let details = types.chain([("Fix", fix)]).collect();
            let (badge, title) = (format!("line {number}"), format!("{:.120}", line.source));
            Some(Item { tone: Tone::Neutral, badge, title, is_code: true, details })
        };
        self.lines.iter().filter(matters).filter_map(item).take(MOST_FIXES).collect()
    }

    fn listing(&self) -> Block {
        let by_number: HashMap<_, _> = self.lines.iter().map(|line| (line.line, line)).collect();
        let worst = self.lines.first().map_or(0.0, |line| self.share_of(line));
        let listed = |(text, number): (&str, u32)| {
            let line = by_number.get(&Some(number));
            ListingLine {
                text: text.to_owned(),
                cost: line
                    .map(|line| format!("{}, {}", counted(line.objects, "object"), size(line.bytes)))
                    .unwrap_or_default(),
                heat: line.map_or(0.0, |line| share(self.share_of(line), worst)),
            }
        };
        Block::Listing(self.plan.source_lines().zip(1..).map(listed).collect())
    }
}

fn describe(site: &AllocationSite) -> String {
    let via = site.via.as_ref().map(|method| format!(", in {method}")).unwrap_or_default();
    let boxed = if site.cause == AllocationCause::Box { "boxed " } else { "" };
    format!("{} × {boxed}{}, {}{via}", count(site.objects), as_in_source(&site.type_name), size(site.bytes))
}
