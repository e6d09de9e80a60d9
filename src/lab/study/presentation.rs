//! The study for people to read.

use super::claims::{Judgement, Verdict};
use super::*;
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::units::{number, percent, share};
use crate::lab::figures::{self, Named};
use crate::lab::measurement::unsteadiness;
use crate::lab::report::{Block, Item, Report, Section, Tone};

impl Study {
    pub fn report(&self) -> Report {
        let judgements = self.judge();
        let one_thread = self.runs_of(&[(ONE_THREAD, 1)]);
        let contended = self.runs_of(&[(ALLOCATE, self.parallel_threads()), (SHATTER, 1), (SHATTER, 4)]);
        let split = [
            figures::time_split_chart(&contended),
            figures::time_split_table(&contended),
            figures::time_split_note(),
        ];

        let size = if self.is_quick { "; shortened workloads" } else { "" };
        let method =
            format!("median of {} each, in fresh processes taking turns{size}", counted(self.runs, "run"));
        let article = "IL2CPP's Boehm collector against CoreCLR's, in Unity on an M4 Max".to_owned();
        let mut facts = vec![("Article", article), ("Machine", self.machine.to_string()), ("Method", method)];
        facts.extend(one_thread.iter().map(|(_, stats)| ("Settings", stats.spec())));
        let lanes =
            self.timelines.iter().flat_map(|(name, stats, trace)| figures::lane_charts(name, stats, trace));
        Report {
            title: "Study: Boehm against CoreCLR on worker threads".to_owned(),
            facts,
            findings: [self.tally(&judgements)].into_iter().chain(self.share_of_the_lock()).collect(),
            warnings: self.warnings(),
            sections: vec![
                Section::new("Claims", [Block::Items(judgements.into_iter().map(item).collect())]),
                Section::new(
                    "Throughput",
                    self.scaling_table().into_iter().chain(SCALING.map(|w| self.chart(w))),
                ),
                Section::new("Where the time goes", split),
                Section::new(
                    "Pauses and heap",
                    figures::pause_chart(&one_thread).into_iter().chain(figures::heap_chart(&one_thread, 0)),
                ),
                Section::new(
                    format!("Timeline of {} threads that only allocate", self.parallel_threads()),
                    lanes,
                ),
            ],
        }
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let warnings = [
            self.machine.crowding(THREADS[THREADS.len() - 1]),
            self.failed_control(),
            unsteadiness(self.results.iter().map(|(_, measurement)| measurement)),
        ];
        warnings.into_iter().flatten().collect()
    }

    fn tally(&self, judgements: &[Judgement]) -> String {
        let [reproduced, not_reproduced, unseen] =
            [Verdict::Reproduced, Verdict::NotReproduced, Verdict::TooFewCores]
                .map(|verdict| judgements.iter().filter(|judgement| judgement.verdict == verdict).count());
        format!(
            "Of the article's {} claims: {reproduced} reproduced, {not_reproduced} not reproduced, and {unseen} \
             that cannot be seen with {}.",
            judgements.len(),
            counted(self.machine.cores, "core"),
        )
    }

    /// Two threads that only compute must get nearly twice as much done, or no other scaling means anything.
    fn failed_control(&self) -> Option<String> {
        let best =
            [BOEHM, CLR].map(|gc| self.scaling(CONTROL, gc, 2).estimate).into_iter().fold(0.0, f64::max);
        (self.machine.cores >= 2 && best < 1.5).then(|| {
            format!(
                "With no allocation at all, 2 threads gave only {best:.2}× the throughput of 1. Something else \
                 is using the cores, so the verdicts are not to be trusted."
            )
        })
    }

    fn share_of_the_lock(&self) -> Option<String> {
        let split = self.get(SHATTER, BOEHM, 4).typical().stats.as_ref()?.time_split();
        let doubt = if self.machine.cores < 4 { ", or for a core on which to take it" } else { "" };
        Some(format!(
            "The article could not isolate the lock in its game scene. In ours, with four bottles, boehm's \
             threads spend {} of their time waiting for it{doubt}.",
            percent(share(split.lock_wait_ms, split.total()))
        ))
    }

    fn runs_of(&self, trials: &[(Workload, usize)]) -> Vec<Named<'_>> {
        let named = |workload: Workload, threads, collector| {
            let name = format!("{}, {}, {collector}", workload.example, counted(threads, "thread"));
            Some((name, self.get(workload, collector, threads).typical().stats.as_ref()?))
        };
        trials
            .iter()
            .flat_map(|&(workload, threads)| [BOEHM, CLR].map(|gc| named(workload, threads, gc)))
            .flatten()
            .collect()
    }

    fn scaling_table(&self) -> [Block; 2] {
        let columns = [Text("workload"), Text(""), Figure("1 thread"), Figure("2"), Figure("4"), Figure("8")];
        let row = |workload: Workload, collector| {
            let rate = format!("{} M {}/s", number(self.rate(workload, collector, 1)), workload.unit);
            let [_, two, four, eight] =
                THREADS.map(|threads| format!("{:.2}×", self.scaling(workload, collector, threads).estimate));
            [workload.title.to_owned(), collector.to_owned(), rate, two, four, eight]
        };
        let rows = SCALING.into_iter().flat_map(|workload| [row(workload, BOEHM), row(workload, CLR)]);
        let note =
            "Each thread does the same work. The last three columns are total throughput against 1 thread.";
        [Block::Table(Table::new(columns, rows)), Block::Note(note.to_owned())]
    }

    fn chart(&self, workload: Workload) -> Block {
        let line = |collector: &'static str| {
            (collector.to_owned(), THREADS.map(|threads| self.rate(workload, collector, threads)).into())
        };
        let caption =
            format!("Throughput: {} ({}.mini). Higher is better.", workload.title, workload.example);
        let unit = format!("million {} per second", workload.unit);
        figures::throughput_chart(
            &caption,
            &unit,
            (&THREADS, self.machine.cores),
            [BOEHM, CLR].map(line).into(),
        )
    }
}

fn item(Judgement { claim, article, ours, test, cores_needed, verdict }: Judgement) -> Item {
    let (tone, badge) = match verdict {
        Verdict::Reproduced => (Tone::Good, "reproduced".to_owned()),
        Verdict::NotReproduced => (Tone::Bad, "not reproduced".to_owned()),
        Verdict::TooFewCores => (Tone::Neutral, format!("cannot be seen: needs {cores_needed} cores")),
    };
    let details = vec![("Article", article.to_owned()), ("Here", ours), ("Test", test.to_owned())];
    Item { tone, badge, title: claim.to_owned(), is_code: false, details }
}
