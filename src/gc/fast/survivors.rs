//! What a young collection does once it has marked: it frees the regions that have no survivors, and chooses
//! between copying the rest and promoting them in place.

use std::mem;

use super::cards;
use super::evacuate::Evacuation;
use super::mark::Mark;
use super::orders::{Orders, Outcome};
use super::{picture, promote};
use crate::gc::generational::cards::CARD_SIZE;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::OLDEST;
use crate::gc::generational::pause::Pause;
use crate::gc::generational::policy::Fate;
use crate::gc::generational::region::{REGION_SIZE, Region, UsedRegion};
use crate::gc::generational::survival::Survival;

/// Fewer survivors than this are copied however close together they lie.
const LEAST_IN_PLACE: usize = 1 << 20;
/// Copying and updating take somewhat longer than marking, so marking must end within this share of its time.
const TIME_TO_COPY: f64 = 0.6;

/// A condemned generation, or the batch, once it is marked.
struct Source {
    /// The regions that have survivors.
    occupied: Vec<UsedRegion>,
    survival: Survival,
}

impl Source {
    /// Frees the regions that have none.
    ///
    /// # Safety
    /// All that is alive in the generation is marked, and it has been taken out of the heap.
    unsafe fn of(pause: &mut Pause, generation: Generation) -> Source {
        let mut source =
            Source { occupied: Vec::new(), survival: Survival { before: generation.bytes, survived: 0 } };
        for used in generation.used_regions() {
            match pause.map.marks.live_bytes(used.region) {
                // SAFETY: nothing in it is alive, by this function's contract.
                0 => unsafe { pause.space.regions.free(used) },
                live => {
                    source.survival.survived += live;
                    source.occupied.push(used);
                }
            }
        }
        source
    }

    fn regions(&self) -> impl Iterator<Item = Region> {
        self.occupied.iter().map(|used| used.region)
    }
}

/// Frees what is not marked. `cards` is how many the collection has scanned.
///
/// # Safety
/// All that is alive in the condemned regions is marked, and `mark` has every slot that leads into them.
pub unsafe fn keep(
    pause: &mut Pause,
    orders: &Orders,
    batch: Generation,
    mark: &Mark,
    cards: usize,
) -> Outcome {
    let gen0 = mem::take(&mut pause.generations[0]);
    let gen1 = if orders.oldest == 1 { mem::take(&mut pause.generations[1]) } else { Generation::default() };
    // SAFETY: by this function's contract.
    let sources = pause
        .phase("count survivors", |pause| [gen0, gen1, batch].map(|it| unsafe { Source::of(pause, it) }));
    let (fate, was_rushed) = choose_fate(pause, orders, mark, &sources, cards);
    pause.showing.ending = match fate {
        Fate::Moved => &picture::COPIED_WITHOUT_PROMOTING,
        Fate::PromotedInPlace => &picture::PROMOTED_IN_PLACE,
        _ => &picture::COPIED,
    };
    let destinations = match fate {
        Fate::Moved => [0, 1, OLDEST],
        _ if orders.tenures => [OLDEST; 3],
        _ => [1, OLDEST, OLDEST],
    };
    let moves = Vec::from_iter(sources.iter().zip(destinations));
    for &(source, to) in &moves {
        pause.generations[to as usize].bytes += source.survival.survived;
    }
    let mut outcome = Outcome { was_rushed, has_promoted: fate != Fate::Moved, ..Outcome::default() };
    outcome.work.survival = [sources[0].survival, sources[1].survival];
    // SAFETY: by this function's contract. The choice to move was made only with room to copy.
    unsafe {
        if fate == Fate::PromotedInPlace {
            pause.phase("promote in place", |pause| promote_in_place(pause, &moves, mark, &mut outcome));
        } else {
            evacuate(pause, &moves, mark);
        }
    }
    outcome
}

/// Also says whether it was lack of time that decided.
fn choose_fate(
    pause: &mut Pause,
    orders: &Orders,
    mark: &Mark,
    sources: &[Source],
    cards: usize,
) -> (Fate, bool) {
    let survivors: usize = sources.iter().map(|source| source.survival.survived).sum();
    let regions: usize = sources.iter().map(|source| source.occupied.len()).sum();
    let is_dense = survivors >= LEAST_IN_PLACE && survivors >= regions * REGION_SIZE / 2;
    // What is not promoted keeps its cards, to be scanned again.
    let is_few = orders.few.is_some_and(|few| survivors + cards * CARD_SIZE <= few);
    let fate = match orders.fate {
        Some(fate) => fate,
        // A batch is collected in order to move it.
        None if mark.condemned.oldest() == OLDEST => Fate::MovedAndPromoted,
        None if is_dense => Fate::PromotedInPlace,
        None if mark.time.has_used(TIME_TO_COPY) => return (Fate::PromotedInPlace, true),
        None if is_few => Fate::Moved,
        None => Fate::MovedAndPromoted,
    };
    let is_possible = fate == Fate::PromotedInPlace || pause.space.make_room_to_copy(survivors);
    (if is_possible { fate } else { Fate::PromotedInPlace }, false)
}

/// Each source comes with the generation that its survivors go to.
///
/// # Safety
/// As for [`keep`], and there is room to copy.
unsafe fn evacuate(pause: &mut Pause, moves: &[(&Source, u8)], mark: &Mark) {
    let mut evacuation = Evacuation::new(pause.map, mark.condemned);
    pause.phase("copy", |pause| {
        for &(source, to) in moves {
            // SAFETY: by this function's contract.
            unsafe {
                evacuation.copy(source.regions(), to, &mut pause.generations[to as usize], pause.space)
            };
            source.regions().for_each(|region| pause.map.marks.clear(region.range()));
        }
    });
    pause.phase("update references", |pause| {
        // SAFETY: all survivors have just been copied.
        unsafe { evacuation.update(&mark.incoming, mark.time) };
        pause.stopped.handles().follow_moves(&evacuation);
    });
    for &used in moves.iter().flat_map(|(source, _)| &source.occupied) {
        // SAFETY: its survivors have been copied, and nothing refers to their old places any more.
        unsafe { pause.space.regions.free(used) };
    }
    let copied: usize = moves.iter().map(|(source, _)| source.survival.survived).sum();
    // The next collection may have twice the nursery, or gen1 too. Each of two generations ends in a part of a region.
    pause.space.kept_for_copying = 2 * (copied + REGION_SIZE);
}

/// # Safety
/// As for [`keep`].
unsafe fn promote_in_place(pause: &mut Pause, moves: &[(&Source, u8)], mark: &Mark, outcome: &mut Outcome) {
    for &(source, to) in moves {
        for region in source.regions() {
            // SAFETY: by this function's contract.
            unsafe { promote::marked(pause.map, region, to, &mut pause.generations[to as usize]) };
        }
        if to == OLDEST {
            outcome.joined_gen2.extend(source.regions());
            outcome.gaps_into_gen2 += source.occupied.len() * REGION_SIZE - source.survival.survived;
        }
    }
    // The survivors keep the cards that they need. Those that the scan has cleaned are marked again.
    mark.incoming.iter().for_each(|&slot| cards::remember(pause.map, slot));
}
