//! No-GC regions: `GC.TryStartNoGCRegion` swaps the budgets for the size that it was promised.
//! A collection that happens all the same ends the region, and `EndNoGCRegion` then says why.

use std::mem;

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
                Reason::Induced | Reason::MemoryPressure => NoGcRegionError::Induced,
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
