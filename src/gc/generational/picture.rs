//! Draws the generations, marks and cards for `mini explain`.

use std::ops::Range;

use super::cards::CARD_SIZE;
use super::generation::Generation;
use super::map::HeapMap;
use super::region::Region;
use super::space::Space;
use crate::events::Step;
use crate::gc::Canvas;
use crate::object::{Address, ObjectRef};

pub const STOPPED: Step = Step {
    name: "stopped",
    caption: "Every thread has stopped at a safe point, where stack maps say exactly which slots are references. \
              New objects lie end to end in gen0, cut from a thread's buffer. A dirty card shows where an older \
              object points at a younger one.",
};

pub const MARKED: Step = Step {
    name: "marked",
    caption: "The collection has marked all that is reachable in the generations that it collects. It now \
              compacts them if they have many gaps, and otherwise sweeps them.",
};

pub const FINISHED: Step = Step {
    name: "finished",
    caption: "What the roots and the dirty cards led to has been moved together, and every reference to it \
              updated. The rest of gen0 was never looked at. Garbage in a generation that was not collected stays.",
};

/// A heap of more bytes than this is too large to draw.
const MOST_BYTES: usize = 4 << 20;

pub fn draw(canvas: &mut Canvas, map: &HeapMap, [gen0, gen1, gen2]: &[Generation; 3], space: &Space) {
    // The first picture of a pause gives up, and no later one is drawn.
    if space.nursery.regions.len() > 1 || space.object_bytes() > MOST_BYTES {
        return canvas.give_up();
    }
    let is_marked = |object: ObjectRef| map.marks.is_marked(object.address());
    for (name, regions, open) in [
        ("gen0", &space.nursery.regions, &space.nursery.open),
        ("gen0", &gen0.regions, &gen0.open),
        ("gen1", &gen1.regions, &(Address::NULL..Address::NULL)),
        ("gen2", &gen2.regions, &(Address::NULL..Address::NULL)),
    ] {
        for &region in regions {
            // SAFETY: regions can be walked by invariant 3, the last of gen0 up to its open end.
            let drawn = unsafe { canvas.space(name, used_part(region, open), is_marked) };
            draw_cards(canvas, map, drawn);
        }
    }
    for object in space.large.objects() {
        let range = object.address()..object.address() + object.size();
        canvas.area("large object", range.clone(), 0);
        canvas.object(object, object.size(), is_marked(object));
        draw_cards(canvas, map, range);
    }
}

fn draw_cards(canvas: &mut Canvas, map: &HeapMap, range: Range<Address>) {
    let cards = (range.start.0..range.end.0).step_by(CARD_SIZE).map(Address);
    cards.filter(|&card| map.cards.is_remembered(card, 1)).for_each(|card| canvas.dirty(card, CARD_SIZE));
}

fn used_part(region: Region, open: &Range<Address>) -> Range<Address> {
    region.start()..if region.range().contains(&open.start) { open.start } else { region.end() }
}
