//! Every way in which a command can fail, and its exit status.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::builder::styling::AnsiColor;

use crate::events::table::printable;
use crate::gc::SetupError;
use crate::platform::ExitWhenFull;
use crate::{explain, lab, syntax, vm};

// The last three are the conventional ones of `sysexits.h`.
const FAILED: u8 = 1;
const BAD_USAGE: u8 = 2;
pub const COMPILE_ERRORS: u8 = 65;
const UNREADABLE: u8 = 66;
const FAULT: u8 = 70;

#[global_allocator]
static ALLOCATOR: ExitWhenFull = ExitWhenFull {
    message: "error: Mini itself ran out of memory; if `ulimit -v` sets a limit, raise it\n",
    status: FAULT,
};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error("cannot read {name}: {reason}")]
    Unreadable { name: String, reason: String, line: Option<u32> },
    #[error("cannot write {name}: {error}")]
    Unwritable { name: String, error: io::Error },
    #[error(transparent)]
    Vm(#[from] vm::Error),
    #[error(transparent)]
    Lab(#[from] lab::Error),
}

impl From<explain::Error> for Failure {
    fn from(error: explain::Error) -> Failure {
        match error {
            explain::Error::Vm(error) => Failure::Vm(error),
            explain::Error::Usage(message) => Failure::Usage(message),
        }
    }
}

impl Failure {
    pub fn unreadable(path: &Path, reason: impl ToString) -> Failure {
        Failure::Unreadable { name: path.display().to_string(), reason: reason.to_string(), line: None }
    }

    /// What to tell the user. It has ANSI styles.
    pub fn message(&self) -> String {
        let red = AnsiColor::Red.on_default().bold();
        match self {
            Failure::Vm(vm::Error::Rejected(rejected)) => {
                syntax::render(&rejected.sources, &rejected.diagnostics)
            }
            failure => {
                let lines: Vec<_> = failure.to_string().trim_end().lines().map(printable).collect();
                format!("{red}error{red:#}: {}\n", lines.join("\n"))
            }
        }
    }

    pub fn exit_status(&self) -> ExitCode {
        ExitCode::from(match self {
            Failure::Usage(_)
            | Failure::Vm(vm::Error::Frames(_) | vm::Error::Setup(SetupError::NothingToSabotage { .. })) => {
                BAD_USAGE
            }
            Failure::Unreadable { .. } => UNREADABLE,
            Failure::Vm(vm::Error::Rejected(_)) => COMPILE_ERRORS,
            Failure::Vm(_) => FAULT,
            Failure::Lab(lab::Error::Interrupted(request)) => request.exit_status(),
            Failure::Unwritable { .. } | Failure::Lab(_) => FAILED,
        })
    }
}
