//! Runs generated programs in several ways that must all give the same result.
//!
//! No one knows what a generated program should print. But the collector and the optimiser must not change
//! it, so a difference between two runs is a bug in Mini. Each seed is one test.
//!
//! | Variable | Effect |
//! |---|---|
//! | `MINI_SEEDS=100..200` | Uses these seeds, or just one, instead of the quick batch |
//! | `MINI_BINARY=PATH` | Tests that `mini` instead of the one built with the tests |
//! | `MINI_WRITE=FILE` | Runs nothing, and writes the programs as one file. Its argument picks a seed |
//! | `MINI_PEER=PATH` | Also compares with this program, which .NET has built from that file |

mod generator;
#[path = "../support/mod.rs"]
mod support;

use std::ops::Range;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use support::{Finished, finish, mini};

/// The last of them has the method that is too large to optimise.
const QUICK_BATCH: Range<u64> = 20..40;

/// The exceptions that may end a program, without `System.` and `Exception`.
const FAULTS: [&str; 9] = [
    "IndexOutOfRange",
    "ArgumentOutOfRange",
    "NullReference",
    "InvalidCast",
    "DivideByZero",
    "Overflow",
    "InvalidOperation",
    "TypeInitialization",
    "Runtime.CompilerServices.SwitchExpression",
];

fn main() -> ExitCode {
    let seeds = env::var("MINI_SEEDS").map_or(QUICK_BATCH, |text| parse_seeds(&text));
    if let Some(path) = env::var_os("MINI_WRITE") {
        fs::write(path, generator::file(seeds)).expect("MINI_WRITE names a file that can be written");
        return ExitCode::SUCCESS;
    }
    let trials = seeds.map(|seed| Trial::test(format!("seed_{seed}"), move || all_ways_agree(seed)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn parse_seeds(text: &str) -> Range<u64> {
    let number = |text: &str| text.parse().expect("MINI_SEEDS is a number, or a range such as 100..200");
    match text.split_once("..") {
        Some((start, end)) => number(start)..number(end),
        None => number(text)..number(text) + 1,
    }
}

fn all_ways_agree(seed: u64) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("generated.mini");
    fs::write(&path, generator::file(seed..seed + 1))?;

    let plainest = if seed.is_multiple_of(2) { "--gc boehm --no-opt" } else { "--gc clr --no-opt" };
    let expected = run(&path, plainest);
    if !ends_properly(&expected, seed) {
        return Err(format!("`{plainest}` ended with {:?}:\n{}", expected.status, expected.stderr).into());
    }
    if let Some(peer) = env::var_os("MINI_PEER") {
        let theirs = finish(Command::new(peer).arg(seed.to_string()));
        agree((".NET", &outline(&theirs)), (plainest, &outline(&expected)))?;
    }
    let plain = ["boehm", "clr", "fast"].map(|collector| format!("--gc {collector}"));
    let stressed = plain.clone().map(|flags| flags + " --gc-stress --gc-verify");
    for flags in plain.iter().chain(&stressed) {
        // A fault's stack trace is compared too: inlining must not show in it.
        agree((plainest, &transcript(&expected)), (flags, &transcript(&run(&path, flags))))?;
    }
    Ok(())
}

/// Each side is a way to run, and what it gave.
fn agree((first, expected): (&str, &str), (second, actual): (&str, &str)) -> Result<(), Failed> {
    match expected.lines().zip(actual.lines()).find(|(left, right)| left != right) {
        Some((left, right)) => {
            Err(format!("`{first}` gave\n  {left}\nbut `{second}` gave\n  {right}").into())
        }
        None => Ok(()),
    }
}

fn run(path: &Path, flags: &str) -> Finished {
    let mut command = env::var_os("MINI_BINARY").map_or_else(|| mini([]), Command::new);
    finish(command.arg("run").args(flags.split(' ')).arg(path))
}

/// A program runs to its last line, or else to one of the faults that the generator leaves room for.
fn ends_properly(finished: &Finished, seed: u64) -> bool {
    let is_fault =
        |name| finished.stderr.starts_with(&format!("Unhandled exception. System.{name}Exception"));
    match finished.status {
        Some(0) => finished.stdout.ends_with(&format!("end of {seed}\n")),
        Some(70) => FAULTS.into_iter().any(is_fault),
        _ => false,
    }
}

/// The status comes last, so that neither of two transcripts can be just the start of the other.
fn transcript(finished: &Finished) -> String {
    format!("{}{}\nexit status {:?}", finished.stdout, finished.stderr, finished.status)
}

/// What Mini and .NET have in common: the output, and the type of the exception that ended it.
fn outline(finished: &Finished) -> String {
    format!("{}then {:?}", finished.stdout, finished.stderr.split(':').next())
}
