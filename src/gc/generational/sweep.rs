//! Sweeping: the gaps between marked objects become holes for later survivors to fill.
//!
//! It reads the mark bits and writes only to the gaps, so it can run beside the program.

use std::ops::Range;

use super::generation::Generation;
use super::map::{HeapMap, RegionState};
use super::region::Region;
use crate::object::{Address, fill_gap};

/// Sweeps a region into `generation`, whose number is given, or returns false if nothing in it is
/// alive. The marks are left for the caller to clear.
///
/// # Safety
/// Every live object of the region is marked and scanned.
pub unsafe fn sweep_region(map: &HeapMap, region: Region, number: u8, generation: &mut Generation) -> bool {
    let mut free = |gap: Range<Address>| {
        if !gap.is_empty() {
            // SAFETY: what lies between the marked objects is dead, by this function's contract.
            unsafe {
                map.poison(gap.clone());
                fill_gap(gap.clone());
                map.starts.note_gap(gap.clone());
                generation.add_hole(gap);
            }
        }
    };
    let mut swept_to = region.start();
    for plug in map.marks.plugs(region) {
        free(swept_to..plug.start);
        swept_to = plug.end;
    }
    if swept_to == region.start() {
        return false;
    }
    free(swept_to..region.end());
    map.label(region, number, RegionState::InUse);
    generation.regions.push(region);
    true
}
