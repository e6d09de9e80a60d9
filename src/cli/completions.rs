//! `mini completions`.

use std::process::ExitCode;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Mini, Outcome, output};

#[derive(Args)]
#[command(after_help = "Example:\n  mini completions bash > ~/.local/share/bash-completion/completions/mini")]
pub struct Completions {
    /// The shell that will read them
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Outcome {
        // The generator panics if its writer fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Mini::command(), "mini", &mut script);
        output::print(&String::from_utf8_lossy(&script))?;
        Ok(ExitCode::SUCCESS)
    }
}
