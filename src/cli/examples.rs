//! `mini examples`.

use std::process::ExitCode;

use clap::Args;

use super::{Failure, Outcome, output};
use crate::lab::examples::{EXAMPLES, Example};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  mini examples shatter > shatter.mini\n  mini examples shatter | mini compare -"
)]
pub struct Examples {
    /// The program to print
    name: Option<String>,
}

impl Examples {
    pub fn execute(self) -> Outcome {
        let text = match self.name {
            None => EXAMPLES
                .iter()
                .map(|example| format!("{:<19} {}\n", example.name, example.summary()))
                .collect(),
            Some(name) => Example::named(&name).ok_or_else(|| unknown(&name))?.text.to_owned(),
        };
        output::print(&text)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn unknown(name: &str) -> Failure {
    let names: Vec<_> = EXAMPLES.iter().map(|example| example.name).collect();
    Failure::Usage(format!("there is no example `{name}`; the examples are {}", names.join(", ")))
}
