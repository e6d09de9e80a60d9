//! Writing to the terminal and to files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use super::Failure;
use super::folder::is_source_name;
use crate::platform::process::draft_beside;
use crate::platform::streams::{self, Output};

/// Writes to standard output, byte for byte.
pub fn print(text: &str) -> Result<(), Failure> {
    Destination::Stdout.write(text)
}

/// Writes to standard output. ANSI styles are kept only on a terminal, and never under `NO_COLOR`.
pub fn print_styled(text: &str) -> Result<(), Failure> {
    print(&styled_for(AutoStream::choice(&io::stdout()), text))
}

/// Writes to standard error, with styles as for [`print_styled`]. If that fails there is no one to tell.
pub fn tell(text: &str) {
    let _ = Output::error().write_all(styled_for(AutoStream::choice(&io::stderr()), text).as_bytes());
}

fn styled_for(choice: ColorChoice, text: &str) -> String {
    if choice == ColorChoice::Never {
        anstream::adapter::strip_str(text).to_string()
    } else {
        text.to_owned()
    }
}

/// Where a flag such as `--json FILE` leads.
#[derive(PartialEq)]
pub enum Destination {
    Stdout,
    /// A regular file, which is replaced whole or not at all.
    File(PathBuf),
    /// A device or a pipe, which must be written to and never replaced.
    Stream(PathBuf),
}

/// Checks a command's output paths before it starts, so that a long run is not lost to a typing mistake.
pub fn destinations<const N: usize>(
    paths: [&Option<PathBuf>; N],
    inputs: &[PathBuf],
) -> Result<[Option<Destination>; N], Failure> {
    let inputs: Vec<_> =
        inputs.iter().filter_map(|input| input.canonicalize().ok()).map(Destination::File).collect();
    let mut checked = [const { None }; N];
    for (index, path) in paths.into_iter().enumerate() {
        let Some(path) = path else { continue };
        let refuse = |reason: &str| Failure::Usage(format!("cannot write {}: {reason}", path.display()));
        let destination = Destination::open(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => refuse("its folder does not exist"),
            ErrorKind::IsADirectory => refuse("it is a folder"),
            kind => refuse(&kind.to_string()),
        })?;
        let leads_to_a_program = matches!(&destination, Destination::File(file) if is_source_name(file));
        if inputs.contains(&destination) || is_source_name(path) || leads_to_a_program {
            return Err(refuse("that would replace a program with a report"));
        }
        if checked.iter().flatten().any(|earlier| *earlier == destination) {
            return Err(refuse("two outputs would go there"));
        }
        checked[index] = Some(destination);
    }
    Ok(checked)
}

impl Destination {
    fn open(path: &Path) -> io::Result<Destination> {
        if path == "-" || path == "/dev/stdout" {
            return Ok(Destination::Stdout);
        }
        // These stand for files that are already open, and perhaps half written.
        let is_descriptor = path == "/dev/stderr" || path.starts_with("/dev/fd");
        let file = match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Ok(metadata) if is_descriptor || !metadata.is_file() => {
                return Ok(Destination::Stream(path.into()));
            }
            Ok(_) => File::options().write(true).open(path).and_then(|_| path.canonicalize())?,
            Err(error)
                if error.kind() != ErrorKind::NotFound
                    || path.to_string_lossy().ends_with(std::path::is_separator) =>
            {
                return Err(error);
            }
            Err(_) => match fs::read_link(path) {
                Ok(target) => return Destination::open(&path.with_file_name(target)),
                Err(_) => new_file(path)?,
            },
        };
        draft_beside(&file)?;
        Ok(Destination::File(file))
    }

    pub fn write(&self, text: &str) -> Result<(), Failure> {
        self.write_with(|to| to.write_all(text.as_bytes()))
    }

    /// For what may be too large to hold in memory.
    pub fn copy_from(&self, file: &Path) -> Result<(), Failure> {
        self.write_with(|to| io::copy(&mut File::open(file)?, to).map(drop))
    }

    fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        self.judge(match self {
            Destination::Stdout => write(&mut Output::standard()),
            Destination::Stream(path) => {
                File::options().append(true).open(path).and_then(|mut to| write(&mut to))
            }
            Destination::File(path) => draft_beside(path).and_then(|mut draft| {
                write(&mut draft)?;
                Ok(draft.persist(path).map(drop)?)
            }),
        })
    }

    pub fn write_json(&self, value: &impl Serialize) -> Result<(), Failure> {
        self.stream(|to| {
            serde_json::to_writer(&mut *to, value)?;
            writeln!(to)
        })
    }

    /// For what is made in many small pieces, and is never held whole.
    pub fn stream(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        self.write_with(|to| {
            let mut buffered = io::BufWriter::with_capacity(1 << 16, to);
            write(&mut buffered)?;
            buffered.flush()
        })
    }

    /// A reader such as `head` closes its pipe when it has seen enough, which is no failure.
    fn judge(&self, written: io::Result<()>) -> Result<(), Failure> {
        match (written, self) {
            (Ok(()), _) => Ok(()),
            (Err(error), _) if streams::is_unread(&error) => Ok(()),
            (Err(error), Destination::Stdout) => {
                Err(Failure::Unwritable { name: "standard output".into(), error })
            }
            (Err(error), Destination::File(path) | Destination::Stream(path)) => {
                Err(Failure::Unwritable { name: path.display().to_string(), error })
            }
        }
    }
}

/// The one name of a file that does not exist yet, however the way to its folder was spelt.
fn new_file(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
    Ok(folder.canonicalize()?.join(name))
}
