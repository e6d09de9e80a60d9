//! The program's standard output and error.
//!
//! Output to a file or a pipe is buffered, because a system call for each line would swamp what
//! most programs measure. Output to a terminal is not.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::platform::streams::{self, Output};

const BUFFER_SIZE: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

pub(super) struct Console {
    /// `None` once the program has ended. What its remaining threads write is then dropped.
    output: Mutex<Option<BufWriter<Output>>>,
    error: Output,
    is_terminal: bool,
}

impl Console {
    pub fn new() -> Console {
        let output = Mutex::new(Some(BufWriter::with_capacity(BUFFER_SIZE, Output::standard())));
        Console { output, error: Output::error(), is_terminal: io::stdout().is_terminal() }
    }

    /// Writes `text` in one piece, whatever other threads write.
    pub fn write(&self, stream: Stream, text: &[u8]) -> io::Result<()> {
        let Some(output) = &mut *self.output() else { return Ok(()) };
        if stream == Stream::Error {
            // Both streams may lead to one place, where they should arrive in order.
            output.flush()?;
            let mut error_stream = self.error;
            return match error_stream.write_all(text) {
                // The program goes on for as long as its results have a reader.
                Err(error) if streams::is_unread(&error) && !output.get_ref().is_broken() => Ok(()),
                written => written,
            };
        }
        output.write_all(text)?;
        if self.is_terminal { output.flush() } else { Ok(()) }
    }

    pub fn flush(&self) -> io::Result<()> {
        self.output().as_mut().map_or(Ok(()), Write::flush)
    }

    pub fn close(&self) -> io::Result<()> {
        self.output().take().as_mut().map_or(Ok(()), Write::flush)
    }

    fn output(&self) -> MutexGuard<'_, Option<BufWriter<Output>>> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
