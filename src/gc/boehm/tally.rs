//! What a collection counts for the diagnosis. It decides nothing.

use std::mem;

use super::blocks::Contents;
use super::heap::Heap;
use super::size_class::{BLOCK_SIZE, Kind};
use super::sweep::Survivors;
use crate::events::Work;

#[derive(Default)]
pub struct Tally {
    /// Of the collection that is under way.
    work: Work,
    /// Whether the pages that are being rescanned were written during this collection, and not before it.
    pub is_catching_up: bool,
    /// What the last collection marked.
    earlier: Survivors,
}

impl Tally {
    /// Counts a written block, whose marked cells are scanned again.
    pub fn count_rescan(&mut self, contents: Contents, marks: u128) {
        let cell_size = match contents {
            _ if contents.kind() == Some(Kind::PointerFree) => 0,
            Contents::Small { class, .. } => class.cell_size(),
            _ => contents.span() * BLOCK_SIZE,
        };
        let count =
            if self.is_catching_up { &mut self.work.rescanned_bytes } else { &mut self.work.dirty_bytes };
        *count += marks.count_ones() as usize * cell_size;
    }

    /// Gives the counts of a collection that has just ended with `marked`.
    pub fn finish(&mut self, is_full: bool, marked: Survivors, heap: &Heap) -> Work {
        let earlier = mem::replace(&mut self.earlier, marked);
        let kept_before = earlier.scanned + earlier.pointer_free;
        let kept = marked.scanned + marked.pointer_free;
        Work {
            traced_bytes: if is_full {
                marked.scanned
            } else {
                marked.scanned.saturating_sub(earlier.scanned)
            },
            // A full collection has cleared the marks, so it knows only the balance of these two.
            survived_bytes: kept.saturating_sub(kept_before),
            dead_old_bytes: kept_before.saturating_sub(kept),
            swept_bytes: heap.used_bytes(),
            kept_bytes: kept,
            gap_bytes: if is_full { heap.used_bytes() - kept } else { 0 },
            ..mem::take(&mut self.work)
        }
    }
}
