//! No-GC regions: `GC.TryStartNoGCRegion` swaps the budgets for the size that it was promised.
//! A collection that happens all the same ends the region, and `EndNoGCRegion` then says why.

use std::mem;

use super::collect::{Collecting, Request};
use super::regions::REGION_SIZE;
use crate::events::Reason;
use crate::gc::NoGcRegionError;

#[derive(Clone, Copy)]
pub enum NoGcRegion {
    Off,
    /// It lasts until the nursery or the large heap has grown to so many bytes.
    On {
        small_limit: usize,
        large_limit: usize,
    },
    Broken(NoGcRegionError),
}

impl NoGcRegion {
    pub fn is_on(self) -> bool {
        matches!(self, NoGcRegion::On { .. })
    }

    pub fn note_collection(&mut self, reason: Reason) {
        if self.is_on() {
            *self = NoGcRegion::Broken(match reason {
                Reason::Induced => NoGcRegionError::Induced,
                _ => NoGcRegionError::BudgetExceeded,
            });
        }
    }

    pub fn end(&mut self) -> Result<(), NoGcRegionError> {
        match mem::replace(self, NoGcRegion::Off) {
            NoGcRegion::Off => Err(NoGcRegionError::NotStarted),
            NoGcRegion::On { .. } => Ok(()),
            NoGcRegion::Broken(error) => Err(error),
        }
    }
}

impl Collecting<'_> {
    pub fn start_no_gc_region(&mut self, bytes: usize) -> Result<bool, NoGcRegionError> {
        // As in .NET, a twentieth more allows for what the threads' buffers leave unused.
        let allowance = bytes.saturating_add(bytes.div_ceil(20));
        if !matches!(self.space().no_gc, NoGcRegion::Off) {
            return Err(NoGcRegionError::AlreadyStarted);
        }
        if allowance > self.space().limit {
            return Err(NoGcRegionError::TooLarge);
        }
        // Its second pause would fall inside the region.
        self.finish_background();
        let fits = |this: &Self| allowance.next_multiple_of(REGION_SIZE) <= this.space().room();
        if !fits(self) && self.clr.settings.collect {
            self.collect(Request::AtLeast(2), Reason::NoGcRegion);
        }
        if !fits(self) {
            return Ok(false);
        }
        let mut space = self.space();
        let (small_limit, large_limit) = (space.nursery.bytes + allowance, space.large.bytes + allowance);
        space.no_gc = NoGcRegion::On { small_limit, large_limit };
        Ok(true)
    }
}
