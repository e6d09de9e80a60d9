//! This process: its clocks, its end, and the files that it makes.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

/// Writes `message` to standard error and ends the process, without allocating.
pub fn exit_at_once(message: &str, status: u8) -> ! {
    // SAFETY: the pointer and the length are those of one string.
    unsafe {
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        libc::_exit(status.into())
    }
}

/// A temporary file that can be renamed over `file`, with its permissions or those of any new file.
pub fn draft_beside(file: &Path) -> io::Result<NamedTempFile> {
    let permissions = fs::metadata(file).map_or(Permissions::from_mode(0o666), |old| old.permissions());
    tempfile::Builder::new().permissions(permissions).tempfile_in(file.parent().unwrap_or(file))
}

/// The processor time that all threads of the process have used.
pub fn processor_time() -> Duration {
    read_clock(libc::CLOCK_PROCESS_CPUTIME_ID)
}

pub fn read_clock(clock: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only to `time`.
    unsafe { libc::clock_gettime(clock, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// How many seconds the local time was ahead of UTC, at a moment counted from 1970.
pub fn local_offset(unix_seconds: i64) -> i32 {
    // SAFETY: all zeroes is a valid `tm`. The call reads its first argument, and writes only to `local`.
    unsafe {
        let mut local: libc::tm = std::mem::zeroed();
        libc::localtime_r(&unix_seconds, &mut local);
        local.tm_gmtoff as i32
    }
}
