//! What a collector adds to the generational heap: when to collect, and how.

use std::time::Duration;

use super::concurrent::Concurrent;
use super::pause::Pause;
use super::space::Space;

/// # Safety
/// Each collection keeps all that is reachable, updates every reference to what it moves, and leaves the
/// heap's invariants holding after every pause and every step.
pub unsafe trait Policy: Send {
    /// The oldest generation to collect now: `least`, or an older one that is due.
    fn generation_to_condemn(&mut self, pause: &Pause, least: u8) -> u8;

    /// Collects the generations up to `oldest`, which is 0 or 1.
    fn collect_young(&mut self, pause: &mut Pause, oldest: u8, how: Young);

    /// Collects all generations and the large heap. No background collection is under way.
    fn collect_everything(&mut self, pause: &mut Pause, how: Method);

    /// Whether gen2, which is due, had better be collected in the background than in this pause.
    fn prefers_background(&self, pause: &Pause) -> bool;

    /// The first pause of a background collection.
    fn begin_background(&mut self, pause: &mut Pause, how: Method);

    /// What the background collection does next. `None` if it has ended, or there is none.
    fn next_step(&self) -> Option<Step>;

    /// Takes a [`Step::Concurrent`].
    fn work_in_background(&mut self, heap: &mut Concurrent);

    /// Takes a [`Step::Pause`].
    fn pause_in_background(&mut self, pause: &mut Pause);

    /// Drops the background collection, for [`Policy::collect_everything`] to follow at once.
    fn abandon_background(&mut self, pause: &mut Pause);

    /// How many bytes may be allocated in gen0 until the next collection.
    fn gen0_budget(&self, space: &Space) -> usize;

    /// This is asked after each pause and each step.
    fn limits(&self) -> Limits;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Concurrent,
    /// The background thread first lets the program run until the clock reads `not_before`.
    Pause {
        not_before: Duration,
    },
}

/// The sizes at which a thread that allocates has to do some of the collector's work.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Of the large heap. The thread finishes a background collection, and starts another if need be.
    pub large: usize,
    /// A lower limit for the large heap, which holds only while the machine is short of memory.
    pub large_if_memory_is_short: usize,
    /// Of all objects. The thread takes a step of the background collection now and then.
    pub help_from: usize,
}

impl Limits {
    pub const NONE: Limits =
        Limits { large: usize::MAX, large_if_memory_is_short: usize::MAX, help_from: usize::MAX };
}

/// What is asked of a young collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Young {
    AsPolicySays,
    /// For `--gc-stress`.
    Exactly(Fate),
}

/// What becomes of the survivors of a young collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// They move, but keep their generation.
    Moved,
    MovedAndPromoted,
    PromotedInPlace,
    /// The collection gives up half way and promotes all that is young, if it is one that can.
    PromotedUntraced,
}

/// What is to be done with the survivors, once they are marked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Compact if the gaps make that worth its cost, and otherwise sweep.
    AsPolicySays,
    Sweep,
    Compact,
    /// Memory is short: compact all generations into gen2.
    Squeeze,
    /// For `--gc-stress`: compact so that every object moves.
    Shift,
}
