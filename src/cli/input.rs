//! Reading a program.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::choices::one_of;
use super::{Failure, folder};
use crate::events::frames::FramePlan;
use crate::events::units::size;
use crate::lab::examples::Example;
use crate::platform::streams::Input;
use crate::syntax;
use crate::syntax::limits::MAX_SOURCE_BYTES;
use crate::vm::{self, Like, Source, SourceText};

const STANDARD_INPUT: &str = "<stdin>";

/// What every command that takes a program lets the user add to it.
#[derive(Args)]
pub struct ProgramFlags {
    /// Add a file or a folder to the program. Repeat the flag for each
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    include: Vec<PathBuf>,
    /// Set a symbol for #if. Repeat the flag for each
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_symbol)]
    define: Vec<String>,
    /// Whose compiler and class library to allocate like [default: unity if the program uses UnityEngine, else dotnet]
    #[arg(long, value_name = "RUNTIME", value_parser = one_of(&[("dotnet", Like::Dotnet), ("unity", Like::Unity)]))]
    like: Option<Like>,
    /// How a command hands a whole program, as JSON, to a process of its own
    #[arg(long, hide = true)]
    staged: bool,
}

pub struct Program {
    pub source: Source,
    /// The files that it was read from, which no output may replace.
    pub paths: Vec<PathBuf>,
}

impl ProgramFlags {
    /// Reads a file, a folder, or standard input for `-`, and all that is included.
    pub fn read(&self, path: &Path) -> Result<Program, Failure> {
        if self.staged {
            return read_staged(path);
        }
        let mut source = Source {
            name: path.display().to_string(),
            files: Vec::new(),
            symbols: self.define.clone(),
            chosen_like: self.like,
        };
        let on_disk = Some(path).filter(|&path| path != "-");
        if on_disk.is_none() {
            source.name = STANDARD_INPUT.to_owned();
            source.files.push(decode(Path::new(STANDARD_INPUT), read_to_limit(Input))?);
        }
        let paths = folder::files_in(on_disk.into_iter().chain(self.include.iter().map(PathBuf::as_path)))?;
        for path in &paths {
            source.files.push(decode(path, File::open(path).and_then(read_to_limit))?);
        }
        Ok(Program { source, paths })
    }
}

impl Program {
    /// For a program that other processes will run. Its errors are reported here, once, before any of them starts.
    pub fn checked(self) -> Result<Source, Failure> {
        self.checked_with(&FramePlan::default())
    }

    /// The same, for a program that may be asked for frames.
    pub fn checked_with(self, frames: &FramePlan) -> Result<Source, Failure> {
        vm::lower_with_frames(self.source.clone(), frames)?;
        Ok(self.source)
    }
}

fn read_staged(path: &Path) -> Result<Program, Failure> {
    let json = fs::read(path).map_err(|error| Failure::unreadable(path, error))?;
    let source = serde_json::from_slice(&json).map_err(|error| Failure::unreadable(path, error))?;
    Ok(Program { source, paths: Vec::new() })
}

fn parse_symbol(text: &str) -> Result<String, &'static str> {
    let mut letters = text.chars();
    let starts_well = letters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first));
    if starts_well && letters.all(unicode_ident::is_xid_continue) && !["true", "false"].contains(&text) {
        Ok(text.to_owned())
    } else {
        Err("a symbol is a name such as UNITY_EDITOR, and has no value")
    }
}

/// Whether a word in a file's place neither is a file nor looks like one, so was meant as something else.
pub fn is_bare_word(path: &Path) -> bool {
    let word = path.to_string_lossy();
    !word.starts_with('-') && !word.contains(['.', '/']) && !path.exists()
}

/// Stops just past the limit, so that an endless input is refused as quickly as any other.
fn read_to_limit(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn explain(error: &io::Error, name: &str) -> String {
    match (error.kind(), Example::named(name)) {
        (ErrorKind::NotFound, Some(example)) => {
            format!("there is no such file; `mini examples {} > {name}` makes it", example.name)
        }
        (ErrorKind::NotFound, None) => "there is no such file".to_owned(),
        _ => error.to_string(),
    }
}

/// A file is UTF-8, unless a byte order mark says that it is UTF-16. Comments may be in any encoding.
fn decode(path: &Path, bytes: io::Result<Vec<u8>>) -> Result<SourceText, Failure> {
    // Windows reads `/` too, so a report can name a file in the same way on every system.
    let name = path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
    let bytes = bytes.map_err(|error| Failure::unreadable(path, explain(&error, &name)))?;
    if bytes.len() > MAX_SOURCE_BYTES {
        let reason = format!("it is larger than the limit of {}", size(MAX_SOURCE_BYTES));
        return Err(Failure::unreadable(path, reason));
    }
    let (text, encoding, has_bad_bytes) = encoding_rs::UTF_8.decode(&bytes);
    if has_bad_bytes && let Some(line) = syntax::first_line_of_code_with(char::REPLACEMENT_CHARACTER, &text) {
        let reason =
            format!("line {line} is not valid {}; save the file with the UTF-8 encoding", encoding.name());
        return Err(Failure::Unreadable { name, reason, line: Some(line) });
    }
    Ok(SourceText { name, text: text.into_owned() })
}
