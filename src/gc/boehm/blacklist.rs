//! Free pages that some word already seems to point into.
//!
//! An object placed on such a page would be kept alive by that word for as long as the word
//! lasts, along with all that the object refers to. So the allocator avoids those pages.

use super::page_set::PageSet;
use super::size_class::{BLOCK_SIZE, Kind};
use crate::object::Address;

/// A pointer-free object up to this size retains so little that it may go anywhere.
const HARMLESS_BLOCKS: usize = 8192 / BLOCK_SIZE;

pub struct Blacklist {
    /// Hit since the last full collection began.
    recent: PageSet,
    /// Hit in the period before that. `recent` alone is incomplete while marking is under way.
    older: PageSet,
}

impl Blacklist {
    pub fn new() -> Blacklist {
        Blacklist { recent: PageSet::new(), older: PageSet::new() }
    }

    pub fn applies_to(kind: Kind, blocks: usize) -> bool {
        kind != Kind::PointerFree || blocks > HARMLESS_BLOCKS
    }

    #[cold]
    pub fn add(&self, false_pointer: Address) {
        self.recent.insert(false_pointer);
    }

    pub fn contains(&self, page: Address) -> bool {
        self.recent.contains(page) || self.older.contains(page)
    }

    /// Called as a full collection begins. Forgets the pages that the last one did not hit again.
    pub fn age(&mut self) {
        self.older.take_from(&self.recent);
    }
}
