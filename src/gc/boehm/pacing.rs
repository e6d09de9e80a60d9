//! When to collect, whether fully, and how much to grow: bdwgc's rules and constants.

use super::heap::Heap;
use super::settings::Settings;
use super::size_class::BLOCK_SIZE;
use super::sweep::Survivors;

/// Trades time for space. The trigger and each growth are divided by this.
const FREE_SPACE_DIVISOR: usize = 3;
const LEAST_GROWTH: usize = 64 << 10;
const MOST_GROWTH: usize = 8 << 20;
/// How far beyond the end of the heap false pointers are blacklisted.
pub const GROWTH_MARGIN: usize = 4 * MOST_GROWTH;
/// What bdwgc counts as a thread's stack besides its frames: the registers that the signal saved, the
/// handler, and the thread's control block. Mini keeps those elsewhere. Without this, a thousand threads
/// would be stopped seven times as often as in the original.
const STACK_OVERHEAD: usize = 7 << 10;

/// The roots that the last collection scanned. The sizes are in bytes.
#[derive(Clone, Copy, Default)]
pub struct RootSizes {
    pub threads: usize,
    pub stacks: usize,
    pub statics: usize,
}

pub struct Pacer {
    settings: Settings,
    /// The bytes of cells handed out since the last collection finished.
    pub allocated: usize,
    /// The value of `allocated` at which the next collection is due.
    trigger: usize,
    partials_since_full: usize,
    used_after_full: usize,
    /// Whether so much has survived the partial collections that a full one is worth its cost.
    needs_full: bool,
}

impl Pacer {
    pub fn new(settings: Settings) -> Pacer {
        Pacer {
            settings,
            allocated: 0,
            trigger: settings.min_trigger.max(1),
            partials_since_full: 0,
            used_after_full: 0,
            needs_full: false,
        }
    }

    pub fn should_collect(&self) -> bool {
        self.allocated >= self.trigger
    }

    /// Decides whether the collection that has come due is a full one. An induced one is not counted.
    pub fn choose_full(&mut self) -> bool {
        let is_full = !self.settings.incremental
            || self.needs_full
            || self.partials_since_full + 1 >= self.settings.full_every;
        self.partials_since_full = if is_full { 0 } else { self.partials_since_full + 1 };
        is_full
    }

    /// Sets the next trigger in proportion to the work of a collection, which keeps the collector's
    /// share of the time steady as the heap grows.
    pub fn finish_collection(&mut self, was_full: bool, heap: &Heap, survivors: Survivors, roots: RootSizes) {
        let stacks = roots.stacks + roots.threads * STACK_OVERHEAD;
        let work = 2 * survivors.scanned + survivors.pointer_free / 4 + 2 * stacks + roots.statics;
        let divisor = FREE_SPACE_DIVISOR * if self.settings.incremental { 2 } else { 1 };
        self.trigger = (work / divisor).max(self.settings.min_trigger).max(1);
        self.allocated = 0;
        if was_full {
            self.used_after_full = heap.used_bytes();
        }
        self.needs_full = heap.used_bytes().saturating_sub(self.used_after_full) > self.trigger;
    }
}

/// The blocks to add to a heap that has no room for a request of `needed` blocks.
pub fn growth(heap: &Heap, needed: usize) -> usize {
    let needed = needed * BLOCK_SIZE;
    (heap.size() / FREE_SPACE_DIVISOR + needed).clamp(LEAST_GROWTH, MOST_GROWTH).max(needed) / BLOCK_SIZE
}
