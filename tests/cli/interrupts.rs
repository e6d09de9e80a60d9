//! However an experiment ends, no child outlives it.

use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::*;

/// The children are known by their command lines, which name scratch files in the folder.
fn has_child(folder: &Folder) -> bool {
    let scratch = folder.path("mini-").display().to_string();
    let command_lines = fs::read_dir("/proc").unwrap().map(|entry| fs::read(entry?.path().join("cmdline")));
    command_lines.flatten().any(|line| String::from_utf8_lossy(&line).contains(&scratch))
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Signals `mini` alone, once it has a child. A terminal would signal the child too, which is the easy case.
fn interrupt(folder: &Folder, words: &str, signal: &str) -> ExitStatus {
    let mut parent = folder.command(words).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| has_child(folder) || parent.try_wait().unwrap().is_some());
    finish(Command::new("sh").args(["-c", &format!("kill -{signal} {}", parent.id())])).exits(0);
    parent.wait().unwrap()
}

#[test]
fn ctrl_c_leaves_no_child_and_no_file() {
    let folder = Folder::with(&[("a.mini", FOREVER)]);
    for (words, signal, status) in
        [("compare a.mini --html r.html", "INT", 130), ("study", "INT", 130), ("profile a.mini", "TERM", 143)]
    {
        assert_eq!(interrupt(&folder, words, signal).code(), Some(status));
        assert!(!has_child(&folder));
        assert_eq!(folder.names(), ["a.mini"]);
    }
}

#[test]
fn even_kill_9_takes_the_child_along() {
    let folder = Folder::with(&[("a.mini", FOREVER)]);
    assert_eq!(interrupt(&folder, "compare a.mini", "KILL").signal(), Some(9));
    wait_until(|| !has_child(&folder));
}

#[test]
fn an_experiment_outlives_the_file_that_it_was_started_from() {
    let folder = Folder::with(&[("a.mini", "Thread.Sleep(100);")]);
    // Copied by another process, because a file that any of our threads has open for writing cannot be run.
    finish(Command::new("cp").arg(env!("CARGO_BIN_EXE_mini")).arg(folder.path("old"))).exits(0);
    let mut command = Command::new(folder.path("old"));
    command.args(["compare", "a.mini", "--runs=1"]).current_dir(&folder.0).stdout(Stdio::null());
    let mut parent = command.spawn().unwrap();
    fs::remove_file(folder.path("old")).unwrap();
    assert!(parent.wait().unwrap().success());
}

#[test]
fn a_child_that_hangs_is_stopped_and_named() {
    let folder = Folder::with(&[("a.mini", FOREVER)]);
    folder.mini("compare a.mini --timeout 0.5").exits(1).tells("boehm was still running after 500ms");
    assert!(!has_child(&folder));
    assert_eq!(folder.names(), ["a.mini"]);
}
