//! Runs the built `mini` command the way a user would, for every test that works from the outside.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

/// Far more than any test needs. It turns a hang into a failure that names the command.
const TIMEOUT: Duration = Duration::from_secs(180);

/// What a finished process left behind.
#[derive(Debug)]
pub struct Finished {
    /// The exit status, or `None` if a signal ended the process.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A `mini` command with these arguments and no input, to be run from the crate's root.
pub fn mini<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mini"));
    command.args(arguments).current_dir(env!("CARGO_MANIFEST_DIR")).stdin(Stdio::null());
    command
}

/// Runs a command to its end. Output goes to files, which unlike pipes never fill up.
pub fn finish(command: &mut Command) -> Finished {
    let (stdout, stderr) = (tempfile::tempfile().unwrap(), tempfile::tempfile().unwrap());
    command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let in_time = child.wait_timeout(TIMEOUT).unwrap().is_some();
    if !in_time {
        child.kill().unwrap();
    }
    let status = child.wait().unwrap().code();
    assert!(in_time, "no answer in {TIMEOUT:?} from {command:?}");
    Finished { status, stdout: contents(stdout), stderr: contents(stderr) }
}

fn contents(mut file: File) -> String {
    let mut text = String::new();
    file.rewind().unwrap();
    file.read_to_string(&mut text).unwrap();
    // So one expectation serves every system. `tests/cli/windows.rs` checks the line ends themselves.
    if cfg!(windows) { text.replace("\r\n", "\n") } else { text }
}
