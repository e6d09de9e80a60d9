//! What is to be compared, and the jobs that this comes to.

use std::path::{Path, PathBuf};

use super::work::Work;
use crate::events::frames::FramePlan;
use crate::events::units::counted;
use crate::gc::CollectorSpec;
use crate::lab::bench::{Job, Runtime, frame_flags};
use crate::lab::{Bench, Error};
use crate::vm::Source;

pub const THREADS_PLACEHOLDER: &str = "{threads}";

pub struct ComparisonPlan {
    /// One program, or the versions before and after a change.
    pub programs: Vec<Source>,
    pub frames: FramePlan,
    pub collectors: Vec<CollectorSpec>,
    pub with_dotnet: bool,
    /// In rising order. Empty if the program's arguments are to be left as they are.
    pub threads: Vec<usize>,
    /// `None` if the runs are to tell.
    pub work: Option<Work>,
    pub arguments: Vec<String>,
    pub ballast: Option<usize>,
    pub max_heap: Option<usize>,
    pub runs: usize,
    /// Whether to explain gaps by experiment.
    pub waterfalls: bool,
    pub why: bool,
    /// Whether to record the timelines that a web page shows.
    pub timelines: bool,
}

/// A program on a runtime.
#[derive(Clone)]
pub struct Side {
    pub label: String,
    /// An index into [`ComparisonPlan::programs`].
    pub program: usize,
    /// `None` for .NET.
    pub collector: Option<CollectorSpec>,
    file: PathBuf,
}

impl ComparisonPlan {
    pub(super) fn sides(&self, bench: &Bench) -> Result<Vec<Side>, Error> {
        let mut sides = Vec::new();
        for (program, source) in self.programs.iter().enumerate() {
            let side = |collector: Option<&CollectorSpec>, file| {
                let label =
                    self.label(program, &collector.map_or("dotnet".to_owned(), CollectorSpec::to_string));
                Side { label, program, collector: collector.cloned(), file }
            };
            let file = bench.stage(source)?;
            sides.extend(self.collectors.iter().map(|collector| side(Some(collector), file.clone())));
            if self.with_dotnet {
                sides.push(side(None, bench.build_for_dotnet(source)?));
            }
        }
        Ok(sides)
    }

    /// As little as tells a side from the others.
    fn label(&self, program: usize, runtime: &str) -> String {
        match self.program_name(program) {
            None => runtime.to_owned(),
            Some(name) if self.collectors.len() > 1 || self.with_dotnet => format!("{name} on {runtime}"),
            Some(name) => name.to_owned(),
        }
    }

    /// A lone program needs no name.
    fn program_name(&self, program: usize) -> Option<&str> {
        let [before, after] = &self.programs[..] else { return None };
        let source = &self.programs[program];
        Some(if short_name(before) == short_name(after) { &source.name } else { short_name(source) })
    }

    /// A side's program under another collector.
    pub(super) fn under(&self, side: &Side, collector: &CollectorSpec) -> Side {
        let label = self
            .program_name(side.program)
            .map_or(collector.to_string(), |name| format!("{name} on {collector}"));
        Side { label, collector: Some(collector.clone()), ..side.clone() }
    }

    pub(super) fn job(&self, side: &Side, threads: Option<usize>) -> Job {
        let runtime = side.collector.as_ref().map_or(Runtime::Dotnet, |collector| {
            let ballast = self.ballast.map(|bytes| format!("--ballast={bytes}"));
            let max_heap = self.max_heap.map(|bytes| format!("--max-heap={bytes}"));
            let flags = [format!("--gc={collector}")].into_iter().chain(ballast).chain(max_heap);
            Runtime::Mini(flags.chain(frame_flags(&self.frames)).collect())
        });
        let with_threads = threads.map(|threads| format!(" with {}", counted(threads, "thread")));
        let label = side.label.clone() + &with_threads.unwrap_or_default();
        let arguments = arguments_for(&self.arguments, threads);
        Job { label, task: arguments.join(" "), runtime, file: side.file.clone(), arguments }
    }
}

/// A program's name without the folders above it.
fn short_name(program: &Source) -> &str {
    Path::new(&program.name).file_name().and_then(|name| name.to_str()).unwrap_or(&program.name)
}

/// The count replaces `{threads}`, or else goes first.
fn arguments_for(arguments: &[String], threads: Option<usize>) -> Vec<String> {
    let Some(threads) = threads.map(|threads| threads.to_string()) else { return arguments.to_vec() };
    if arguments.iter().any(|argument| argument.contains(THREADS_PLACEHOLDER)) {
        arguments.iter().map(|argument| argument.replace(THREADS_PLACEHOLDER, &threads)).collect()
    } else {
        [threads].into_iter().chain(arguments.iter().cloned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_thread_count_replaces_its_placeholder_or_goes_first() {
        let arguments = |words: &[&str], threads| {
            arguments_for(&words.iter().map(|word| word.to_string()).collect::<Vec<_>>(), threads)
        };
        assert_eq!(arguments(&["0", "n={threads}"], Some(4)), ["0", "n=4"]);
        assert_eq!(arguments(&["100"], Some(4)), ["4", "100"]);
        assert_eq!(arguments(&["100"], None), ["100"]);
    }
}
