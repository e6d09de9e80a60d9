//! The diagnosis: what, if anything, a program does that its collector finds hard.
//!
//! It is made from a run's [`Stats`] alone, and names no collector. [`costs`] divides the collector's time
//! among the causes, [`time`] reports those that took enough of it, and [`memory`] looks at what full
//! collections found.

mod costs;
mod memory;
#[cfg(test)]
mod tests;
mod time;

pub use self::costs::Costs;
use super::stats::Stats;

impl Stats {
    /// Adds the causes that cost time, worst first, and then those that cost memory. A healthy program has none.
    pub fn diagnosed(mut self) -> Stats {
        self.diagnosis = time::findings(&self);
        self.diagnosis.extend(memory::findings(&self));
        self
    }
}
