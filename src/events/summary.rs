//! `--stats`: the statistics of a run, cut down to what fits on a screen.

use std::collections::BTreeMap;
use std::fmt;

use super::stats::{CollectionStats, Stats};
use super::table::Column::{Figure, Text};
use super::table::Table;
use super::units::{count, counted, percent, share, size, time};

const MOST_THREADS_LISTED: usize = 24;
const WIDTH: usize = 100;

impl fmt::Display for Stats {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let of_run = |part| format!("{} ({} of the run)", time(part), percent(share(part, self.run_ms)));
        writeln!(out, "collector           {}", self.spec())?;
        if let Some(like) = &self.like {
            writeln!(out, "like                {like}")?;
        }
        writeln!(out, "compiled in         {}", time(self.compile_ms))?;
        writeln!(out, "ran for             {}", time(self.run_ms))?;
        writeln!(out, "allocated           {}", size(self.bytes_allocated))?;
        writeln!(out, "peak heap           {}", size(self.peak_heap_bytes))?;
        writeln!(out, "live                {}", self.live())?;
        writeln!(out, "collections         {}", count(self.collections.len()))?;
        writeln!(out, "world stopped       {}", of_run(self.world_stopped_ms))?;
        writeln!(out, "allocators stalled  {}", of_run(self.allocators_stalled_ms))?;
        if let Some(gaps) = &self.probe_gaps {
            let lengths = || gaps.iter().map(|gap| gap.duration_ms);
            let (total, longest) = (time(lengths().sum()), time(lengths().fold(0.0, f64::max)));
            writeln!(
                out,
                "probe saw           {}, {total} in all, longest {longest}",
                counted(gaps.len(), "gap")
            )?;
        }
        if !self.collections.is_empty() {
            write!(out, "\n{}\n{}", self.collection_table(), self.phase_table())?;
        }
        write!(out, "\n{}", self.thread_table())?;
        if let rest @ 1.. = self.threads.len().saturating_sub(MOST_THREADS_LISTED) {
            writeln!(out, " and {}; --stats-json has them all", counted(rest, "more thread"))?;
        }
        if let Some(frames) = &self.frames {
            write!(out, "\n{frames}")?;
        }
        write!(out, "\n{}", self.diagnosis_text())
    }
}

impl Stats {
    fn live(&self) -> String {
        let of_heap = |bytes, collection: &CollectionStats| {
            format!("{} in a heap of {}", size(bytes), size(collection.heap_bytes))
        };
        match (self.last_full_collection(), self.collections.last()) {
            (Some((full, live)), _) => format!("{}, after the last full collection", of_heap(live, full)),
            (None, Some(last)) => {
                format!("at most {}, after the last collection", of_heap(last.work.kept_bytes, last))
            }
            (None, None) => "unknown, since nothing was collected".to_owned(),
        }
    }

    fn diagnosis_text(&self) -> String {
        if self.diagnosis.is_empty() {
            return "diagnosis           no trouble found\n".to_owned();
        }
        let mut text = "diagnosis\n".to_owned();
        for finding in &self.diagnosis {
            let label = format!(" {:<19}", finding.cause.name());
            let indent = " ".repeat(label.len());
            let options = textwrap::Options::new(WIDTH).initial_indent(&label).subsequent_indent(&indent);
            text += &textwrap::fill(&format!("{} {}", finding.sentence, finding.advice), options);
            text += "\n";
        }
        text + " `mini profile` names the line to blame.\n"
    }

    fn collection_table(&self) -> Table {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for collection in &self.collections {
            groups.entry((&collection.kind, &collection.reason)).or_default().push(collection);
        }
        let columns = [
            Text("collection"),
            Text("reason"),
            Figure("count"),
            Figure("time to stop"),
            Figure("world stopped"),
            Figure("longest pause"),
            Figure("allocators stalled"),
        ];
        let rows = groups.into_iter().map(|((kind, reason), group)| {
            let total = |figure: fn(&CollectionStats) -> f64| time(group.iter().copied().map(figure).sum());
            let pauses = group.iter().flat_map(|collection| &collection.pauses);
            [
                kind.clone(),
                reason.clone(),
                count(group.len()),
                total(|collection| collection.time_to_stop_ms),
                total(|collection| collection.world_stopped_ms),
                time(pauses.map(|pause| pause.duration_ms).fold(0.0, f64::max)),
                total(|collection| collection.allocators_stalled_ms),
            ]
        });
        Table::new(columns, rows)
    }

    fn phase_table(&self) -> Table {
        let mut totals = BTreeMap::new();
        for phase in self.collections.iter().flat_map(|collection| &collection.phases) {
            *totals.entry((phase.impact.name(), &phase.name)).or_default() += phase.duration_ms;
        }
        let rows =
            totals.into_iter().map(|((impact, name), total)| [name.clone(), impact.to_owned(), time(total)]);
        Table::new([Text("phase"), Text("meanwhile"), Figure("time")], rows)
    }

    fn thread_table(&self) -> Table {
        let columns = [
            Text("thread"),
            Figure("allocated"),
            Figure("running"),
            Figure("lock wait"),
            Figure("collector work"),
            Figure("stopped"),
            Figure("native"),
        ];
        let rows = self.threads.iter().take(MOST_THREADS_LISTED).map(|thread| {
            let [running, lock_wait, collector_work, stopped] = thread.split.parts().map(time);
            let (name, allocated) = (thread.name.clone(), size(thread.bytes_allocated));
            [name, allocated, running, lock_wait, collector_work, stopped, time(thread.native_ms)]
        });
        Table::new(columns, rows)
    }
}
