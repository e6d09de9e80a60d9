//! This process and its children, on macOS.

use std::env;
use std::process::Command;

pub use crate::platform::unix::process::{draft_beside, exit_at_once, processor_time};

pub fn prepare() {}

/// macOS cannot tie a child to its parent. The parent ends it on any signal but `kill -9`.
pub fn end_with_parent(_: &mut Command) {}

/// A command that runs this same executable. If that has no name, starting the command fails.
pub fn this_executable() -> Command {
    Command::new(env::current_exe().unwrap_or_default())
}
