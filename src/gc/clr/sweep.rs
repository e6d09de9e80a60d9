//! Sweeping gen2: the gaps between marked objects become holes for later survivors to fill.
//!
//! It reads the mark bits and writes only to the gaps, so it can run beside the program.

use std::ops::Range;

use super::generation::Generation;
use super::map::{HeapMap, OLDEST, RegionState};
use super::regions::Region;
use crate::object::{Address, fill_gap};

/// Sweeps a region into `gen2` and clears its marks. If nothing in it is alive, it does neither,
/// and returns false.
///
/// # Safety
/// Every live object of the region is marked and scanned.
pub unsafe fn sweep_region(map: &HeapMap, region: Region, gen2: &mut Generation) -> bool {
    let mut free = |gap: Range<Address>| {
        if !gap.is_empty() {
            // SAFETY: what lies between the marked objects is dead, by this function's contract.
            unsafe {
                map.poison(gap.clone());
                fill_gap(gap.clone());
            }
            map.starts.note_gap(gap.clone());
            gen2.add_hole(gap);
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
    map.marks.clear(region.range());
    map.label(region, OLDEST, RegionState::InUse);
    gen2.regions.push(region);
    true
}
