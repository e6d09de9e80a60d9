//! Draws the generations, marks and cards for `mini explain`, and has the words for each step.

use std::ops::Range;

use super::cards::CARD_SIZE;
use super::generation::Generation;
use super::map::{HeapMap, OLDEST, RegionState};
use super::region::{REGION_SIZE, Region};
use super::space::Space;
use crate::gc::{Area, Canvas, Step};
use crate::object::{Address, ObjectRef};

/// By the oldest generation that is collected.
pub const STOPPED: [Step; 3] = [
    Step::stopped(
        "stopped",
        "A gen0 collection judges only gen0, where new objects are made, and takes all older ones for alive. \
         Each thread stops at a safe point, where stack maps list its roots exactly.",
    ),
    Step::stopped(
        "stopped",
        "A gen1 collection judges gen0 and gen1, and takes all of gen2 for alive. Each thread stops at a safe \
         point, where stack maps list its roots exactly.",
    ),
    Step::stopped(
        "stopped",
        "A gen2 collection judges every object, in all generations. Each thread stops at a safe point, where \
         stack maps list its roots exactly.",
    ),
];

/// By the oldest generation that is collected.
pub const MARKED: [Step; 3] = [
    Step::marked(
        "marked",
        "The collector has marked what the roots lead to in gen0, and what older objects on dirty cards lead to.",
    ),
    Step::marked(
        "marked",
        "The collector has marked what the roots lead to in gen0 and gen1, and what gen2's objects on dirty cards \
         lead to.",
    ),
    Step::marked(
        "marked",
        "The collector has marked all that the roots lead to. It needs no cards for that.",
    ),
];

pub const STOPPED_FOR_BACKGROUND: Step = Step::stopped(
    "first pause",
    "Gen2 is due, and too large to collect in one pause. A background collection stops the threads only briefly, \
     and does most of its work while they run.",
);

pub const STOPPED_AGAIN: Step = Step::stopped(
    "next pause",
    "The background collection has been at work while the program ran. Now it stops the threads again.",
);

pub const SWEPT_IN_BACKGROUND: Step = Step::ended(
    "swept in the background",
    "The unmarked objects of gen2 have been swept away while the program ran. Young collections went on meanwhile.",
    IN_BACKGROUND,
);

pub const IN_BACKGROUND: &str = "A background collection cannot move what the running program is using.";

const AWAITS_SWEEP: &str = "It waits for the background sweep.";
const ALREADY_PACKED: &str = "Compacting closes gaps, and there was none before it.";

pub const COMPACTED: Step = Step::ended(
    "compacted",
    "The collector chose to compact. A survivor with a gap before it moves, and every reference to it is updated.",
    ALREADY_PACKED,
);

pub const COMPACTED_WITHOUT_PROMOTING: Step = Step::ended(
    "compacted",
    "The collector chose to compact. So little survived that it keeps its generation, with another chance to \
     die young.",
    ALREADY_PACKED,
);

pub const SWEPT: Step = Step::ended(
    "swept",
    "Compacting would have won too little room, so the collector swept: the dead become gaps between the survivors.",
    "The collector swept, because compacting would have won too little room.",
);

/// What a pause shows of itself.
pub struct Showing {
    /// The oldest generation that the collection judges.
    pub oldest: u8,
    /// Whether the next mark to end is the collection's own, and not that of a young collection within it.
    pub awaits_marks: bool,
    /// How the pause ends. Each part of a collection says so, and the last has the word.
    pub ending: &'static Step,
}

impl Default for Showing {
    fn default() -> Showing {
        Showing { oldest: OLDEST, awaits_marks: false, ending: &SWEPT }
    }
}

/// The world is stopped at safe points.
pub fn draw(canvas: &mut Canvas, map: &HeapMap, gen0: &Generation, space: &Space, oldest: u8) {
    let is_marked = |object: ObjectRef| map.marks.is_marked(object.address());
    // A background collection takes regions off the generations' lists, so only the map knows them all.
    let [small, _] = space.extents();
    for start in (small.start.0..small.end.0).step_by(REGION_SIZE).map(Address) {
        let state = map.state(start);
        let Some(generation) = map.generation(start).filter(|_| state != RegionState::Free) else { continue };
        let is_unswept = state == RegionState::Unswept;
        let range = used_part(Region::containing(start), [&space.nursery.open, &gen0.open]);
        let area = Area {
            note: if is_unswept { AWAITS_SWEEP } else { "" },
            generation,
            is_exempt: generation > oldest,
            is_unswept,
            ..Area::new(["gen0", "gen1", "gen2"][generation as usize], range)
        };
        // SAFETY: regions can be walked by invariant 3, the last of gen0 up to its open end.
        let drawn = unsafe { canvas.space(area, is_marked) };
        // Gen0 does not keep up its cards.
        if generation > 0 {
            draw_cards(canvas, map, drawn);
        }
    }
    let swept = space.large.objects().map(|object| (object, false));
    for (object, is_unswept) in swept.chain(space.large.unswept_objects().map(|object| (object, true))) {
        let range = object.address()..object.address() + object.size();
        canvas.area(Area {
            note: if is_unswept { AWAITS_SWEEP } else { "A large object counts as gen2, and never moves." },
            is_unswept,
            generation: OLDEST,
            is_exempt: oldest < OLDEST,
            ..Area::new("large object", range.clone())
        });
        canvas.object(object, is_marked(object));
        draw_cards(canvas, map, range);
    }
}

fn draw_cards(canvas: &mut Canvas, map: &HeapMap, range: Range<Address>) {
    let cards = (range.start.0..range.end.0).step_by(CARD_SIZE).map(Address);
    for card in cards.filter(|&card| map.cards.is_remembered(card, 1)) {
        canvas.dirty("card", card..card + CARD_SIZE);
    }
}

/// A region, without its end if that is one of the `open` stretches, where nothing has been allocated yet.
fn used_part(region: Region, open: [&Range<Address>; 2]) -> Range<Address> {
    let open_end = open.into_iter().find(|open| open.end == region.end());
    region.start()..open_end.map_or(region.end(), |open| open.start)
}
