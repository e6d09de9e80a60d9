//! `mini check`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum, ValueHint};
use serde_json::json;

use super::failure::COMPILE_ERRORS;
use super::input::ProgramFlags;
use super::output::Destination;
use super::{Failure, Outcome};
use crate::syntax::{self, DiagnosticRecord};
use crate::vm;

#[derive(Args)]
#[command(after_help = "Examples:\n  mini check game.mini\n  mini check game.mini --format json")]
pub struct Check {
    /// The program: a file, a folder, or - for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    file: PathBuf,
    #[command(flatten)]
    program: ProgramFlags,
    /// How to report errors
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// With the source, on standard error
    Text,
    /// For editors, on standard output
    Json,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let source = self.program.read(&self.file).map(|program| program.source);
        if let Err(failure @ Failure::Unreadable { name, line, .. }) = &source
            && self.format == Format::Json
        {
            print_json(&[DiagnosticRecord {
                severity: "error",
                message: failure.to_string(),
                file: name.clone(),
                line: line.unwrap_or(1),
                column: 1,
                hint: None,
            }])?;
        }
        let diagnostics = match vm::check(source?) {
            Ok(()) => Vec::new(),
            Err(vm::Error::Rejected(rejected)) if self.format == Format::Json => {
                syntax::records(&rejected.sources, &rejected.diagnostics)
            }
            Err(error) => return Err(error.into()),
        };
        if self.format == Format::Json {
            print_json(&diagnostics)?;
        }
        Ok(if diagnostics.is_empty() { ExitCode::SUCCESS } else { COMPILE_ERRORS.into() })
    }
}

fn print_json(diagnostics: &[DiagnosticRecord]) -> Result<(), Failure> {
    Destination::Stdout.write_json(&json!({ "version": 1, "diagnostics": diagnostics }))
}
