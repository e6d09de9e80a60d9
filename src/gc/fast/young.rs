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
use std::time::Duration;

use super::cards::{self, Condemned, Found};
use super::evacuate::Evacuation;
use super::promote;
use super::time_box::TimeBox;
use super::trace::{Scope, Trace};
use crate::gc::finalization::{Revive, end_trace};
use crate::gc::generational::cards::CARD_SIZE;
use crate::gc::generational::generation::Generation;
use crate::gc::generational::map::{HeapMap, OLDEST};
use crate::gc::generational::pause::Pause;
use crate::gc::generational::policy::Fate;
use crate::gc::generational::region::{REGION_SIZE, Region, UsedRegion};
use crate::gc::generational::survival::{Survival, YoungWork};
use crate::object::{ObjectRef, Slot};
use crate::threads::Traced;

/// Fewer survivors than this are copied however close together they lie.
const LEAST_IN_PLACE: usize = 1 << 20;
/// Copying and updating take somewhat longer than marking, so marking must end within this share of its time.
const TIME_TO_COPY: f64 = 0.6;
/// After time is up, cards are cleaned until this share of it has gone. A card that stays marked does no harm.
const TIME_TO_CLEAN: f64 = 1.25;
/// The units of work that cleaning a region's cards counts as.
const WORK_TO_CLEAN: usize = 8;

/// What to collect, and how.
#[derive(Default)]
pub struct Orders {
    /// 0 or 1.
    pub oldest: u8,
    /// A part of gen2 to collect too. Then `oldest` is 1.
    pub batch: Option<Batch>,
    /// Whether gen0's survivors skip gen1, which is then empty or condemned.
    pub tenures: bool,
    /// The survivors of a gen0 collection stay in gen0 if they and their cards have no more bytes than this.
    pub few: Option<usize>,
    /// Whether batches are waiting, whose references the cards must go on finding.
    pub has_batches: bool,
    /// What to do with the survivors, if that is not left to the collection.
    pub fate: Option<Fate>,
}

/// Some regions of gen2 that have a rank of their own, and all the slots of higher ranks that may lead into them.
#[derive(Default)]
pub struct Batch {
    pub rank: u8,
    /// Gen2 counts their bytes too, but does not list the regions.
    pub contents: Generation,
    pub incoming: Vec<Slot>,
}

/// What a young collection did.
#[derive(Default)]
pub struct Outcome {
    /// If it was untraced, all counts as having survived.
    pub work: YoungWork,
    pub is_untraced: bool,
    /// Whether it would have traced or copied, had there been the time.
    pub was_rushed: bool,
    pub has_promoted: bool,
    pub card_time: Duration,
    /// The regions that have joined gen2 as they were, and their free bytes.
    pub joined_gen2: Vec<Region>,
    pub gaps_into_gen2: usize,
    /// See [`Found::into_batches`].
    pub into_batches: Vec<Slot>,
}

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
        pause.picture_marks();
        end_trace(pause.stopped.handles(), &mut mark, pause.recorder);
        // SAFETY: the roots, the cards and the batch's slots have been traced, and the trace ended.
        unsafe { keep_survivors(pause, &orders, batch, &mark, &found) }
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

/// The mark phase.
struct Mark<'a> {
    map: &'a HeapMap,
    condemned: Condemned,
    trace: Trace,
    /// The slots outside the condemned regions that lead into them.
    incoming: Vec<Slot>,
    time: &'a TimeBox<'a>,
}

impl Mark<'_> {
    fn start_from_roots(&mut self, pause: &Pause) {
        let mut slots = mem::take(&mut self.incoming);
        pause.stopped.for_each_root(|slot, _| {
            if self.condemned.includes(self.map, slot.load_address()) {
                slots.push(slot);
            }
        });
        self.start_from(slots);
    }

    fn start_from(&mut self, mut slots: Vec<Slot>) {
        slots.retain(|slot| self.condemned.includes(self.map, slot.load_address()));
        self.trace.add(&Vec::from_iter(slots.iter().filter_map(|slot| slot.load())));
        self.incoming.append(&mut slots);
    }

    /// Returns whether it came to the end in time.
    fn run(&self) -> bool {
        self.trace.run(self.map, self.condemned, self.time)
    }
}

impl Traced for Mark<'_> {
    fn oldest(&self) -> u8 {
        self.condemned.oldest()
    }

    fn generation(&self, object: ObjectRef) -> u8 {
        self.map.age(object)
    }

    fn survivor(&self, object: ObjectRef) -> Option<ObjectRef> {
        let address = object.address();
        (!self.condemned.includes(self.map, address) || self.map.marks.is_marked(address)).then_some(object)
    }
}

impl Revive for Mark<'_> {
    /// Weak references have been cleared by now, so it is too late to give up.
    fn revive(&mut self, slots: Vec<Slot>) {
        self.start_from(slots);
        self.time.lift_limit();
        self.run();
    }
}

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

/// Frees what is not marked.
///
/// # Safety
/// All that is alive in the condemned regions is marked, and `mark` has every slot that leads into them.
unsafe fn keep_survivors(
    pause: &mut Pause,
    orders: &Orders,
    batch: Generation,
    mark: &Mark,
    found: &Found,
) -> Outcome {
    let gen0 = mem::take(&mut pause.generations[0]);
    let gen1 = if orders.oldest == 1 { mem::take(&mut pause.generations[1]) } else { Generation::default() };
    // SAFETY: by this function's contract.
    let sources = pause
        .phase("count survivors", |pause| [gen0, gen1, batch].map(|it| unsafe { Source::of(pause, it) }));
    let (fate, was_rushed) = choose_fate(pause, orders, mark, &sources, found.cards);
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
/// As for [`keep_survivors`], and there is room to copy.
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
}

/// # Safety
/// As for [`keep_survivors`].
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

fn promote_untraced(pause: &mut Pause, batch: Generation, dirty: &[Region], time: &TimeBox) -> Outcome {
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
