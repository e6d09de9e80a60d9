//! The phases of a blocking collection, which are the same whichever generation is condemned.

use std::mem;
use std::ops::Range;

use super::cards::{CardUse, scan_cards};
use super::condemn::WORTH_COMPACTING;
use crate::events::Impact::WorldStopped;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::OLDEST;
use crate::gc::generational::pause::Pause;
use crate::gc::generational::picture;
use crate::gc::generational::plan::CompactionPlan;
use crate::gc::generational::policy::Method;
use crate::gc::generational::survival::{Survival, YoungWork};
use crate::object::Address;

/// A collection that has marked the generations up to `oldest`, and has yet to free anything small.
pub struct Marked<'p, 'a> {
    pause: &'p mut Pause<'a>,
    oldest: u8,
    /// Of each generation. Zero for one that is not condemned.
    pub survival: [Survival; 3],
    /// Of the large heap, if gen2 is condemned.
    pub large: Survival,
    pub cards: CardUse,
}

/// What became of the survivors.
pub struct Finished {
    /// A sweep promotes them even if that was not asked, because only compacting can keep them in gen0.
    pub has_promoted: bool,
    /// The runs of objects and fillers that have entered gen2.
    pub new_in_gen2: Vec<Range<Address>>,
}

/// The mark phase.
pub fn mark<'p, 'a>(pause: &'p mut Pause<'a>, oldest: u8) -> Marked<'p, 'a> {
    let mut cards = CardUse::default();
    let mut large = Survival::default();
    if oldest == OLDEST {
        pause.phase("mark", |pause| pause.mark_from_roots(OLDEST));
        pause.picture_marks();
        // SAFETY: all generations have just been marked from the roots.
        large = unsafe { pause.end_gen2_mark(0) };
    } else {
        pause.phase("mark from roots", |pause| pause.mark_from_roots(oldest));
        cards = pause.phase("mark from cards", |pause| mark_from_cards(pause, oldest));
        pause.picture_marks();
        pause.end_mark();
    }
    let mut survival = [Survival::default(); 3];
    for (number, survival) in survival.iter_mut().enumerate().take(oldest as usize + 1) {
        *survival = Survival { before: pause.generations[number].bytes, survived: pause.marker.live[number] };
    }
    pause.count_young(YoungWork { survival: [survival[0], survival[1]], cards: cards.cards });
    Marked { pause, oldest, survival, large, cards }
}

fn mark_from_cards(pause: &mut Pause, oldest: u8) -> CardUse {
    let (map, marker) = (pause.map, &mut *pause.marker);
    // SAFETY: the world is stopped, and marking moves nothing.
    let cards =
        unsafe { scan_cards(map, pause.space.extents(), oldest, |slot, _| marker.keep(map, slot.load())) };
    marker.scan(map, usize::MAX);
    cards
}

impl<'a> Marked<'_, 'a> {
    pub fn survivors(&self) -> usize {
        self.survival.iter().map(|survival| survival.survived).sum()
    }

    /// The phases that follow the mark.
    pub fn finish(mut self, method: Method, promotes: bool) -> Finished {
        let condemned: Vec<Generation> =
            self.pause.generations[..=self.oldest as usize].iter_mut().map(mem::take).collect();
        let start = crate::platform::now();
        let plan = self.plan(&condemned, method, promotes);
        self.pause.recorder.add_phase("plan", WorldStopped, start);

        let compacts = match method {
            Method::AsPolicySays => {
                WORTH_COMPACTING[self.oldest as usize].are_passed(plan.freed_bytes(), plan.condemned_bytes())
            }
            Method::Sweep => false,
            Method::Compact | Method::Squeeze | Method::Shift => true,
        };
        self.pause.showing.ending = match (compacts, promotes) {
            (true, true) => &picture::COMPACTED,
            (true, false) => &picture::COMPACTED_WITHOUT_PROMOTING,
            (false, _) => &picture::SWEPT,
        };
        let new_in_gen2 = if compacts {
            self.relocate_and_compact(plan)
        } else {
            plan.abandon(self.pause.generations);
            self.sweep(&condemned)
        };
        Finished { has_promoted: promotes || !compacts, new_in_gen2 }
    }

    fn plan(&mut self, condemned: &[Generation], method: Method, promotes: bool) -> CompactionPlan<'a> {
        let destination = |number: u8| match method {
            Method::Squeeze => OLDEST,
            _ => OLDEST.min(number + u8::from(promotes)),
        };
        // SAFETY: the world is stopped, marking is complete, and the condemned regions have been taken out.
        let mut plan = unsafe { CompactionPlan::new(self.pause.map, self.pause.space) };
        for to in (destination(0)..=destination(self.oldest)).rev() {
            // The oldest objects come first, so that those which have been compacted before stay put.
            let joining = (0..=self.oldest).rev().filter(|&number| destination(number) == to);
            let mut sources = joining.flat_map(|number| condemned[number as usize].used_regions()).collect();
            if method == Method::Shift {
                self.pause.shift(&mut sources);
            }
            let older = (to > self.oldest).then(|| &mut self.pause.generations[to as usize]);
            plan.add(sources, to, older);
        }
        plan
    }

    /// Returns the runs of objects that are new to gen2.
    fn relocate_and_compact(&mut self, plan: CompactionPlan) -> Vec<Range<Address>> {
        let oldest = self.oldest;
        self.pause.phase("relocate", |pause| {
            if oldest == OLDEST {
                // SAFETY: all generations are in the plan, and the mark phase has swept the large heap.
                return unsafe { plan.relocate_everything(pause.stopped, pause.space) };
            }
            let extents = pause.space.extents();
            // SAFETY: updating a slot moves nothing, and the scan comes to each slot once.
            let update_cards = |plan: &CompactionPlan| unsafe {
                scan_cards(pause.map, extents, oldest, |slot, holder| {
                    plan.update(slot, slot.address(), holder)
                });
            };
            // SAFETY: any older slot that refers to a condemned generation is on a marked card.
            unsafe { plan.relocate(pause.stopped, oldest, update_cards) };
        });
        // SAFETY: the plan has just been relocated.
        self.pause.phase("compact", |pause| unsafe { plan.compact(pause.generations, pause.space) })
    }

    /// Returns the regions that are new to gen2.
    fn sweep(&mut self, condemned: &[Generation]) -> Vec<Range<Address>> {
        let regions_before = self.pause.generations[OLDEST as usize].regions.len();
        self.pause.phase("sweep", |pause| {
            for (from, generation) in (0..).zip(condemned) {
                // SAFETY: marking is complete, and the condemned regions have been taken out.
                unsafe { pause.sweep(generation, from, OLDEST.min(from + 1)) };
            }
        });
        let joined = &self.pause.generations[OLDEST as usize].regions[regions_before..];
        joined.iter().map(|region| region.range()).collect()
    }
}
