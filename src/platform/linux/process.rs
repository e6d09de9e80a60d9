//! This process and its children, on Linux.

use std::os::unix::process::CommandExt;
use std::process::Command;

pub use crate::platform::unix::process::{draft_beside, exit_at_once, processor_time};

/// Call this before starting any thread.
pub fn prepare() {
    super::rations::spare_address_space();
}

/// Has the system kill the child if the thread that starts it dies first, even by `kill -9`.
pub fn end_with_parent(command: &mut Command) {
    // SAFETY: between `fork` and `exec` the closure makes one system call, and neither locks nor allocates.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
}

/// A command that runs this same executable, even if a rebuild or an upgrade has since replaced its file.
pub fn this_executable() -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.arg0("mini");
    command
}
