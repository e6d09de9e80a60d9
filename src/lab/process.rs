//! Running one child process to its end, or to ours.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::Error;
use crate::platform::{self, termination};

/// Returns the child's standard output if it succeeds within `limit`. It never leaves the child behind.
pub fn run(label: &str, command: &mut Command, limit: Duration) -> Result<Output, Error> {
    platform::process::end_with_parent(command);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(explain)?;
    let (mut stdout, mut stderr) = (Output::default(), Output::default());
    let status = thread::scope(|scope| {
        let (stdout_pipe, stderr_pipe) = (child.stdout.take(), child.stderr.take());
        let read_stdout = || stdout_pipe.map(|pipe| stdout.read_from(pipe));
        let read_stderr = || stderr_pipe.map(|pipe| stderr.read_from(pipe));
        let status = thread::Builder::new()
            .spawn_scoped(scope, read_stdout)
            .and_then(|_| thread::Builder::new().spawn_scoped(scope, read_stderr))
            .and_then(|_| wait(&mut child, limit));
        child.kill().and_then(|()| child.wait()).and(status)
    })
    .map_err(explain)?;

    let label = label.to_owned();
    let message = || if stderr.tail.is_empty() { stdout.last_lines() } else { stderr.last_lines() };
    // Ctrl-C reaches the child too, so the signal is asked about before the child's status.
    match (termination::requested(), status) {
        (Some(request), _) => Err(Error::Interrupted(request)),
        (None, Some(status)) if status.success() => Ok(stdout),
        (None, Some(status)) => Err(Error::Failed { label, status, message: message() }),
        (None, None) => Err(Error::TimedOut { label, limit, message: message() }),
    }
}

/// Gives `None` if time ran out or a signal came.
fn wait(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    const SIGNAL_CHECK: Duration = Duration::from_millis(100);
    let start = Instant::now();
    while start.elapsed() < limit && termination::requested().is_none() {
        if let Some(status) = child.wait_timeout(SIGNAL_CHECK.min(limit.saturating_sub(start.elapsed())))? {
            return Ok(Some(status));
        }
    }
    Ok(None)
}

/// The system's words for a limit on processes are "resource temporarily unavailable", which help nobody.
fn explain(error: io::Error) -> Error {
    if error.kind() == ErrorKind::WouldBlock { Error::NoProcess(error) } else { Error::Io(error) }
}

/// What a child printed: a digest of all of it, and its end. A program that prints for ever fills nothing.
#[derive(Default)]
pub struct Output {
    digest: DefaultHasher,
    tail: VecDeque<u8>,
}

impl Output {
    const TAIL_BYTES: usize = 1 << 20;

    fn read_from(&mut self, mut pipe: impl Read) -> io::Result<u64> {
        io::copy(&mut pipe, self)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&Vec::from(self.tail.clone())).into_owned()
    }

    fn last_lines(&self) -> String {
        const LINES: usize = 60;
        let text = self.text();
        let lines: Vec<_> = text.lines().collect();
        lines[lines.len().saturating_sub(LINES)..].join("\n")
    }

    /// Describes how two outputs differ, if they do.
    pub fn difference(&self, other: &Output) -> Option<String> {
        if self.digest.finish() == other.digest.finish() {
            return None;
        }
        let (mine, theirs) = (self.text(), other.text());
        let lines = |text| str::split_inclusive(text, '\n').map(Some).chain([None]);
        let quote = |line: Option<&str>| {
            line.map_or("nothing".to_owned(), |line| format!("`{:.80}`", line.trim_end_matches(['\r', '\n'])))
        };
        Some(match lines(&mine).zip(lines(&theirs)).find(|(a, b)| a != b) {
            Some((a, b)) => format!("{} against {}", quote(a), quote(b)),
            None => "early in a long output".to_owned(),
        })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.digest.write(bytes);
        self.tail.extend(bytes);
        self.tail.drain(..self.tail.len().saturating_sub(Output::TAIL_BYTES));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(pieces: &[&str]) -> Output {
        let mut output = Output::default();
        pieces.iter().for_each(|piece| output.write_all(piece.as_bytes()).unwrap());
        output
    }

    #[test]
    fn outputs_are_compared_however_the_pipe_cut_them() {
        let whole = output(&["one\ntwo\n"]);
        assert_eq!(whole.difference(&output(&["on", "e\ntw", "o\n"])), None);
        assert_eq!(whole.difference(&output(&["one\n2\n"])).unwrap(), "`two` against `2`");
        assert_eq!(whole.difference(&output(&["one\n"])).unwrap(), "`two` against nothing");
    }

    #[test]
    fn a_difference_before_the_kept_tail_still_counts() {
        let long = "x".repeat(Output::TAIL_BYTES);
        assert_eq!(
            output(&["a", &long]).difference(&output(&["b", &long])).unwrap(),
            "early in a long output"
        );
    }
}
