//! The runtime and the collectors under compiled code. Mechanisms are shown by counts and events, never by
//! how long something took.

mod finalizers;
mod limits;
mod measuring;
mod mechanisms;
mod sabotage;
#[path = "../support/mod.rs"]
mod support;
#[cfg(target_os = "linux")]
mod ulimit;
mod waiting;

use std::fs;

use serde_json::Value;
use support::{Finished, finish, mini};
use tempfile::TempDir;

const COLLECTORS: [&str; 3] = ["boehm", "clr", "fast"];

/// A source, saved in a folder of its own.
struct Program(TempDir);

impl Program {
    fn new(source: &str) -> Program {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.mini"), source).unwrap();
        Program(folder)
    }

    /// `words` are what follows `--gc`.
    fn run(&self, words: &str) -> Finished {
        finish(mini(["run", "a.mini", "--gc"]).args(words.split_whitespace()).current_dir(&self.0))
    }

    /// The output of a run that must succeed.
    fn output(&self, words: &str) -> String {
        succeeded(self.run(words))
    }

    /// What a run that must succeed writes to the file of `flag`.
    fn report(&self, flag: &str, words: &str) -> Value {
        self.output(&format!("{words} {flag} report.json"));
        serde_json::from_slice(&fs::read(self.0.path().join("report.json")).unwrap()).unwrap()
    }

    fn stats(&self, words: &str) -> Value {
        self.report("--stats-json", words)
    }
}

#[track_caller]
fn succeeded(finished: Finished) -> String {
    assert_eq!(finished.status, Some(0), "{finished:?}");
    finished.stdout
}

#[track_caller]
fn assert_ends(finished: Finished, status: i32, message: &str) {
    assert!(
        finished.status == Some(status) && finished.stderr.contains(message),
        "no `{message}` in {finished:?}"
    );
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn texts<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    items(list).iter().map(|item| item[field].as_str().unwrap()).collect()
}
