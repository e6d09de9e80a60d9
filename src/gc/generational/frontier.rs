//! How far one part of the heap has been used, and how far it has been committed.

use std::ops::Range;

use super::map::HeapMap;
use crate::object::Address;
use crate::platform::{self, HUGE_PAGE_SIZE};

/// Memory is committed in steps, to save calls to the system. A huge page needs a whole step to lie in.
const COMMIT_STEP: usize = 2 * HUGE_PAGE_SIZE;
/// A collection has lists of its own, and the one that a full heap brings about must still have room for them.
const LEFT_FOR_COLLECTING: usize = 32 << 20;

pub struct Frontier {
    part: Range<Address>,
    used_to: Address,
    committed_to: Address,
}

impl Frontier {
    pub fn new(part: &Range<Address>) -> Frontier {
        Frontier { part: part.clone(), used_to: part.start, committed_to: part.start }
    }

    /// The addresses that have been used so far.
    pub fn used(&self) -> Range<Address> {
        self.part.start..self.used_to
    }

    /// Makes sure that all before `end` can be used. `None` if the part is too small, or the system refuses.
    pub fn commit_to(&mut self, map: &HeapMap, end: Address) -> Option<()> {
        if end > self.committed_to && end <= self.part.end {
            let step_end = end.align_up(COMMIT_STEP).min(self.part.end);
            if !platform::may_commit(step_end - self.committed_to + LEFT_FOR_COLLECTING) {
                return None;
            }
            map.commit(&(self.committed_to..step_end)).ok()?;
            self.committed_to = step_end;
        }
        (end <= self.committed_to).then_some(())
    }

    /// Commits all before `end`, and counts it as used.
    pub fn advance_to(&mut self, map: &HeapMap, end: Address) -> Option<()> {
        self.commit_to(map, end)?;
        self.used_to = self.used_to.max(end);
        Some(())
    }
}
