//! What a collector adds to the generational heap: when to collect, and how to in one pause.

use super::generation::Generation;
use super::growth::Survival;
use super::pause::Pause;
use super::space::Space;

/// # Safety
/// Each `collect_*` method keeps all that is reachable, updates every reference to what it moves, and
/// leaves the heap's invariants holding. During a background mark it also hands the background
/// marker whatever enters gen2.
pub unsafe trait Policy: Send {
    /// The oldest generation to collect now: `least`, or an older one that is due.
    fn generation_to_condemn(&mut self, pause: &Pause, least: u8) -> u8;

    /// Whether gen2 has so many gaps that it must be compacted, which a background collection cannot do.
    fn is_too_fragmented(&self, gen2: &Generation) -> bool;

    /// Whether there is the memory to collect the generations up to `oldest`, 0 or 1, by themselves.
    fn make_room_to_collect(&self, _pause: &mut Pause, _oldest: u8) -> bool {
        true
    }

    /// Collects the generations up to `oldest`, which is 0 or 1.
    fn collect_young(&mut self, pause: &mut Pause, oldest: u8, how: Young);

    /// Collects gen0 for the second pause of a background collection. It is left empty, or with nothing but
    /// its survivors and fillers, so that it can be walked.
    fn collect_gen0_to_walk(&mut self, pause: &mut Pause) {
        self.collect_young(pause, 0, Young::Promote);
    }

    /// Collects all generations and the large heap. No background collection is under way.
    fn collect_everything(&mut self, pause: &mut Pause, how: Method);

    /// Learns what a background collection found, once its sweep is over.
    fn after_background(&mut self, gen2: &Generation, survival: Survival, large: Survival);

    /// How many bytes may be allocated in gen0 until the next collection.
    fn gen0_budget(&self, generations: &[Generation; 3], space: &Space) -> usize;

    /// The size at which the large heap is due to be collected.
    fn large_heap_limit(&self) -> usize;

    /// How far the heap may grow during a background collection that begins with these sizes.
    fn background_limits(&self, gen2: usize, large: usize) -> BackgroundLimits;
}

/// The sizes at which a program that outruns a background collection has to help finish it.
#[derive(Clone, Copy)]
pub struct BackgroundLimits {
    pub gen2: usize,
    pub large: usize,
    /// A lower limit for the large heap, which holds only while the machine is short of memory.
    pub large_if_memory_is_short: usize,
}

/// What is asked of a young collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Young {
    AsPolicySays,
    /// The survivors must move up a generation.
    Promote,
    /// For `--gc-stress`.
    Exactly(Fate),
}

/// What becomes of the survivors of a young collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fate {
    /// Whether they move up a generation.
    pub promotes: bool,
    /// Whether those of gen0, and those of gen1, stay at their addresses. Only if they are promoted.
    pub in_place: [bool; 2],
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
