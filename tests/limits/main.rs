//! The limits in `docs/limits.md`: a program within them runs, and one past them is refused in little memory.

mod large;
mod refused;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};

/// Saves a program under `target/tmp/limits`, where it stays for anyone who wants to time it.
fn save(name: &str, source: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("limits");
    fs::create_dir_all(&folder).unwrap();
    let path = folder.join(format!("{name}.mini"));
    fs::write(&path, source).unwrap();
    path
}

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn nest(depth: usize, open: &str, middle: &str, close: &str) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}
