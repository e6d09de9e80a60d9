//! Finds each peer, builds its side of a row, and gives the command that runs it.
//!
//! `dotnet`, `javac`, `java` and `cc` are looked for on `PATH`, and libgc wherever `cc` finds it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::rows::{Runtime, Side, Work, twin};

/// Why one side of a row cannot run.
pub enum Unready {
    /// The peer is not installed, so its rows are skipped.
    Missing(String),
    /// The peer is installed and the build failed, which is an error.
    Broken(String),
}

impl From<io::Error> for Unready {
    fn from(error: io::Error) -> Unready {
        Unready::Broken(format!("cannot prepare a peer: {error}"))
    }
}

pub fn command(side: &Side, mini: &Path) -> Result<Command, Unready> {
    let work = &side.work;
    fs::create_dir_all(built(""))?;
    let mut command = match side.runtime {
        Runtime::Mini(collector) => {
            let mut command = Command::new(mini);
            command.args(["run", "--gc", collector]).arg(&work.source).arg("--");
            command
        }
        Runtime::Dotnet => dotnet(work)?,
        Runtime::Libgc => libgc(work)?,
        Runtime::Java => java(work)?,
        Runtime::BareC => return bare_c(work),
    };
    command.args(&work.arguments);
    Ok(command)
}

fn libgc(work: &Work) -> Result<Command, Unready> {
    let has_header = ["-fsyntax-only", "-include", "gc/gc.h", "-x", "c", "/dev/null"];
    if let Err(Unready::Broken(_)) = run_tool(Command::new("cc").args(has_header)) {
        return Err(Unready::Missing("`cc` finds no gc/gc.h (install libgc-dev)".into()));
    }
    let mut command = compile_c("twins", &["-lgc"])?;
    command.arg(work.name());
    Ok(command)
}

/// The loop has one mode, so it takes only the thread count and the object count.
fn bare_c(work: &Work) -> Result<Command, Unready> {
    let mut command = compile_c("floor", &[])?;
    command.args(&work.arguments[1..]);
    Ok(command)
}

fn compile_c(name: &str, libraries: &[&str]) -> Result<Command, Unready> {
    let mut cc = Command::new("cc");
    cc.args(["-O2", "-fwrapv", "-pthread"]).arg(twin(name).with_extension("c"));
    run_tool(cc.arg("-o").arg(built(name)).args(libraries))?;
    Ok(Command::new(built(name)))
}

fn java(work: &Work) -> Result<Command, Unready> {
    run_tool(Command::new("javac").arg("-d").arg(built("java")).arg(twin("Bench.java")))?;
    let mut command = Command::new("java");
    command.args(["-XX:+UseSerialGC", "-cp"]).arg(built("java")).arg("Bench").arg(work.name());
    Ok(command)
}

const IMPLICIT_USINGS: &str = "global using System; global using System.Collections.Generic;
global using System.Linq; global using System.Threading; global using System.Threading.Tasks;";

const RUNTIME_CONFIGURATION: &str = r#"{"runtimeOptions": {
    "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
    "configProperties": {"System.Globalization.Invariant": true}}}"#;

/// Calls the SDK's compiler directly: `dotnet build` would want a project and a package feed.
fn dotnet(work: &Work) -> Result<Command, Unready> {
    let sdk = dotnet_sdk()?;
    let assembly = built(&work.name()).with_extension("dll");
    fs::write(assembly.with_extension("runtimeconfig.json"), RUNTIME_CONFIGURATION)?;
    fs::write(built("usings.cs"), IMPLICIT_USINGS)?;

    let mut csc = dotnet_command(&sdk.join("Roslyn/bincore/csc.dll"));
    csc.args(["-nologo", "-noconfig", "-nostdlib", "-optimize", "-warn:0"]);
    csc.arg(format!("-out:{}", assembly.display()));
    for library in reference_assemblies(&sdk)? {
        csc.arg(format!("-r:{}", library.display()));
    }
    run_tool(csc.arg(built("usings.cs")).arg(&work.source))?;
    Ok(dotnet_command(&assembly))
}

fn dotnet_command(assembly: &Path) -> Command {
    let mut command = Command::new("dotnet");
    command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1").arg(assembly);
    command
}

/// The folder of the newest .NET 10 SDK. `dotnet` lists each as `VERSION [PARENT FOLDER]`.
fn dotnet_sdk() -> Result<PathBuf, Unready> {
    let listing = run_tool(Command::new("dotnet").arg("--list-sdks"))?;
    let newest = listing.lines().rfind(|line| line.starts_with("10."));
    let found = newest.and_then(|line| line.strip_suffix(']')?.split_once(" ["));
    let (version, parent) = found.ok_or(Unready::Missing("`dotnet` has no SDK 10".into()))?;
    Ok(Path::new(parent).join(version))
}

fn reference_assemblies(sdk: &Path) -> Result<Vec<PathBuf>, Unready> {
    let packs = files_in(&sdk.join("../../packs/Microsoft.NETCore.App.Ref"))?;
    let folder = packs.iter().map(|pack| pack.join("ref/net10.0")).find(|folder| folder.is_dir());
    let folder = folder.ok_or(Unready::Missing("`dotnet` has no reference pack 10".into()))?;
    let mut files = files_in(&folder)?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "dll"));
    Ok(files)
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// Runs a compiler or the like, and returns its standard output.
fn run_tool(command: &mut Command) -> Result<String, Unready> {
    let tool = command.get_program().display().to_string();
    let finished = command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Unready::Missing(format!("no `{tool}` on PATH")),
        _ => Unready::Broken(format!("cannot run `{tool}`: {error}")),
    })?;
    let output = String::from_utf8_lossy(&finished.stdout).into_owned();
    if finished.status.success() {
        return Ok(output);
    }
    let errors = String::from_utf8_lossy(&finished.stderr);
    Err(Unready::Broken(format!("`{tool}` failed:\n{output}{errors}")))
}

fn built(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers").join(name)
}
