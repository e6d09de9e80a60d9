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

/// The bytes of roots that the last collection scanned.
#[derive(Clone, Copy, Default)]
pub struct RootSizes {
    pub stacks: usize,
    pub statics: usize,
}

pub struct Pacer {
    settings: Settings,
    /// The bytes of cells handed out since the last collection finished.
    pub allocated: usize,
    /// The value of `allocated` at which the next collection is due.
    trigger: usize,
    /// Whether the heap has grown onto pages of which the blacklist knows nothing.
    outgrew_blacklist: bool,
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
            outgrew_blacklist: false,
            partials_since_full: 0,
            used_after_full: 0,
            needs_full: false,
        }
    }

    pub fn should_collect(&self) -> bool {
        self.allocated >= self.trigger || self.outgrew_blacklist
    }

    pub fn next_is_full(&self) -> bool {
        !self.settings.incremental
            || self.needs_full
            || self.partials_since_full + 1 >= self.settings.full_every
    }

    /// The blocks to add to a heap that has no room for a request of `needed` blocks.
    pub fn plan_growth(&mut self, heap: &Heap, needed: usize) -> usize {
        let needed = needed * BLOCK_SIZE;
        let growth = (heap.size() / FREE_SPACE_DIVISOR + needed).clamp(LEAST_GROWTH, MOST_GROWTH).max(needed);
        self.outgrew_blacklist |= growth > self.trigger + GROWTH_MARGIN - 2 * MOST_GROWTH;
        growth / BLOCK_SIZE
    }

    /// Sets the next trigger in proportion to the work of a collection, which keeps the collector's
    /// share of the time steady as the heap grows.
    pub fn finish_collection(&mut self, was_full: bool, heap: &Heap, survivors: Survivors, roots: RootSizes) {
        let work = 2 * survivors.scanned + survivors.pointer_free / 4 + 2 * roots.stacks + roots.statics;
        let divisor = FREE_SPACE_DIVISOR * if self.settings.incremental { 2 } else { 1 };
        self.trigger = (work / divisor).max(self.settings.min_trigger).max(1);
        self.allocated = 0;
        self.outgrew_blacklist = false;
        if was_full {
            self.partials_since_full = 0;
            self.used_after_full = heap.used_bytes();
        } else {
            self.partials_since_full += 1;
        }
        self.needs_full = heap.used_bytes().saturating_sub(self.used_after_full) > self.trigger;
    }
}
