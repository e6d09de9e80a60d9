//! The flags that `compare`, `study`, `profile` and `heap` share, and the delivery of their reports.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::Failure;
use super::folder::is_source_name;
use super::output::{self, Destination};
use crate::gc::parse_duration;
use crate::lab::report::Report;

#[derive(Args)]
pub struct ReportFlags {
    /// Write the results as JSON. With no FILE, or -, to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", help_heading = "Reports")]
    json: Option<PathBuf>,
    /// Write the report as Markdown
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", help_heading = "Reports")]
    markdown: Option<PathBuf>,
    /// Write the report as one offline web page
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    html: Option<PathBuf>,
}

/// Where a report will go, checked before there is one.
pub struct Reports {
    json: Option<Destination>,
    markdown: Option<Destination>,
    pub html: Option<Destination>,
    /// If so, the terminal report goes to standard error.
    is_stdout_taken: bool,
}

impl ReportFlags {
    pub fn check(&self, inputs: &[PathBuf]) -> Result<Reports, Failure> {
        Ok(self.check_with(&None, inputs)?.0)
    }

    /// The same for a command that has one more output, which it writes itself.
    pub fn check_with(
        &self,
        other: &Option<PathBuf>,
        inputs: &[PathBuf],
    ) -> Result<(Reports, Option<Destination>), Failure> {
        let [json, markdown, html, other] =
            output::destinations([&self.json, &self.markdown, &self.html, other], inputs)?;
        let is_stdout_taken = [&json, &markdown, &html, &other].contains(&&Some(Destination::Stdout));
        Ok((Reports { json, markdown, html, is_stdout_taken }, other))
    }
}

impl Reports {
    /// Tries every destination even if one fails, because the measurements took long to make.
    pub fn deliver(self, report: &Report, json: &serde_json::Value) -> Result<(), Failure> {
        let shown = if self.is_stdout_taken {
            output::tell(&report.terminal());
            Ok(())
        } else {
            output::print_styled(&report.terminal())
        };
        let written = [
            self.json.map(|file| file.write_json(json)),
            self.markdown.map(|file| file.write(&report.markdown())),
            self.html.map(|file| file.write(&report.html())),
        ];
        written.into_iter().flatten().chain([shown]).collect()
    }
}

/// In `--json game.mini`, the file is the program and not where the JSON should go. So is the folder in
/// `--json game`, unless a program has been named already.
pub fn keep_programs_from_flags(words: &mut [OsString]) {
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    for next in 1..end {
        let flag = &words[next - 1];
        if flag != "--json" && flag != "--markdown" {
            continue;
        }
        let path = Path::new(&words[next]);
        let has_program = words[..next].iter().skip(2).any(|word| word == "-" || Path::new(word).exists());
        if is_source_name(path) || (path.is_dir() && !has_program) {
            words[next - 1].push("=-");
        }
    }
}

/// Reads `--timeout`, where a bare number is seconds.
pub fn parse_timeout(text: &str) -> Result<Duration, String> {
    match parse_duration(text).or_else(|error| parse_duration(&format!("{text}s")).map_err(|_| error)) {
        Ok(Duration::ZERO) => Err("a run needs some time".to_owned()),
        parsed => parsed.map_err(|error| error.to_string()),
    }
}
