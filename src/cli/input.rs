//! Reading a program.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use super::Failure;
use crate::events::units::size;
use crate::lab::examples::Example;
use crate::platform::streams::Input;
use crate::syntax;
use crate::syntax::limits::MAX_SOURCE_BYTES;
use crate::vm::{self, Source};

/// Reads a source file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Source, Failure> {
    let is_stdin = path == "-";
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let bytes = if is_stdin { read_to_limit(Input) } else { File::open(path).and_then(read_to_limit) };
    match bytes {
        Ok(bytes) => decode(name, &bytes),
        Err(error) => Err(Failure::Unreadable { reason: explain(&error, &name), name, line: None }),
    }
}

/// Reads a program that other processes will run. Its errors are reported here, once, before any of them starts.
pub fn read_checked(path: &Path) -> Result<Source, Failure> {
    let source = read(path)?;
    vm::check(Source { name: source.name.clone(), text: source.text.clone() })?;
    Ok(source)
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
        (ErrorKind::IsADirectory, _) => "it is a folder, and a program is one file".to_owned(),
        _ => error.to_string(),
    }
}

/// A file is UTF-8, unless a byte order mark says that it is UTF-16. Comments may be in any encoding.
fn decode(name: String, bytes: &[u8]) -> Result<Source, Failure> {
    if bytes.len() > MAX_SOURCE_BYTES {
        let reason = format!("it is larger than the limit of {}", size(MAX_SOURCE_BYTES));
        return Err(Failure::Unreadable { name, reason, line: None });
    }
    let (text, encoding, has_bad_bytes) = encoding_rs::UTF_8.decode(bytes);
    if has_bad_bytes && let Some(line) = syntax::first_line_of_code_with(char::REPLACEMENT_CHARACTER, &text) {
        let reason =
            format!("line {line} is not valid {}; save the file with the UTF-8 encoding", encoding.name());
        return Err(Failure::Unreadable { name, reason, line: Some(line) });
    }
    Ok(Source { name, text: text.into_owned() })
}
