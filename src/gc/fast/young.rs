//! A young collection: one pause that collects gen0, perhaps gen1, and perhaps a batch of gen2.
//!
//! It marks first and moves nothing meanwhile. That costs a second pass over the survivors, but it can stop at
//! any instant, and it knows the survivors when it chooses what to do with them:
//!
//! | What marking found | Then | Which takes time in step with |
//! |---|---|---|
//! | Survivors that are scattered, and time left | They are [evacuated](super::evacuate) | the survivors |
//! | Regions that are mostly alive, or little time | Those are [promoted](super::promote) in place | their gaps |
//! | No end, when time was up | All young regions join gen2 untraced | the regions |

use std::mem;

use super::cards::{self, Condemned};
use super::mark::Mark;
use super::orders::{Batch, Orders, Outcome};
use super::time_box::TimeBox;
use super::trace::Trace;
use super::{picture, promote, survivors};
use crate::gc::finalization::end_trace;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::OLDEST;
use crate::gc::generational::pause::Pause;
use crate::gc::generational::policy::Fate;
use crate::gc::generational::region::Region;
use crate::gc::generational::survival::Survival;

/// After time is up, cards are cleaned until this share of it has gone. A card that stays marked does no harm.
const TIME_TO_CLEAN: f64 = 1.25;
/// The units of work that cleaning a region's cards counts as.
const WORK_TO_CLEAN: usize = 8;

pub fn collect(pause: &mut Pause, mut orders: Orders, time: &TimeBox) -> Outcome {
    let Batch { rank, contents: batch, incoming } = orders.batch.take().unwrap_or_default();
    let condemned = Condemned { up_to: orders.oldest.max(rank) };
    pause.generations[OLDEST as usize].bytes -= batch.bytes;
    let dirty = cards::dirty_regions(pause.map, pause.space.extents(), condemned);
    let mut mark = Mark { map: pause.map, condemned, trace: Trace::default(), incoming, time };

    pause.phase("roots", |pause| mark.start_from_roots(pause));
    // SAFETY: the world is stopped, and these are the dirty regions.
    let mut found =
        pause.phase("cards", |_| unsafe { cards::scan(mark.map, &dirty, condemned, &mark.trace, time) });
    let card_time = time.elapsed();
    mark.incoming.append(&mut found.incoming);
    let is_marked = !found.is_unfinished && pause.phase("mark", |_| mark.run());

    let mut outcome = if is_marked && orders.fate != Some(Fate::PromotedUntraced) {
        if pause.recorder.is_filmed() {
            time.leave_out(|| pause.picture_marks());
        }
        end_trace(pause.stopped.handles(), &mut mark, pause.recorder);
        // SAFETY: the roots, the cards and the batch's slots have been traced, and the trace ended.
        unsafe { survivors::keep(pause, &orders, batch, &mark, found.cards) }
    } else {
        let to_clean = if orders.has_batches { &[] } else { &dirty[..] };
        pause.phase("promote untraced", |pause| promote_untraced(pause, batch, to_clean, time))
    };
    outcome.work.cards = found.cards;
    outcome.card_time = card_time;
    outcome.into_batches = found.into_batches;
    pause.count_young(outcome.work);
    outcome
}

/// Promotes all that is young without a try at marking it. No batch may be waiting.
pub fn skip(pause: &mut Pause, time: &TimeBox) -> Outcome {
    let dirty = cards::dirty_regions(pause.map, pause.space.extents(), Condemned { up_to: 0 });
    let outcome =
        pause.phase("promote untraced", |pause| promote_untraced(pause, Generation::default(), &dirty, time));
    pause.count_young(outcome.work);
    outcome
}

fn promote_untraced(pause: &mut Pause, batch: Generation, dirty: &[Region], time: &TimeBox) -> Outcome {
    pause.showing.ending = &picture::PROMOTED_UNTRACED;
    let [gen0, gen1, gen2] = pause.generations;
    let mut outcome =
        Outcome { is_untraced: true, was_rushed: true, has_promoted: true, ..Outcome::default() };
    outcome.work.survival = [gen0.bytes, gen1.bytes].map(|before| Survival { before, survived: before });
    for young in [mem::take(gen0), mem::take(gen1), batch] {
        outcome.joined_gen2.extend(&young.regions);
        outcome.gaps_into_gen2 += young.fragmentation(young.bytes);
        promote::untraced(pause.map, young, gen2);
    }
    // Nothing is young now, so no card is needed.
    for &region in dirty.iter().take_while(|_| !time.has_used(TIME_TO_CLEAN)) {
        pause.map.cards.clear(region);
        time.count(WORK_TO_CLEAN);
    }
    outcome
}
