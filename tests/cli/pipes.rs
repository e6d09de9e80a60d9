//! Standard streams that are closed, or that another process has made non-blocking.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use super::*;

const CHATTY: &str =
    r#"for (int i = 0; i < 3; i++) { Console.Error.WriteLine("note"); Console.WriteLine(i); } return 7;"#;

fn broken_pipe() -> io::PipeWriter {
    io::pipe().unwrap().1
}

/// Our end and the child's of a pair of sockets, which unlike a pipe safe Rust can make non-blocking.
fn non_blocking() -> (UnixStream, UnixStream) {
    let (ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    (ours, theirs)
}

/// Gives a child the time to find its stream not ready. One that is slower only makes the test easier.
#[track_caller]
fn assert_waits(child: &mut Child) {
    assert_eq!(child.wait_timeout(Duration::from_millis(300)).unwrap(), None);
}

#[test]
fn a_closed_standard_error_does_not_end_the_program() {
    let folder = Folder::with(&[("a.mini", CHATTY)]);
    let read_only = fs::File::open(folder.path("a.mini")).unwrap();
    for closed in [Stdio::from(broken_pipe()), read_only.into()] {
        let output =
            folder.command("run a.mini --stats --gc-log --gc-stress").stderr(closed).output().unwrap();
        assert_eq!((output.status.code(), &*output.stdout), (Some(7), &b"0\n1\n2\n"[..]));
    }
}

#[test]
fn a_program_ends_when_neither_stream_has_a_reader() {
    let folder =
        Folder::with(&[("a.mini", r#"for (int i = 0; i < 99; i++) Console.Error.WriteLine(i); return 7;"#)]);
    let status = folder.command("a.mini").stdout(broken_pipe()).stderr(broken_pipe()).status().unwrap();
    assert_eq!(status.code(), Some(0));
}

#[test]
fn every_command_waits_for_room_in_a_full_non_blocking_stream() {
    let long = "for (int i = 0; i < 100_000; i++) Console.WriteLine(i);";
    let files =
        [("long.mini", long), ("chatty.mini", CHATTY), ("faulty.mini", FAULTY), ("wrong.mini", MISTYPED)];
    let folder = Folder::with(&files);
    for words in [
        "long.mini",
        "chatty.mini",
        "faulty.mini",
        "check wrong.mini",
        "check wrong.mini --format json",
        "dump ast long.mini",
        "examples tour",
        "--help",
        "run --no-such-flag",
    ] {
        let (mut ours, mut theirs) = non_blocking();
        let filling: usize = std::iter::from_fn(|| theirs.write(&[0; 1024]).ok()).sum();
        let theirs = OwnedFd::from(theirs);
        let mut child =
            folder.command(words).stdout(theirs.try_clone().unwrap()).stderr(theirs).spawn().unwrap();
        assert_waits(&mut child);
        let mut received = Vec::new();
        ours.read_to_end(&mut received).unwrap();

        let file = fs::File::create(folder.path("expected")).unwrap();
        let expected = folder.command(words).stdout(file.try_clone().unwrap()).stderr(file).status().unwrap();
        assert_eq!(child.wait().unwrap(), expected, "{words}");
        assert!(received[filling..] == *folder.read("expected").as_bytes(), "{words}");
    }
}

#[test]
fn a_non_blocking_input_is_waited_for_even_within_a_line() {
    let echo = r#"for (string line; (line = Console.ReadLine()) != null;) Console.Write($"<{line}>");"#;
    let mixed = r#"Console.Write($"{Console.Read()} {Console.In.Peek()} <{Console.ReadLine()}><{Console.ReadLine()}>");
        Console.Write($"<{Console.In.ReadToEnd()}> {Console.Read()}");
        try { Console.ReadKey(); } catch (InvalidOperationException) { Console.Write(" no keys"); }"#;
    let folder = Folder::with(&[("echo.mini", echo), ("mixed.mini", mixed)]);
    for (words, pieces, expected) in [
        ("echo.mini", ["one\n\ntw", "o\nthree"], "<one><><two><three>"),
        ("mixed.mini", ["éa\rb", "c\r\nd\ne"], "233 97 <a><bc><d\ne> -1 no keys"),
        ("-", ["Console.Wr", "ite(1);"], "1"),
    ] {
        let (mut ours, theirs) = non_blocking();
        let mut child =
            folder.command(words).stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).spawn().unwrap();
        for piece in pieces {
            ours.write_all(piece.as_bytes()).unwrap();
            assert_waits(&mut child);
        }
        drop(ours);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*output.stdout), (Some(0), expected.as_bytes()));
    }
}
