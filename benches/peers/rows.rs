//! What is compared with what.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::measure::Figure::{self, Collections, Gen2Collections, Memory, Time, WholeProcess, WorstFrame};
use Runtime::{BareC, Dotnet, Java, Libgc};

/// One line of a table: the figure of side `a` divided by that of side `b`.
pub struct Row {
    pub title: String,
    pub figure: Figure,
    pub a: Side,
    pub b: Side,
}

pub struct Side {
    pub runtime: Runtime,
    pub work: Work,
}

#[derive(Clone, Copy)]
pub enum Runtime {
    /// Mini, with this value of `--gc`.
    Mini(&'static str),
    Dotnet,
    Libgc,
    Java,
    BareC,
}

/// A Mini program and its arguments. .NET runs the same file; C and Java run a twin of it.
#[derive(Clone, PartialEq)]
pub struct Work {
    pub source: PathBuf,
    pub arguments: Vec<&'static str>,
}

const BOEHM: Runtime = Runtime::Mini("boehm");
const CLR: Runtime = Runtime::Mini("clr");
const HELPERS: Runtime = Runtime::Mini("clr:helpers=call");
const FAST: Runtime = Runtime::Mini("fast");

// The same work in all, on one thread and on two. The arguments are mode, threads and count.
const LONG: [&str; 2] = ["allocate 0 1 40000000", "allocate 0 2 20000000"];
const SHORT: [&str; 2] = ["allocate 0 1 8000000", "allocate 0 2 4000000"];
const RARE: [&str; 2] = ["allocate 1 1 128000000", "allocate 1 2 64000000"];
const COLLECTOR_OFF: [&str; 2] = ["allocate 2 1 8000000", "allocate 2 2 4000000"];
const COMPUTE: [&str; 2] = ["allocate 3 1 400000000", "allocate 3 2 200000000"];

const TREES: &str = "binary_trees 18";
const GCBENCH: &str = "gcbench 16";
const FRAMES: &str = "frames 2000 1000";
/// Long enough for the old heap to be collected.
const LONG_FRAMES: &str = "frames 500 15000";
const SMALL_CHURN: &str = "churn 400000 5000000 10 0";
const LARGE_CHURN: &str = "churn 400000 10000 20 100000";

/// Each program of the suite multiplies its work by its argument. In the longer runs, .NET's warm-up counts for little.
pub const SUITE_SCALES: [&str; 2] = ["1", "5"];

pub fn calibration() -> Vec<Row> {
    vec![
        versus("allocation: boehm / libgc", Time, SHORT[0], BOEHM, Libgc),
        versus("allocation, 2 threads: boehm / libgc", Time, SHORT[1], BOEHM, Libgc),
        versus("binary trees: boehm / libgc", Time, TREES, BOEHM, Libgc),
        versus("binary trees, memory: boehm / libgc", Memory, TREES, BOEHM, Libgc),
        versus("GCBench: boehm / libgc", Time, GCBENCH, BOEHM, Libgc),
        versus("big heap, worst frame: boehm / libgc", WorstFrame, FRAMES, BOEHM, Libgc),
        versus("collections: boehm / libgc", Collections, SHORT[0], BOEHM, Libgc),
        versus("collections: clr / .NET", Collections, LONG[0], CLR, Dotnet),
        versus("gen2 collections, small churn: clr / .NET", Gen2Collections, SMALL_CHURN, CLR, Dotnet),
        versus("gen2 collections, large churn: clr / .NET", Gen2Collections, LARGE_CHURN, CLR, Dotnet),
        versus("big heap, worst frame: clr / .NET", WorstFrame, FRAMES, CLR, Dotnet),
        versus("big heap, memory: clr / .NET", Memory, FRAMES, CLR, Dotnet),
        versus("allocation: clr / .NET", Time, LONG[0], CLR, Dotnet),
        versus("binary trees: clr / .NET", Time, TREES, CLR, Dotnet),
        versus("GCBench: clr / .NET", Time, GCBENCH, CLR, Dotnet),
        versus("allocation: clr with helpers / .NET", Time, LONG[0], HELPERS, Dotnet),
        versus("binary trees: clr with helpers / .NET", Time, TREES, HELPERS, Dotnet),
        versus("GCBench: clr with helpers / .NET", Time, GCBENCH, HELPERS, Dotnet),
        scaling("boehm, allocation", BOEHM, SHORT),
        scaling("libgc, allocation", Libgc, SHORT),
        scaling("boehm, rare allocation", BOEHM, RARE),
        scaling("boehm, collector off", BOEHM, COLLECTOR_OFF),
        scaling("boehm, no allocation", BOEHM, COMPUTE),
        scaling("clr, allocation", CLR, LONG),
        scaling(".NET, allocation", Dotnet, LONG),
        scaling("clr, no allocation", CLR, COMPUTE),
    ]
}

pub fn speed() -> Vec<Row> {
    vec![
        versus("allocation: fast / .NET", Time, LONG[0], FAST, Dotnet),
        versus("allocation, 2 threads: fast / .NET", Time, LONG[1], FAST, Dotnet),
        versus("binary trees: fast / .NET", Time, TREES, FAST, Dotnet),
        versus("GCBench: fast / .NET", Time, GCBENCH, FAST, Dotnet),
        versus("binary trees, memory: fast / .NET", Memory, TREES, FAST, Dotnet),
        versus("big heap, memory: fast / .NET", Memory, FRAMES, FAST, Dotnet),
        versus("big heap, worst frame: fast / .NET", WorstFrame, FRAMES, FAST, Dotnet),
        versus("long run, worst frame: fast / .NET", WorstFrame, LONG_FRAMES, FAST, Dotnet),
        versus("allocation: fast / Java Serial", Time, LONG[0], FAST, Java),
        versus("binary trees: fast / Java Serial", Time, TREES, FAST, Java),
        versus("allocation: fast / bare C bump loop", Time, LONG[0], FAST, BareC),
        versus("hello from source: fast / precompiled .NET", WholeProcess, "hello", FAST, Dotnet),
    ]
}

pub fn suite(scale: &'static str) -> io::Result<Vec<Row>> {
    let mut rows = Vec::new();
    for entry in fs::read_dir(in_project("tests/cases/bench"))? {
        let source = entry?.path();
        if source.extension().is_some_and(|extension| extension == "mini") {
            let work = Work { source, arguments: vec![scale] };
            rows.push(Row {
                title: format!("{} x{scale}: fast / .NET", work.name()),
                figure: WholeProcess,
                a: Side { runtime: FAST, work: work.clone() },
                b: Side { runtime: Dotnet, work },
            });
        }
    }
    rows.sort_by(|first, second| first.title.cmp(&second.title));
    Ok(rows)
}

/// The same work on two runtimes.
fn versus(title: &str, figure: Figure, work: &'static str, a: Runtime, b: Runtime) -> Row {
    Row { title: title.into(), figure, a: side(a, work), b: side(b, work) }
}

/// One runtime's time when two threads share the work, over its time when one does it all.
fn scaling(title: &str, runtime: Runtime, [one, two]: [&'static str; 2]) -> Row {
    let title = format!("{title}: 2 threads / 1");
    Row { title, figure: Time, a: side(runtime, two), b: side(runtime, one) }
}

fn side(runtime: Runtime, words: &'static str) -> Side {
    let mut arguments: Vec<_> = words.split(' ').collect();
    let source = twin(arguments.remove(0)).with_extension("mini");
    Side { runtime, work: Work { source, arguments } }
}

impl Work {
    pub fn name(&self) -> String {
        self.source.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub fn twin(file: &str) -> PathBuf {
    in_project("benches/twins").join(file)
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
