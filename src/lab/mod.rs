//! Experiments: `compare`, `study`, `profile` and `heap`. Each runs programs in fresh processes, reads their
//! statistics back, and turns them into a report.

#![forbid(unsafe_code)]

mod bench;
mod citation;
pub mod compare;
mod dotnet;
pub mod examples;
mod figures;
mod film;
pub mod heap;
mod machine;
mod measurement;
mod process;
pub mod profile;
pub mod report;
mod scaling;
mod statistics;
pub mod study;

use std::time::Duration;

pub use bench::Bench;
pub use film::film;
pub use statistics::FEWEST_RUNS;

/// Why an experiment has no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{label} failed ({status})\n{message}")]
    Failed { label: String, status: std::process::ExitStatus, message: String },
    #[error(
        "{label} was still running after {limit:?}, and was stopped; --timeout allows it longer\n{message}"
    )]
    TimedOut { label: String, limit: Duration, message: String },
    #[error("{0}")]
    Disagreement(String),
    #[error("interrupted")]
    Interrupted(crate::platform::termination::Request),
    #[error(
        "the system refused to start a process or a thread for a measurement: {0}. \
         Each counts against `ulimit -u`"
    )]
    NoProcess(std::io::Error),
    #[error(
        "--with dotnet needs `dotnet` on PATH. Install the .NET 10 SDK from https://dot.net/download, \
         or as your package manager's dotnet-sdk"
    )]
    NoDotnet,
    #[error(
        "--with dotnet cannot run {0}, because it uses the engine. .NET has no UnityEngine, and Mini's needs \
         the code that its compiler writes for each script. Leave --with dotnet out: `clr` models .NET's collector"
    )]
    EngineOnDotnet(String),
    #[error("cannot run a measurement: {0}")]
    Io(#[from] std::io::Error),
    #[error("cannot read a run's statistics: {0}")]
    Statistics(#[from] serde_json::Error),
}
