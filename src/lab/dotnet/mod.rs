//! `--with dotnet`: a Mini file is a C# file, so the real CoreCLR can run it too.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{Error, process};
use crate::vm::Source;

const BUILD_LIMIT: Duration = Duration::from_secs(600);

/// The C# compiler's code for a type that is declared twice.
const ALREADY_DECLARED: &str = "CS0101";

/// The SDK looks for settings in every folder above a project, and some can run commands. Above ours is
/// one such as `/tmp`, where anyone may write. These searches end at the nearest file, so each gets an
/// empty one. `program.csproj` turns off those that would go on.
const EMPTY_SETTINGS: [(&str, &str); 6] = [
    ("Directory.Build.props", "<Project />"),
    ("Directory.Build.targets", "<Project />"),
    ("Directory.Packages.props", "<Project />"),
    ("Directory.Build.rsp", ""),
    ("global.json", "{}"),
    ("nuget.config", "<configuration />"),
];

/// Builds a program in an empty folder, and returns its assembly. `label` names the build in errors.
pub fn build(label: &str, program: &Source, folder: &Path) -> Result<PathBuf, Error> {
    // A `#!` line is only for C# files that are run without a project.
    let text = program.text.trim_start_matches('\u{feff}');
    let source = text.strip_prefix("#!").map_or(text.to_owned(), |rest| format!("//{rest}"));
    fs::write(folder.join("program.cs"), source)?;
    fs::write(folder.join("timer.cs"), include_str!("timer.cs"))?;
    fs::write(folder.join("program.csproj"), include_str!("program.csproj"))?;
    for (name, text) in EMPTY_SETTINGS {
        fs::write(folder.join(name), text)?;
    }

    let burst = folder.join("burst.cs");
    fs::write(&burst, include_str!("burst.cs"))?;
    match compile(label, folder) {
        // Only the compiler can tell a declaration from a mention in a comment or a string.
        Err(Error::Failed { message, .. }) if message.contains(ALREADY_DECLARED) => {
            fs::remove_file(burst)?;
            compile(label, folder)
        }
        built => built,
    }
}

fn compile(label: &str, folder: &Path) -> Result<PathBuf, Error> {
    let mut command = dotnet();
    command.current_dir(folder).args(["build", "--configuration", "Release", "--output", "out"]);
    // Nothing is downloaded, and no compiler server stays behind.
    command.args(["--source", ".", "--disable-build-servers", "--nologo", "--verbosity", "quiet"]);
    match process::run(label, &mut command, BUILD_LIMIT) {
        Err(Error::Io(error)) if error.kind() == ErrorKind::NotFound => Err(Error::NoDotnet),
        built => built.map(|_| folder.join("out/program.dll")),
    }
}

/// The command that runs an assembly from [`build`], which writes its figures to `results`.
pub fn run_command(assembly: &Path, results: &Path) -> Command {
    let mut command = dotnet();
    command.arg(assembly).env("MINI_RESULTS", results);
    command
}

fn dotnet() -> Command {
    let mut command = Command::new("dotnet");
    command.env("DOTNET_CLI_TELEMETRY_OPTOUT", "1").env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    command.env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1");
    command
}
