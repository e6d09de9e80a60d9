//! Standard input, output and error, whatever they have been connected to.
//!
//! Another process that shares a pipe or a terminal can make it non-blocking. A read or a write then
//! fails where it would have waited, so these do the waiting themselves.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::mem;
use std::time::Duration;

use crate::platform::request;

/// How long after a request to end the process a write still waits for its reader.
const PATIENCE: Duration = Duration::from_secs(1);
/// How often a write that is waiting looks for such a request.
const CHECK_MILLISECONDS: i32 = 100;
const NO_TIMEOUT: i32 = -1;

/// Standard input.
pub struct Input;

impl Input {
    /// The next line with its `\n`. It is empty at the end of the input.
    pub fn read_line() -> io::Result<Vec<u8>> {
        let mut input = io::stdin().lock();
        let mut line = Vec::new();
        // An attempt that fails leaves what it has read in `line`.
        when_readable(|| input.read_until(b'\n', &mut line))?;
        Ok(line)
    }

    /// What has been typed at the terminal, without waiting for Enter. It may be nothing, unless `waits`.
    pub fn read_keys(waits: bool) -> io::Result<Vec<u8>> {
        const CONTROL_C: u8 = 3;
        let mut input = io::stdin().lock();
        let mut keys = Vec::new();
        // SAFETY: all zeroes is a valid `termios`, and the call only writes to it.
        let by_lines = unsafe {
            let mut settings: libc::termios = mem::zeroed();
            if libc::tcgetattr(libc::STDIN_FILENO, &mut settings) != 0 {
                return Err(io::Error::last_os_error());
            }
            settings
        };
        // Ctrl-C arrives as a key too, so that it cannot end the process with the terminal in this state.
        let mut by_keys = by_lines;
        by_keys.c_lflag &= !(libc::ICANON | libc::ECHO | libc::ISIG);
        by_keys.c_cc[libc::VMIN] = waits.into();
        by_keys.c_cc[libc::VTIME] = 0;
        set_terminal(&by_keys);
        let outcome = when_readable(|| input.fill_buf().map(|typed| keys.write(typed))?);
        set_terminal(&by_lines);
        input.consume(outcome?);
        if keys.contains(&CONTROL_C) {
            // SAFETY: this only sends the signal that the terminal would have sent.
            unsafe { libc::kill(libc::getpid(), libc::SIGINT) };
            keys.retain(|&key| key != CONTROL_C);
        }
        Ok(keys)
    }
}

fn set_terminal(settings: &libc::termios) {
    // SAFETY: the call only reads `settings`.
    unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, settings) };
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        when_readable(|| io::stdin().read(buffer))
    }
}

fn when_readable(mut read: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
    loop {
        match read() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                poll(libc::STDIN_FILENO, libc::POLLIN, NO_TIMEOUT)?;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// Standard output or error, with no buffer.
///
/// A reader that has stopped reading must not keep the process from ending when it is asked to. So a
/// write waits for room before it starts, and soon after a request it fails with `TimedOut`.
#[derive(Clone, Copy)]
pub struct Output {
    descriptor: i32,
    /// Whether it can be full until somebody reads, as a pipe can and a file cannot.
    has_reader: bool,
}

impl Output {
    pub fn standard() -> Output {
        Output::of(libc::STDOUT_FILENO)
    }

    pub fn error() -> Output {
        Output::of(libc::STDERR_FILENO)
    }

    fn of(descriptor: i32) -> Output {
        // SAFETY: all zeroes is a valid `stat`, and the call only writes to it.
        let kind = unsafe {
            let mut status: libc::stat = mem::zeroed();
            libc::fstat(descriptor, &mut status);
            status.st_mode & libc::S_IFMT
        };
        // SAFETY: this only asks how the descriptor was opened.
        let access = unsafe { libc::fcntl(descriptor, libc::F_GETFL) } & libc::O_ACCMODE;
        Output { descriptor, has_reader: kind != libc::S_IFREG && access != libc::O_RDONLY }
    }

    /// Whether this is a pipe whose other end has been closed.
    pub fn is_broken(self) -> bool {
        poll(self.descriptor, libc::POLLOUT, 0)
            .is_ok_and(|events| events & (libc::POLLERR | libc::POLLHUP) != 0)
    }

    fn wait_for_room(self) -> io::Result<()> {
        while poll(self.descriptor, libc::POLLOUT, CHECK_MILLISECONDS)? == 0 {
            if request::requested().is_some_and(|request| request.age() > PATIENCE) {
                return Err(ErrorKind::TimedOut.into());
            }
        }
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A pipe that has any room has room for this much.
        let length = if self.has_reader { bytes.len().min(libc::PIPE_BUF) } else { bytes.len() };
        loop {
            if self.has_reader {
                self.wait_for_room()?;
            }
            // SAFETY: the kernel reads `length` bytes, and `bytes` has at least that many.
            let written = unsafe { libc::write(self.descriptor, bytes.as_ptr().cast(), length) };
            match usize::try_from(written).map_err(|_| io::Error::last_os_error()) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                result => return result,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether a write failed only because nobody reads any more, as when `head` has seen enough.
pub fn is_unread(error: &io::Error) -> bool {
    match error.kind() {
        ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => true,
        ErrorKind::TimedOut => request::requested().is_some(),
        // A launcher may "close" a stream by leaving a file there that is open only for reading.
        _ => error.raw_os_error() == Some(libc::EBADF),
    }
}

/// Waits for one of `events`, and returns those that happened. A timeout or a signal gives none.
fn poll(descriptor: i32, events: i16, milliseconds: i32) -> io::Result<i16> {
    let mut watched = libc::pollfd { fd: descriptor, events, revents: 0 };
    // SAFETY: the kernel is given one `pollfd`, and told so.
    if unsafe { libc::poll(&mut watched, 1, milliseconds) } >= 0 {
        return Ok(watched.revents);
    }
    let error = io::Error::last_os_error();
    if error.kind() == ErrorKind::Interrupted { Ok(0) } else { Err(error) }
}
