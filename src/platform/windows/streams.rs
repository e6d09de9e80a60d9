//! Standard input, output and error on Windows.
//!
//! A console takes UTF-16, whatever its code page, and Rust's library converts to and from that. A file or a pipe gets
//! the UTF-8 as it is.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use windows_sys::Win32::System::Console::{CTRL_C_EVENT, GenerateConsoleCtrlEvent};

// The C library's way to read the keyboard, with no echo.
unsafe extern "C" {
    safe fn _kbhit() -> i32;
    safe fn _getwch() -> u16;
}

/// Standard input.
pub struct Input;

impl Input {
    /// The next line with its `\n`. It is empty at the end of the input.
    pub fn read_line() -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        io::stdin().lock().read_until(b'\n', &mut line)?;
        Ok(line)
    }

    /// What has been typed at the console, without waiting for Enter. It may be nothing, unless `waits`.
    pub fn read_keys(waits: bool) -> io::Result<Vec<u8>> {
        const CONTROL_C: u16 = 3;
        const NO_CONSOLE: u16 = 0xFFFF;
        while waits || _kbhit() != 0 {
            match _getwch() {
                NO_CONSOLE => break,
                // SAFETY: this only sends the event that the console would have sent.
                CONTROL_C => _ = unsafe { GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0) },
                // A key that is no character comes as two numbers. Alone, the second of these is an `à`.
                0 | 0xE0 if _kbhit() != 0 => return Ok(escape_code(_getwch()).into()),
                unit => return Ok(String::from_utf16_lossy(&[unit]).into_bytes()),
            }
        }
        Ok(Vec::new())
    }
}

/// What other systems' terminals send for a key, which is what the library reads.
fn escape_code(scan_code: u16) -> &'static str {
    match scan_code {
        71 => "\x1B[H",
        72 => "\x1B[A",
        73 => "\x1B[5~",
        75 => "\x1B[D",
        77 => "\x1B[C",
        79 => "\x1B[F",
        80 => "\x1B[B",
        81 => "\x1B[6~",
        82 => "\x1B[2~",
        83 => "\x1B[3~",
        _ => "\x1B[~",
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer)
    }
}

/// Standard output or error, with no buffer.
#[derive(Clone, Copy)]
pub enum Output {
    Standard,
    Error,
}

impl Output {
    pub fn standard() -> Output {
        Output::Standard
    }

    pub fn error() -> Output {
        Output::Error
    }

    /// Only a write can find out that a pipe has been closed.
    pub fn is_broken(self) -> bool {
        false
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Output::Standard => {
                let mut output = io::stdout().lock();
                output.write_all(bytes)?;
                output.flush()?;
            }
            Output::Error => io::stderr().write_all(bytes)?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether a write failed only because nobody reads any more, as when `more` has been quit.
pub fn is_unread(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset)
}
