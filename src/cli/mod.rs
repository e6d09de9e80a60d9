//! The `mini` command: arguments, files and the terminal. Each subcommand has a file.
//!
//! Standard output belongs to the program or to the report that was asked for. All else goes to
//! standard error.

mod check;
mod choices;
mod compare;
mod completions;
mod dump;
mod examples;
mod explain;
mod failure;
mod folder;
mod frames;
mod heap;
mod input;
mod output;
mod profile;
mod reports;
mod run;
mod study;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::events::table::printable;
use crate::gc::{COLLECTORS, CollectorSpec};
use crate::lab;
use crate::platform::termination;
use failure::Failure;

const EXAMPLES: &str = "\
Examples:
  mini examples allocate > allocate.mini          Get a program to try
  mini allocate.mini                              Run it
  mini run --gc boehm --stats allocate.mini -- 4  Run it with an argument, under the other collector
  mini compare allocate.mini --threads 1,2,4,8    See which collector is faster, and why
  mini profile allocate.mini                      Find the lines that allocate";

/// Runs a subset of C# under a Boehm-style or a CoreCLR-style garbage collector, and compares them.
#[derive(Parser)]
#[command(name = "mini", version, after_help = EXAMPLES)]
#[command(
    override_usage = "mini <COMMAND>\n       mini [OPTIONS] <FILE> [-- ARGS]    (short for `mini run`)"
)]
struct Mini {
    #[command(subcommand)]
    command: Command,
}

// Only the command that is chosen has its flags defined, which takes time.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compile and run a program
    Run(run::Run),
    /// Report every error in a program without running it
    Check(check::Check),
    /// Run a program under several collectors, and say which is faster and why
    Compare(compare::Compare),
    /// Run the allocation workloads, and report on each claim about the two collectors
    Study(study::Study),
    /// Say what each line costs in allocating and collecting
    Profile(profile::Profile),
    /// Say what holds the memory: leaks, gaps and stale words
    Heap(heap::Heap),
    /// Print one stage of the compiler
    Dump(dump::Dump),
    /// Write the explorer page: the compiler's stages and the heap, beside the source
    Explain(explain::Explain),
    /// List the bundled programs, or print one
    Examples(examples::Examples),
    /// Print a shell's completions for mini
    Completions(completions::Completions),
}

/// A command's exit status, or why it could not do its work.
type Outcome = Result<ExitCode, Failure>;

/// Runs the `mini` command with this process's arguments, and returns its exit status.
///
/// A program's background threads may still be running then, so the process should end.
pub fn main() -> ExitCode {
    crate::platform::process::prepare();
    let outcome = parse(std::env::args_os().collect()).map_or_else(answer_for_clap, execute);
    // An experiment that a signal has stopped says so, and has an exit status for it.
    let has_answered_signal = matches!(outcome, Err(Failure::Lab(lab::Error::Interrupted(_))));
    let status = outcome.unwrap_or_else(|failure| {
        output::tell(&failure.message());
        failure.exit_status()
    });
    if !has_answered_signal {
        termination::obey();
    }
    status
}

fn execute(mini: Mini) -> Outcome {
    match mini.command {
        Command::Run(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Compare(command) => command.execute(),
        Command::Study(command) => command.execute(),
        Command::Profile(command) => command.execute(),
        Command::Heap(command) => command.execute(),
        Command::Dump(command) => command.execute(),
        Command::Explain(command) => command.execute(),
        Command::Examples(command) => command.execute(),
        Command::Completions(command) => command.execute(),
    }
}

/// Prints the help, the version or a mistake in the arguments, as all other output is printed.
fn answer_for_clap(answer: clap::Error) -> Outcome {
    let text = answer.render().ansi().to_string();
    if answer.use_stderr() {
        output::tell(&text);
    } else {
        output::print_styled(&text)?;
    }
    Ok(ExitCode::from(answer.exit_code() as u8))
}

/// `run` may be left out, unless the first word looks more like a misspelt command.
fn parse(mut words: Vec<OsString>) -> Result<Mini, clap::Error> {
    if let Some(first) = words.get(1) {
        let word = first.to_string_lossy();
        if !Command::has_subcommand(&word) && !["help", "--help", "-h", "--version", "-V"].contains(&&*word) {
            if input::is_bare_word(first.as_ref()) {
                return Err(unknown_command(&word));
            }
            words.insert(1, "run".into());
        }
    }
    reports::keep_programs_from_flags(&mut words);
    let mini = Mini::try_parse_from(&words)?;
    let after_dashes = words.iter().skip_while(|&word| word != "--").skip(1).count();
    let mut before_dashes = mini.command.arguments().iter().rev().skip(after_dashes);
    match before_dashes.rfind(|word| folder::is_source_name(Path::new(word))) {
        Some(file) => Err(file_as_argument(file)),
        None => Ok(mini),
    }
}

impl Command {
    /// The program's arguments, for the commands that take them without `--` too.
    fn arguments(&self) -> &[String] {
        match self {
            Command::Run(command) => &command.arguments,
            Command::Profile(command) => &command.arguments,
            Command::Heap(command) => &command.arguments,
            Command::Explain(command) => &command.arguments,
            _ => &[],
        }
    }
}

fn file_as_argument(file: &str) -> clap::Error {
    let file = printable(file);
    Mini::command().error(
        ErrorKind::UnknownArgument,
        format!(
            "`{file}` would be an argument, and not a part of the program. To compile it too, write \
             `--include {file}`, or name a folder of files. To pass it as an argument, put -- before it"
        ),
    )
}

fn unknown_command(word: &str) -> clap::Error {
    let mut mini = Mini::command();
    let names = mini.get_subcommands().map(clap::Command::get_name).collect::<Vec<_>>().join(", ");
    mini.error(
        ErrorKind::InvalidSubcommand,
        format!("`{word}` is not a command or a file; the commands are {names}"),
    )
}

/// The long help of `--gc`: every collector, with its settings at their defaults.
fn collectors_help() -> String {
    let mut help = "A collector, and any settings to change. These are the defaults:".to_owned();
    for spec in COLLECTORS.iter().filter_map(|collector| collector.name.parse::<CollectorSpec>().ok()) {
        let settings: Vec<_> = spec.settings().iter().map(|(key, value)| format!("{key}={value}")).collect();
        help += format!("\n  {spec}:{}", settings.join(",")).trim_end_matches(':');
    }
    help
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definitions_are_consistent() {
        Mini::command().debug_assert();
    }
}
