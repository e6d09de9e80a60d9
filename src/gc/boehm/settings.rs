//! What `--gc boehm:KEY=VALUE` can change. The defaults are Unity's, but for `typed-work`.

use std::time::Duration;

use crate::gc::{self, SpecError};

/// bdwgc's limit.
const MAX_MARKERS: usize = 16;

#[derive(Clone, Copy)]
pub struct Settings {
    /// Whether there is a write barrier, and with it partial collections and marking in steps.
    pub incremental: bool,
    /// How long marking may keep the world stopped before it goes on in steps. `None` if it is
    /// never interrupted: as in bdwgc, several markers rule that out.
    pub time_limit: Option<Duration>,
    /// Whether marking goes on in the time that a frame leaves over, as it does in Unity with a target frame rate.
    pub spare_time: bool,
    /// The most collections from one full collection to the next.
    pub full_every: usize,
    /// The least number of bytes allocated between collections.
    pub min_trigger: usize,
    /// The least that a step of marking counts for scanning a typed object. bdwgc does not know the
    /// object's size there, and counts 256 bytes.
    pub typed_work: usize,
    pub thread_local: bool,
    /// Whether every `new` increments a global count, as in IL2CPP.
    pub count_objects: bool,
    pub markers: usize,
    pub collect: bool,
}

impl Settings {
    pub fn read(given: &mut gc::Settings) -> Result<Settings, SpecError> {
        let incremental = given.switch("incremental", "on")?;
        let slice = given.duration("slice", "3ms")?;
        let spare_time = given.switch("spare-time", "on")?;
        let full_every = given.count("full-every", "20", 1..=1_000_000)?;
        let min_trigger = given.size("min-trigger", "256K", 0..=1 << 40)?;
        let typed_work = given.size("typed-work", "0", 0..=4096)?;
        let thread_local = given.switch("thread-local", "off")?;
        let count_objects = given.switch("count-objects", "on")?;
        let markers = given.count("markers", "1", 1..=MAX_MARKERS)?;
        let collect = given.switch("collect", "on")?;
        let time_limit = (incremental && markers == 1).then_some(slice);
        Ok(Settings {
            incremental,
            time_limit,
            spare_time,
            full_every,
            min_trigger,
            typed_work,
            thread_local,
            count_objects,
            markers,
            collect,
        })
    }
}
