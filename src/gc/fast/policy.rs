//! The order of the phases of each blocking collection.

use std::mem;

use super::budget::Budgets;
use super::evacuate::{Evacuated, Evacuation};
use crate::events::Impact::WorldStopped;
use crate::events::Reason;
use crate::gc::finalization::end_trace;
use crate::gc::generational::Policy;
use crate::gc::generational::adaptive::{Adaptive, YoungWork};
use crate::gc::generational::generation::Generation;
use crate::gc::generational::growth::Survival;
use crate::gc::generational::map::OLDEST;
use crate::gc::generational::pause::Pause;
use crate::gc::generational::plan::CompactionPlan;
use crate::gc::generational::policy::{BackgroundLimits, Method, Young};
use crate::gc::generational::region::REGION_SIZE;
use crate::gc::generational::space::Space;
use crate::platform;

/// A blocking collection compacts gen2 if its gaps are over both this many bytes and this share of it.
const WORTH_COMPACTING: (usize, f64) = (200_000, 0.25);
/// Above these, gen2 is not collected in the background, which would leave the gaps.
const TOO_FRAGMENTED: (usize, f64) = (4 << 20, 0.65);
/// During a background collection, gen2 and the large heap may each grow by their joint size, or else by this.
const LEAST_HEADROOM: usize = 32 << 20;

fn has_gaps_over((bytes, share): (usize, f64), gen2: &Generation, live: usize) -> bool {
    let gaps = gen2.fragmentation(live);
    gaps > bytes && gaps as f64 > (gaps + live) as f64 * share
}

pub struct FastPolicy {
    budgets: Budgets,
}

impl FastPolicy {
    pub fn new(nursery: Adaptive) -> FastPolicy {
        FastPolicy { budgets: Budgets::new(nursery) }
    }

    /// After a mark of all generations: sweeps gen2, and evacuates the others.
    fn sweep_then_evacuate(&mut self, pause: &mut Pause) {
        pause.phase("sweep gen2", |pause| {
            let gen2 = mem::take(&mut pause.generations[OLDEST as usize]);
            // SAFETY: marking is complete, and gen2's regions have just been taken out.
            unsafe { pause.sweep(&gen2, OLDEST, OLDEST) };
            for region in pause.generations[..OLDEST as usize].iter().flat_map(|young| &young.regions) {
                pause.map.marks.clear(region.range());
            }
        });
        // The dead of gen2 are gone, so their cards keep nothing young alive.
        self.collect_young(pause, 1, Young::Promote);
    }

    /// After a mark of all generations: compacts gen2 and gen1 into gen2, and gen0 into gen1.
    fn compact(&mut self, pause: &mut Pause, how: Method) {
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
        let work = YoungWork { survival, cards: 0 };
        pause.count_young(work);
        self.budgets.after_young(1, &Evacuated { work, gaps_into_gen2: 0 });
    }
}

// SAFETY: an evacuation traces from the roots and from every card that may lead to what it condemns, and has
// the background marker adopt what enters gen2. A full collection frees only what its mark did not reach.
unsafe impl Policy for FastPolicy {
    fn generation_to_condemn(&mut self, pause: &Pause, least: u8) -> u8 {
        self.budgets.generation_to_condemn(least, pause.generations)
    }

    fn is_too_fragmented(&self, gen2: &Generation) -> bool {
        has_gaps_over(TOO_FRAGMENTED, gen2, gen2.bytes)
    }

    fn make_room_to_collect(&self, pause: &mut Pause, oldest: u8) -> bool {
        let condemned = &pause.generations[..=oldest as usize];
        pause.space.make_room_to_copy(condemned.iter().map(|generation| generation.bytes).sum())
    }

    fn collect_young(&mut self, pause: &mut Pause, oldest: u8, how: Young) {
        let start = platform::now();
        let fate = match how {
            // A program that asks for a collection expects the survivors to be older after it.
            Young::AsPolicySays if pause.reason != Reason::Induced => {
                self.budgets.fate(oldest, pause.generations)
            }
            Young::AsPolicySays | Young::Promote => self.budgets.promotion(pause.generations),
            Young::Exactly(fate) => fate,
        };
        let [from_roots, from_cards, last] = match fate.in_place[0] {
            true => ["mark from roots", "mark from cards", "sweep"],
            false => ["copy from roots", "copy from cards", "free regions"],
        };
        let Pause { map, stopped, recorder, space, generations, background_marker, .. } = pause;
        let marker = map.watch.is_on().then_some(&mut **background_marker);
        let mut evacuation = Evacuation::begin(map, space, generations, marker, oldest, fate);
        recorder.phase(from_roots, WorldStopped, || evacuation.trace_from_roots(stopped));
        recorder.phase(from_cards, WorldStopped, || evacuation.trace_from_cards());
        end_trace(stopped.handles(), &mut evacuation, recorder);
        // SAFETY: the roots and the cards have been traced, and the trace ended.
        let result = recorder.phase(last, WorldStopped, || unsafe { evacuation.finish() });

        pause.count_young(result.work);
        self.budgets.after_young(oldest, &result);
        if how == Young::AsPolicySays && pause.reason == Reason::Allocation {
            self.budgets.nursery.observe(oldest, &result.work, platform::now() - start);
        }
    }

    fn collect_everything(&mut self, pause: &mut Pause, how: Method) {
        pause.phase("mark", |pause| pause.mark_from_roots(OLDEST));
        pause.picture_marks();
        // SAFETY: all generations have just been marked from the roots.
        let large = unsafe { pause.end_gen2_mark(0) };

        let gen2 = &pause.generations[OLDEST as usize];
        let live = pause.marker.live[OLDEST as usize];
        let dead = gen2.bytes - live;
        let may_sweep = match how {
            Method::AsPolicySays => !has_gaps_over(WORTH_COMPACTING, gen2, live),
            Method::Sweep => true,
            Method::Compact | Method::Squeeze | Method::Shift => false,
        };
        if may_sweep && self.make_room_to_collect(pause, 1) {
            self.sweep_then_evacuate(pause);
        } else {
            self.compact(pause, how);
        }

        // What has just been promoted counts as having survived.
        let gen2 = &pause.generations[OLDEST as usize];
        self.budgets.after_gen2(gen2, Survival { before: gen2.bytes + dead, survived: gen2.bytes }, large);
        if pause.reason == Reason::Induced {
            self.budgets.nursery.start_over();
        }
    }

    fn after_background(&mut self, gen2: &Generation, survival: Survival, large: Survival) {
        self.budgets.after_gen2(gen2, survival, large);
    }

    /// Near the heap's limit the nursery shrinks, so that there is still room to copy it.
    fn gen0_budget(&self, [gen0, gen1, _]: &[Generation; 3], space: &Space) -> usize {
        // A copy may take half as much again as its objects, and each generation ends in a part-filled region.
        let to_copy_survivors = (gen0.bytes + gen1.bytes) / 2 * 3 + 3 * REGION_SIZE;
        // So a byte of nursery needs two and a half: itself, and its copy.
        let affordable = space.room().saturating_sub(to_copy_survivors) / 5 * 2;
        // A smaller nursery would collect all the time. Collections then compact in place instead.
        let least = (space.room() / 4).max(REGION_SIZE / 2);
        self.budgets.nursery.gen0().min(affordable.max(least))
    }

    fn large_heap_limit(&self) -> usize {
        self.budgets.large_heap_limit
    }

    fn background_limits(&self, gen2: usize, large: usize) -> BackgroundLimits {
        let headroom = LEAST_HEADROOM.max(gen2 + large);
        BackgroundLimits {
            gen2: gen2 + headroom,
            large: large + headroom,
            large_if_memory_is_short: usize::MAX,
        }
    }
}
