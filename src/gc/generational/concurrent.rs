//! The heap as a step of a background collection has it, while the program runs.

use super::generation::Generation;
use super::lock::{Guard, SpinLock};
use super::map::HeapMap;
use super::space::Space;
use crate::events::Impact;
use crate::gc::Recorder;
use crate::platform;
use crate::threads::Mutator;

/// The thread holds the collector's lock, so no pause comes before the step ends.
pub struct Concurrent<'a> {
    pub recorder: &'a mut Recorder,
    pub effort: Effort,
    pub map: &'a HeapMap,
    pub generations: &'a mut [Generation; 3],
    pub(super) thread: &'a Mutator,
    pub(super) space: &'a SpinLock<Space>,
}

/// Who takes a step, and so how large it should be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// The background thread. A young collection may have to wait for the step to end.
    Background,
    /// A thread of the program, which cannot go on meanwhile.
    Urgent,
    /// `--gc-stress`, which wants even a tiny heap left half marked.
    Least,
}

impl<'a> Concurrent<'a> {
    /// Takes the allocation lock, which must not be held for long.
    pub fn space(&self) -> Guard<'a, Space> {
        self.space.lock(self.thread)
    }

    pub fn phase<R>(&mut self, name: &'static str, work: impl FnOnce(&mut Self) -> R) -> R {
        let start = platform::now();
        let result = work(self);
        self.recorder.add_phase(name, Impact::Concurrent, start);
        result
    }
}
