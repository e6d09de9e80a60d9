//! A blocking collection of the whole heap. It takes as long as it takes.

use std::mem;

use super::orders::Orders;
use super::time_box::TimeBox;
use super::trace::{Scope, Trace};
use super::{picture, young};
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::{HeapMap, OLDEST};
use crate::gc::generational::pause::Pause;
use crate::gc::generational::picture::COMPACTED;
use crate::gc::generational::plan::CompactionPlan;
use crate::gc::generational::policy::Method;
use crate::gc::generational::survival::{Survival, YoungWork};
use crate::object::Address;

/// Gen2 is compacted if its gaps are over both this many bytes and this share of it.
const WORTH_COMPACTING: (usize, f64) = (200_000, 0.25);

/// Returns how gen2 and the large heap have fared. What has just been promoted counts as having survived.
pub fn collect(pause: &mut Pause, how: Method, unlimited: &TimeBox) -> [Survival; 2] {
    pause.phase("mark", |pause| mark(pause, unlimited));
    pause.picture_marks();
    // SAFETY: all generations have just been marked from the roots.
    let large = unsafe { pause.end_gen2_mark(0) };

    let gen2 = &pause.generations[OLDEST as usize];
    let live = pause.marker.live[OLDEST as usize];
    let (dead, gaps) = (gen2.bytes - live, gen2.fragmentation(live));
    let (least_gaps, share) = WORTH_COMPACTING;
    let compacts = match how {
        Method::AsPolicySays => gaps > least_gaps && gaps as f64 > (gaps + live) as f64 * share,
        Method::Sweep => false,
        Method::Compact | Method::Squeeze | Method::Shift => true,
    };
    // SAFETY: the mark has just ended.
    unsafe { if compacts { compact(pause, how) } else { sweep(pause, unlimited) } };
    pause.showing.ending = if compacts { &COMPACTED } else { &picture::SWEPT_GEN2 };
    let survived = pause.generations[OLDEST as usize].bytes;
    [Survival { before: survived + dead, survived }, large]
}

#[derive(Clone, Copy)]
struct Everything;

impl Scope for Everything {
    const NOTES_STARTS: bool = true;

    #[inline(always)]
    fn includes(self, map: &HeapMap, address: Address) -> bool {
        map.rank(address).is_some()
    }
}

/// The crew marks all that the roots reach. Then the pause's own marker takes over, for finalization.
fn mark(pause: &mut Pause, unlimited: &TimeBox) {
    let map = pause.map;
    let mut roots = Vec::new();
    pause.stopped.for_each_root(|slot, _| {
        roots.extend(slot.load().filter(|root| Everything.includes(map, root.address())))
    });
    let trace = Trace::default();
    trace.add(&roots);
    trace.run(map, Everything, unlimited);

    let live_in = |young: &Generation| young.regions.iter().map(|&region| map.marks.live_bytes(region)).sum();
    let [gen0, gen1]: [usize; 2] = [0, 1].map(|number| live_in(&pause.generations[number]));
    pause.marker.begin(0..=OLDEST);
    pause.marker.live = [gen0, gen1, trace.live().small - gen0 - gen1];
}

/// Sweeps gen2, and then collects the others as usual.
///
/// # Safety
/// All generations are marked, and the large heap has been swept.
unsafe fn sweep(pause: &mut Pause, unlimited: &TimeBox) {
    pause.phase("sweep gen2", |pause| {
        let gen2 = mem::take(&mut pause.generations[OLDEST as usize]);
        // SAFETY: marking is complete, and gen2's regions have just been taken out.
        unsafe { pause.sweep(&gen2, OLDEST, OLDEST) };
        for region in pause.generations[..OLDEST as usize].iter().flat_map(|young| &young.regions) {
            pause.map.marks.clear(region.range());
        }
    });
    // The dead of gen2 are gone, so their cards keep nothing young alive.
    young::collect(pause, Orders { oldest: 1, ..Orders::default() }, unlimited);
}

/// Compacts gen2 and gen1 into gen2, and gen0 into gen1.
///
/// # Safety
/// As for [`sweep`].
unsafe fn compact(pause: &mut Pause, how: Method) {
    let [gen0, gen1, gen2] = mem::take(pause.generations);
    let survival = [
        Survival { before: gen0.bytes, survived: pause.marker.live[0] },
        Survival { before: gen1.bytes, survived: pause.marker.live[1] },
    ];
    let mut young: Vec<_> = gen0.used_regions().collect();
    let mut old: Vec<_> = gen2.used_regions().chain(gen1.used_regions()).collect();
    if how == Method::Squeeze {
        old.append(&mut young);
    } else if how == Method::Shift {
        pause.shift(&mut old);
        pause.shift(&mut young);
    }
    // SAFETY: the world is stopped, marking is complete, and all regions have just been taken out.
    let mut plan = unsafe { CompactionPlan::new(pause.map, pause.space) };
    pause.phase("plan", |_| {
        plan.add(old, OLDEST, None);
        plan.add(young, 1, None);
    });
    // SAFETY: all regions are in the plan, and the large heap has been swept.
    pause.phase("relocate", |pause| unsafe { plan.relocate_everything(pause.stopped, pause.space) });
    // SAFETY: the plan has just been relocated.
    pause.phase("compact", |pause| unsafe { plan.compact(pause.generations, pause.space) });
    pause.count_young(YoungWork { survival, cards: 0 });
}
