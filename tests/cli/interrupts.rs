//! Signals. A program's output and statistics survive them, and no child outlives an experiment.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus, Stdio};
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
    send(signal, &parent);
    parent.wait().unwrap()
}

fn send(signal: &str, child: &Child) {
    finish(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())])).exits(0);
}

/// Starts a program, and returns when it has written a line to standard error.
fn start(command: &mut Command) -> Child {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[track_caller]
fn fatal_signal(child: &mut Child) -> Option<i32> {
    wait_until(|| child.try_wait().unwrap().is_some());
    child.wait().unwrap().signal()
}

#[test]
fn a_signal_ends_a_run_only_after_its_output_and_reports() {
    // The third thread shows from outside that the line is in the buffer, without flushing it.
    let program = r#"
        Console.Error.WriteLine("started");
        Console.WriteLine("last words");
        new Thread(() => { while (true) GC.KeepAlive(new byte[1000]); }).Start();
        Thread.Sleep(-1);"#;
    let folder = Folder::with(&[("a.mini", program)]);
    for (collector, name, number) in [("boehm", "INT", 2), ("clr", "TERM", 15), ("boehm", "HUP", 1)] {
        let words = format!("run a.mini --gc {collector} --stats --stats-json s.json --trace t.json");
        let mut child = start(&mut folder.command(&words));
        wait_until(|| fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count() >= 3);
        // `timeout` sends its signal twice.
        send(name, &child);
        send(name, &child);
        assert_eq!(fatal_signal(&mut child), Some(number));
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.stdout, b"last words\n");
        assert_contains(&String::from_utf8_lossy(&output.stderr), collector);
        assert_eq!(versioned(&folder.read("s.json"))["exit_status"], 128 + number);
        assert_contains(&folder.read("t.json"), "traceEvents");
        assert_eq!(folder.names(), ["a.mini", "s.json", "t.json"]);
        fs::remove_file(folder.path("t.json")).unwrap();
    }
}

#[test]
fn a_reader_that_has_stopped_reading_costs_neither_the_ending_nor_the_statistics() {
    let program = r#"Console.Error.WriteLine("started"); Console.WriteLine(new string('x', 1 << 24));"#;
    let folder = Folder::with(&[("a.mini", program)]);
    let mut child = start(&mut folder.command("run a.mini --stats-json s.json"));
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    send("TERM", &child);
    assert_eq!(fatal_signal(&mut child), Some(15));
    assert_eq!(versioned(&folder.read("s.json"))["exit_status"], 143);
}

#[test]
fn a_report_that_can_never_be_written_does_not_keep_a_signal_waiting() {
    let folder = Folder::with(&[("a.mini", FOREVER)]);
    finish(Command::new("mkfifo").arg(folder.path("unread"))).exits(0);
    let mut child = start(&mut folder.command("run a.mini --stats-json unread"));
    send("TERM", &child);
    assert_eq!(fatal_signal(&mut child), Some(15));
}

#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let folder = Folder::with(&[("a.mini", r#"Console.Error.WriteLine("started"); Console.ReadLine();"#)]);
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"trap '' HUP; exec "$0" a.mini"#, env!("CARGO_BIN_EXE_mini")]);
    let mut child = start(shell.current_dir(&folder.0).stdin(Stdio::piped()));
    send("HUP", &child);
    child.stdin.as_mut().unwrap().write_all(b"go on\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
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
