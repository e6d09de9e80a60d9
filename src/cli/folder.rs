//! Finding the files of a program.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Failure;

/// Where a .NET build leaves its output, which has generated C# in it.
const SKIPPED_FOLDERS: [&str; 2] = ["bin", "obj"];

pub fn is_source_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "mini" || extension == "cs")
}

/// The files that these paths stand for, in order. A file that several paths or links lead to comes once.
pub fn files_in<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.to_owned());
            continue;
        }
        let known = files.len();
        search(path, &mut HashSet::new(), &mut files)?;
        if files.len() == known {
            return Err(Failure::unreadable(path, "it is a folder with no .mini or .cs file in it"));
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(identity(file)));
    Ok(files)
}

/// Goes through the entries in order of name, so that a program is the same on every disk.
fn search(folder: &Path, searched: &mut HashSet<PathBuf>, files: &mut Vec<PathBuf>) -> Result<(), Failure> {
    // A link may lead back to a folder above it.
    if !searched.insert(identity(folder)) {
        return Ok(());
    }
    let mut entries = entries(folder).map_err(|error| Failure::unreadable(folder, error))?;
    entries.sort();
    for path in entries {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') {
            continue;
        }
        if path.is_dir() {
            if !SKIPPED_FOLDERS.contains(&&*name) {
                search(&path, searched, files)?;
            }
        } else if is_source_name(&path) {
            // Reading a pipe that nobody has named could wait for ever.
            if path.exists() && !path.is_file() {
                return Err(Failure::unreadable(&path, "it is not a regular file"));
            }
            files.push(path);
        }
    }
    Ok(())
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// The same however the path is spelt. One that leads nowhere will be reported when it is read.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
