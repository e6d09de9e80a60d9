//! The study for people to read.

use super::claims::{self, Judgement};
use super::trials::*;
use super::verdict::Verdict;
use super::{Study, target_ms};
use crate::events::table::Column::{Figure, Text};
use crate::events::table::Table;
use crate::events::units::{counted, number, percent, share, time};
use crate::gc::COLLECTORS;
use crate::lab::figures::{self, Named};
use crate::lab::measurement::unsteadiness;
use crate::lab::report::{Block, Item, Report, Section, Tone};

const ARTICLE: &str =
    "a Unity developer measured IL2CPP's Boehm collector against CoreCLR's on an M4 Max. This repeats it";
const SCENE: &str = "a glass bottle's mesh is cut into shards on a worker thread, which allocates as it cuts; \
    then four bottles at once. shatter.mini imitates the article's game, without an engine";

impl Study {
    pub fn report(&self) -> Report {
        let judgements = claims::judge(&self.results);
        let parallel = self.results.parallel_threads();
        let one_thread = self.runs_of(&[(ONE_THREAD, 1)], |_, collector| collector.to_owned());
        let contended = self
            .runs_of(&[(ALLOCATE, parallel), (SHATTER, 1), (SHATTER, 4)], |(workload, threads), gc| {
                format!("{}, {}, {gc}", workload.example, counted(threads, "thread"))
            });
        let own_amounts =
            "Each of these runs did as much work as fills its time, so compare only the shares.";
        let split = [
            figures::time_split_table(&contended),
            figures::time_split_note(),
            Block::Note(own_amounts.to_owned()),
        ];
        let pauses = figures::pause_chart(&one_thread).into_iter().chain(figures::heap_chart(&one_thread, 0));
        let timelines = self.timelines.iter().map(|(name, stats, trace)| (*name, stats, trace));

        let mut findings = vec![self.tally(&judgements)];
        findings.extend(judgements.iter().filter_map(failure));
        findings.extend(self.share_of_the_lock());
        Report {
            title: self.headline(),
            facts: self.facts(&one_thread),
            findings,
            warnings: self.warnings(),
            sections: vec![
                Section::new(
                    "Claims",
                    [Block::Items(judgements.into_iter().map(item).collect()), how_to_read()],
                ),
                Section::new(
                    "Throughput",
                    SCALING.map(|it| self.chart(it)).into_iter().chain(self.scaling_table()),
                ),
                Section::new("Where the time goes", split),
                Section::new("Pauses and heap of 1 thread that only allocates", pauses),
                Section::new(
                    format!("Timeline of {parallel} threads that only allocate"),
                    figures::timelines(timelines),
                ),
            ],
        }
    }

    /// The main result.
    fn headline(&self) -> String {
        let parallel = self.results.parallel_threads();
        let [alone, together] = [1, parallel].map(|threads| {
            let [clr, boehm] = [CLR, BOEHM].map(|collector| self.results.get(ALLOCATE, collector, threads));
            clr.speed_against(boehm).estimate
        });
        format!(
            "Study: clr allocates {alone:.1}× as fast as boehm on 1 thread, and {together:.1}× on {parallel}"
        )
    }

    fn facts(&self, runs: &[Named]) -> Vec<(&'static str, String)> {
        let sides = COLLECTORS.iter().filter(|entry| [BOEHM, CLR].contains(&entry.name));
        let sides: Vec<_> = sides.map(|entry| format!("{} is {}", entry.name, entry.about)).collect();
        let method = format!(
            "median of {} each, in fresh processes taking turns; each is given work for about {}",
            counted(self.runs, "run"),
            time(target_ms(self.is_quick))
        );
        let mut facts = vec![
            ("Article", ARTICLE.to_owned()),
            ("Sides", sides.join("; ")),
            ("Scene", SCENE.to_owned()),
            ("Machine", self.results.machine.to_string()),
            ("Method", method),
        ];
        facts.extend(runs.iter().map(|run| ("Settings", run.stats.spec())));
        facts
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let failed_control = claims::failed_control(&self.results).map(|best| {
            format!(
                "With no allocation at all, 2 threads gave only {best:.2}× the throughput of 1. Something else \
                 is using the cores, so no claim about threads can be judged."
            )
        });
        let warnings = [
            self.results.machine.crowding(THREADS[THREADS.len() - 1]),
            failed_control,
            self.impossible_scaling(),
            unsteadiness(self.results.outcomes.iter().map(|outcome| &outcome.measurement)),
        ];
        warnings.into_iter().flatten().collect()
    }

    fn impossible_scaling(&self) -> Option<String> {
        let is_impossible = |trial: &Trial| {
            SCALING.contains(&trial.workload)
                && self
                    .results
                    .scaling(trial.workload, trial.collector, trial.thread_count())
                    .result()
                    .is_none()
        };
        let trial = trials().into_iter().find(is_impossible)?;
        Some(format!(
            "In \"{}\", {} gained more than the cores can give, so that is no result. Something slowed its \
             runs on 1 thread.",
            trial.workload.title, trial.collector
        ))
    }

    fn tally(&self, judgements: &[Judgement]) -> String {
        let count = |verdict| judgements.iter().filter(|judgement| judgement.verdict == verdict).count();
        format!(
            "Of the article's {} claims: {} reproduced, {} not reproduced, {} too noisy to tell, and {} that \
             cannot be seen with {}.",
            judgements.len(),
            count(Verdict::Reproduced),
            count(Verdict::NotReproduced),
            count(Verdict::Inconclusive),
            count(Verdict::TooFewCores),
            counted(self.results.machine.cores, "core"),
        )
    }

    fn share_of_the_lock(&self) -> Option<String> {
        let split = self.results.get(SHATTER, BOEHM, 4).measurement.typical().stats.as_ref()?.time_split();
        let doubt = if self.results.machine.cores < 4 { ", or for a core on which to take it" } else { "" };
        Some(format!(
            "The article could not isolate the allocation lock in its game scene. In ours, with four bottles, \
             boehm's threads spend {} of their time waiting for it{doubt}.",
            percent(share(split.lock_wait_ms, split.total()))
        ))
    }

    /// Each workload with its number of threads, under both collectors.
    fn runs_of(
        &self,
        wanted: &[(Workload, usize)],
        name: fn((Workload, usize), &str) -> String,
    ) -> Vec<Named<'_>> {
        let named = |(workload, threads), collector| {
            let run = self.results.get(workload, collector, threads).measurement.typical();
            Named::new(name((workload, threads), collector), run)
        };
        wanted.iter().flat_map(|&it| [BOEHM, CLR].map(|collector| named(it, collector))).flatten().collect()
    }

    /// In millions a second, and never more than the cores can give.
    fn rate(&self, workload: Workload, collector: &'static str, threads: usize) -> Option<f64> {
        Some(
            self.results.get(workload, collector, 1).rate()
                * self.results.scaling(workload, collector, threads).result()?,
        )
    }

    fn scaling_table(&self) -> [Block; 2] {
        let columns =
            [Text("million a second"), Text(""), Figure("1 thread"), Figure("2"), Figure("4"), Figure("8")];
        let row = |workload: Workload, collector| {
            let [one, two, four, eight] = THREADS.map(|threads| {
                let scaling = self.results.scaling(workload, collector, threads);
                match self.rate(workload, collector, threads) {
                    Some(rate) if threads == 1 => number(rate),
                    Some(rate) => format!("{} ({scaling})", number(rate)),
                    None => scaling.to_string(),
                }
            });
            [format!("{}: {}", workload.title, workload.unit), collector.to_owned(), one, two, four, eight]
        };
        let rows = SCALING.into_iter().flat_map(|workload| [row(workload, BOEHM), row(workload, CLR)]);
        let note = "The throughput of all threads together, and in brackets that against 1 thread.";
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
            (&THREADS, self.results.machine.cores),
            [BOEHM, CLR].map(line).into(),
        )
    }
}

fn failure(judgement: &Judgement) -> Option<String> {
    let Judgement { claim, fails_because, .. } = judgement;
    (!fails_because.is_empty())
        .then(|| format!("Not reproduced: \"{claim}\". Here {}.", fails_because.join(", and ")))
}

fn how_to_read() -> Block {
    Block::Note(
        "A claim passes, or fails, only if the whole 95% confidence interval of its figure is a tenth beyond \
         the limit. Anything nearer is too noisy to tell."
            .to_owned(),
    )
}

fn item(Judgement { claim, article, ours, test, cores_needed, verdict, fails_because }: Judgement) -> Item {
    let (tone, badge) = match verdict {
        Verdict::Reproduced => (Tone::Good, "reproduced".to_owned()),
        Verdict::NotReproduced => (Tone::Bad, "not reproduced".to_owned()),
        Verdict::Inconclusive => (Tone::Neutral, "too noisy to tell".to_owned()),
        Verdict::TooFewCores => (Tone::Neutral, format!("cannot be seen: needs {cores_needed} cores")),
    };
    let mut details = vec![("Article", article.to_owned()), ("Here", ours), ("Passes if", test.to_owned())];
    details.extend(fails_because.into_iter().map(|meaning| ("Fails", meaning.to_owned())));
    Item { tone, badge, title: claim.to_owned(), is_code: false, details }
}
