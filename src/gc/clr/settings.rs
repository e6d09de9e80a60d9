//! What `--gc clr:KEY=VALUE` can change. The defaults are .NET's.

use crate::gc::{self, SpecError, parse_size};
use crate::object::layout::WORD;

/// How gen0's budget is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gen0 {
    /// From the size of the last-level cache, as .NET does.
    Cache,
    Fixed(usize),
    /// Mini's own policy: see [`super::adaptive`].
    Adaptive,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub gen0: Gen0,
    /// The most bytes that one refill hands out, unless the object needs more.
    pub quantum: usize,
    pub background: bool,
    pub collect: bool,
}

impl Settings {
    pub fn read(given: &mut gc::Settings) -> Result<Settings, SpecError> {
        let expected = "`cache`, `adaptive` or a size from 1K to 64G";
        let gen0 = given.custom("gen0", "cache", expected, |text| match text {
            "cache" => Some(Gen0::Cache),
            "adaptive" => Some(Gen0::Adaptive),
            _ => parse_size(text).ok().filter(|size| (1 << 10..=64 << 30).contains(size)).map(Gen0::Fixed),
        })?;
        // A buffer stays below the size of a large object, so that none can be made inline.
        let quantum = given.size("quantum", "8K", 32..=64 << 10)? / WORD * WORD;
        let background = given.switch("background", "on")?;
        let collect = given.switch("collect", "on")?;
        Ok(Settings { gen0, quantum, background, collect })
    }
}
