//! `--with dotnet`: a Mini program is a C# program, so the real CoreCLR can run it too.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{Error, process};
use crate::events::table::printable;
use crate::vm::{Source, SourceText};

const BUILD_LIMIT: Duration = Duration::from_secs(600);

/// A file that gives .NET what Mini has built in.
struct Supplement {
    name: &'static str,
    text: &'static str,
    /// The C# compiler's code for the error that it can cause in a program that does not need it.
    clash: &'static str,
}

const SUPPLEMENTS: [Supplement; 2] = [
    // A type is declared twice.
    Supplement { name: "burst.cs", text: include_str!("burst.cs"), clash: "CS0101" },
    // A name is ambiguous: these namespaces have far more types in .NET, such as `Timer`.
    Supplement { name: "usings.cs", text: include_str!("usings.cs"), clash: "CS0104" },
];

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
    for (index, file) in program.files.iter().enumerate() {
        // The compiler takes the files in the order of their names.
        fs::write(folder.join(format!("program{index:06}.cs")), as_csharp(file, &program.symbols))?;
    }
    fs::write(folder.join("timer.cs"), include_str!("timer.cs"))?;
    fs::write(folder.join("program.csproj"), include_str!("program.csproj"))?;
    for (name, text) in EMPTY_SETTINGS {
        fs::write(folder.join(name), text)?;
    }

    for supplement in &SUPPLEMENTS {
        fs::write(folder.join(supplement.name), supplement.text)?;
    }

    // Only the compiler can tell whether a supplement clashes with the program.
    loop {
        let built = compile(label, folder);
        let Err(Error::Failed { message, .. }) = &built else { return built };
        let clashes = |it: &&Supplement| message.contains(it.clash) && folder.join(it.name).exists();
        let Some(supplement) = SUPPLEMENTS.iter().find(clashes) else {
            // A program that names the engine still builds if it brings an engine of its own.
            return if program.names_engine() {
                Err(Error::EngineOnDotnet(program.name.clone()))
            } else {
                built
            };
        };
        fs::remove_file(folder.join(supplement.name))?;
    }
}

/// The file with its symbols, and with its own name and lines for .NET's errors and stack traces.
fn as_csharp(file: &SourceText, symbols: &[String]) -> String {
    let defines: String = symbols.iter().map(|symbol| format!("#define {symbol}\n")).collect();
    // A directive has no escapes, so nothing that would end its string or its line can stay.
    let name = printable(&file.name).replace(['"', '\u{2028}', '\u{2029}'], " ");
    // A `#!` line is only for C# files that are run without a project.
    let text = file.text.trim_start_matches('\u{feff}');
    let comment = if text.starts_with("#!") { "//" } else { "" };
    format!("{defines}#line 1 \"{name}\"\n{comment}{text}")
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
