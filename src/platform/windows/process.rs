//! This process and its children, on Windows.

use std::fs::File;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::path::Path;
use std::process::Command;
use std::sync::Once;
use std::time::Duration;
use std::{env, ptr};

use tempfile::NamedTempFile;
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Console::{
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, SetConsoleMode,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes, TerminateProcess};

use super::machine::{TICKS_PER_SECOND, ticks_of};

/// Has a console obey the escape codes for colours and the cursor, as other systems' terminals do.
pub fn prepare() {
    for stream in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        let mut mode = 0;
        // SAFETY: the first call writes only to `mode`, and both fail for what is no console.
        unsafe {
            if GetConsoleMode(stream, &mut mode) != 0 {
                SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
            }
        }
    }
}

/// Has the system kill the child when this process ends, however it ends.
///
/// This process joins a *job*, and so every later child is born into it. The job's only handle closes with this process.
pub fn end_with_parent(_: &mut Command) {
    static JOIN: Once = Once::new();
    JOIN.call_once(|| {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let size = size_of_val(&limits) as u32;
        // SAFETY: the second call is given the structure that it is told of. If there is no job, both others fail.
        unsafe {
            let job = CreateJobObjectW(ptr::null(), ptr::null());
            SetInformationJobObject(job, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size);
            AssignProcessToJobObject(job, GetCurrentProcess());
        }
    });
}

/// A command that runs this same executable. If that has no name, starting the command fails.
pub fn this_executable() -> Command {
    Command::new(env::current_exe().unwrap_or_default())
}

/// Writes `message` to standard error and ends the process, without allocating.
pub fn exit_at_once(message: &str, status: u8) -> ! {
    // SAFETY: the handle stays open, since the file is never dropped.
    let mut errors = ManuallyDrop::new(unsafe { File::from_raw_handle(io::stderr().as_raw_handle()) });
    _ = errors.write_all(message.as_bytes());
    terminate(status.into())
}

/// Unlike an ordinary exit, this waits for no lock that another thread may hold.
pub(super) fn terminate(status: u32) -> ! {
    loop {
        // SAFETY: ending the process has no preconditions.
        unsafe { TerminateProcess(GetCurrentProcess(), status) };
    }
}

/// A temporary file that can be renamed over `file`. Its folder decides who may read it.
pub fn draft_beside(file: &Path) -> io::Result<NamedTempFile> {
    NamedTempFile::new_in(file.parent().unwrap_or(file))
}

/// The processor time that all threads of the process have used.
pub fn processor_time() -> Duration {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the call writes only to these four.
    unsafe { GetProcessTimes(GetCurrentProcess(), &mut created, &mut ended, &mut kernel, &mut user) };
    Duration::from_secs((ticks_of(kernel) + ticks_of(user)) as u64) / TICKS_PER_SECOND as u32
}
