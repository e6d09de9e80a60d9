//! The `mini` command, from the outside: what it prints, what it writes and how it exits.
//!
//! Nothing here asserts a speed. Where a test needs a slow side, its program sleeps.

mod compare;
mod course;
mod dump;
mod examples;
mod explain;
mod folders;
mod frames;
mod heap;
#[cfg(target_os = "linux")]
mod interrupts;
mod like;
#[cfg(unix)]
mod links;
mod outputs;
#[cfg(unix)]
mod pipes;
#[cfg(target_os = "linux")]
mod processes;
mod profile;
mod run;
#[path = "../support/mod.rs"]
mod support;
mod usage;
#[cfg(windows)]
mod windows;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use support::{Finished, finish, mini};
use tempfile::TempDir;

const HELLO: &str = r#"Console.WriteLine("hello");"#;
const FOREVER: &str = r#"Console.Error.WriteLine("waiting"); while (true) Thread.Sleep(1000);"#;
const FAULTY: &str = "int[] none = null;\nConsole.WriteLine(none.Length);";
const MISTYPED: &str = "int one = 1;\nint two = \"2\";";

/// A user's working folder.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `mini` with these space-separated words. Its scratch files go here too, so `names` shows any it leaves.
    fn command(&self, words: &str) -> Command {
        let mut command = mini(words.split_whitespace());
        command.current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        command.env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, self.0.path());
        command
    }

    fn mini(&self, words: &str) -> Finished {
        finish(&mut self.command(words))
    }
}

impl Finished {
    #[track_caller]
    fn exits(self, status: i32) -> Finished {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn prints(self, text: &str) -> Finished {
        assert_contains(&self.stdout, text);
        self
    }

    #[track_caller]
    fn tells(self, text: &str) -> Finished {
        assert_contains(&self.stderr, text);
        self
    }

    #[track_caller]
    fn json(&self) -> Value {
        versioned(&self.stdout)
    }
}

/// Line breaks count as spaces, because reports are wrapped.
#[track_caller]
fn assert_contains(text: &str, part: &str) {
    let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(unwrapped(text).contains(&unwrapped(part)), "no `{part}` in:\n{text}");
}

/// Every JSON output says which version of its format it has.
#[track_caller]
fn versioned(text: &str) -> Value {
    let value: Value = serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"));
    assert_eq!(value["version"], 1);
    value
}

#[track_caller]
fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is not a list"))
}

/// One field of each object in a list.
#[track_caller]
fn column(list: &Value, field: &str) -> Vec<Value> {
    items(list).iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}
