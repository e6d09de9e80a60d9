//! Names compiled code for Linux's `perf`, which looks for `/tmp/perf-PID.map`.

use std::io::{self, Write};
use std::ops::Range;

/// Writes a line for each symbol: its address and size in hexadecimal, then its name.
pub fn write(symbols: &[(Range<usize>, String)]) -> io::Result<()> {
    // Anyone can write to `/tmp`, so replace what has this name instead of writing through it.
    let mut file = tempfile::NamedTempFile::new_in("/tmp")?;
    for (addresses, name) in symbols {
        writeln!(file, "{:x} {:x} {name}", addresses.start, addresses.len())?;
    }
    file.persist(format!("/tmp/perf-{}.map", std::process::id()))?;
    Ok(())
}
