//! The settings that every generational collector has.

use crate::gc::{self, SpecError, format_size, parse_size};
use crate::object::layout::WORD;
use crate::platform;

#[derive(Clone, Copy)]
pub struct Settings {
    /// The most bytes that one refill hands out, unless the object needs more.
    pub(super) quantum: usize,
    pub(super) background: bool,
    pub(super) collect: bool,
    /// Whether compiled code takes an object from the buffer itself. Otherwise it has the runtime do so.
    pub(super) compiled_new: bool,
}

impl Settings {
    pub fn read(given: &mut gc::Settings) -> Result<Settings, SpecError> {
        // A buffer stays below the size of a large object, so that none can be made inline.
        let quantum = given.size("quantum", "8K", 32..=64 << 10)? / WORD * WORD;
        let background = given.switch("background", "on")?;
        let collect = given.switch("collect", "on")?;
        let compiled_new = given.switch("compiled-new", "on")?;
        Ok(Settings { quantum, background, collect, compiled_new })
    }
}

/// Reads a fixed budget for gen0: a size from 1K to 64G.
pub fn parse_gen0_size(text: &str) -> Option<usize> {
    parse_size(text).ok().filter(|size| (1 << 10..=64 << 30).contains(size))
}

/// The settings for a collection after every so many bytes, which a thread gets in four buffers.
pub fn tiny_settings(bytes: usize) -> String {
    format!("gen0={},quantum={}", format_size(bytes), format_size(bytes / 4))
}

/// The size of the last-level cache, or a common one if the system does not tell. Nurseries are sized by it.
pub fn cache_size() -> usize {
    platform::cache_size().unwrap_or(8 << 20)
}
