//! What `--gc-verify` checks of this collector: its invariant before a stop, and its marks after.

use std::sync::atomic::Ordering::Relaxed;

use super::blocks::Blocks;
use super::page_set::PageSet;
use crate::gc::{HeapView, Moment};
use crate::object::{Address, ObjectRef, Slot};
use crate::threads::StoppedWorld;

/// The heap at a moment when no object is grey.
pub struct View<'a> {
    pub blocks: &'a Blocks,
    pub dirty: &'a PageSet,
    pub stopped: &'a StoppedWorld<'a>,
    pub moment: Moment,
}

impl View<'_> {
    fn is_marked(&self, object: ObjectRef) -> bool {
        self.blocks.find(object.address()).is_some_and(|hit| hit.mark.is_set())
    }

    /// Whether a thread may have been stopped between storing `object` and dirtying the page.
    fn is_being_stored(&self, object: ObjectRef) -> bool {
        self.stopped.threads().any(|thread| thread.context.pending_store.load(Relaxed) == object.address().0)
    }
}

impl HeapView for View<'_> {
    fn object_at(&self, address: Address) -> Option<ObjectRef> {
        self.object_containing(address).filter(|object| object.address() == address)
    }

    fn object_containing(&self, word: Address) -> Option<ObjectRef> {
        self.blocks.object_containing(word)
    }

    /// Marks stay set, so before a stop they tell the old objects from the new.
    fn age(&self, object: ObjectRef) -> &'static str {
        match self.moment {
            Moment::Before if self.is_marked(object) => "marked",
            Moment::Before => "unmarked",
            Moment::After => "",
        }
    }

    fn check_reachable(&self, object: ObjectRef) -> Result<(), &'static str> {
        if self.moment == Moment::After && !self.is_marked(object) {
            return Err("the collector has not marked it, and is about to free it");
        }
        Ok(())
    }

    fn check_reference(&self, holder: ObjectRef, slot: Slot, target: ObjectRef) -> Result<(), &'static str> {
        let is_hidden = self.moment == Moment::Before
            && self.is_marked(holder)
            && !self.is_marked(target)
            && !self.dirty.contains(slot.address())
            && !self.is_being_stored(target);
        if is_hidden { Err("its page is clean, so the collector will not look there again") } else { Ok(()) }
    }
}
