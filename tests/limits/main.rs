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

/// A program that prints 1 from inside so many loops.
fn nested_loops(depth: usize) -> String {
    let loops = repeat(depth, |n| format!("for (int i{n} = 0; i{n} <= args.Length; i{n}++)\n"));
    format!("int total = 0;\n{loops}total++;\nConsole.WriteLine(total);")
}

/// A program that keeps `count` values alive, and prints `count`. Each is `value`, and `to_one` follows it to
/// make 1. `between` comes after each.
fn live_values(count: usize, value: &str, to_one: &str, between: &str) -> String {
    let values = repeat(count, |n| format!("var v{n} = {value}; {between}\n"));
    let uses = repeat(count, |n| format!("total += v{n}{to_one};\n"));
    format!("{values}int total = 0;\n{uses}Console.WriteLine(total);")
}
