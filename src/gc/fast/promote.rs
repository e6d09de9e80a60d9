//! Promotion in place: a region joins an older generation, and its objects stay where they are.

use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::{HeapMap, OLDEST, RegionState};
use crate::gc::generational::region::Region;
use crate::gc::generational::sweep::sweep_region;

/// Sweeps a region into `generation`, whose number is given.
///
/// # Safety
/// The world is stopped, no generation lists the region, and all that is alive in it is marked. Something is.
pub unsafe fn marked(map: &HeapMap, region: Region, number: u8, generation: &mut Generation) {
    forget_cards_of_gen0(map, region);
    // SAFETY: by this function's contract.
    unsafe { sweep_region(map, region, number, generation) };
    map.marks.clear(region.range());
}

/// Gives gen2 all the objects of `young`, dead or alive. No dead one refers to freed memory, since nothing
/// that it may refer to has been freed since it died. That holds only if all the young are promoted together.
pub fn untraced(map: &HeapMap, young: Generation, gen2: &mut Generation) {
    for &region in &young.regions {
        forget_cards_of_gen0(map, region);
        map.label(region, OLDEST, RegionState::InUse);
        if map.marks.has_marks(region) {
            map.marks.clear(region.range());
        }
    }
    gen2.regions.extend(young.regions);
    gen2.bytes += young.bytes;
}

/// Gen0 does not keep up its cards, so they are left over from an earlier life of the region.
fn forget_cards_of_gen0(map: &HeapMap, region: Region) {
    if map.rank(region.start()) == Some(0) {
        map.cards.clear(region);
    }
}
