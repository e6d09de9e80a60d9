//! Draws the generations, marks and cards for `mini explain`.

use std::ops::Range;

use super::Clr;
use super::cards::CARD_SIZE;
use super::collect::{LEAST_FOR_BACKGROUND, State};
use super::regions::Region;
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
    caption: "A gen2 collection first marks all that the roots reach, in every generation. It then compacts gen2 \
              if that has many gaps, and otherwise sweeps it.",
};

pub const FINISHED: Step = Step {
    name: "finished",
    caption: "What the roots and the dirty cards led to has been moved together, and every reference to it \
              updated. The rest of gen0 was never looked at. Garbage in a generation that was not collected stays.",
};

impl Clr {
    pub(super) fn draw(&self, canvas: &mut Canvas, state: &State, space: &Space) {
        // Gen0 is never walked otherwise, so a full region of it may end in stale bytes, and so may one
        // that a background pause has left behind. Neither happens in a heap small enough to draw.
        let may_overlap = self.settings.background && space.object_bytes() > LEAST_FOR_BACKGROUND;
        if space.nursery.regions.len() > 1 || may_overlap {
            return canvas.give_up();
        }
        let is_marked = |object: ObjectRef| self.map.marks.is_marked(object.address());
        let [gen0, gen1, gen2] = &state.generations;
        for (name, regions, open) in [
            ("gen0", &space.nursery.regions, &space.nursery.open),
            ("gen0", &gen0.regions, &gen0.open),
            ("gen1", &gen1.regions, &(Address::NULL..Address::NULL)),
            ("gen2", &gen2.regions, &(Address::NULL..Address::NULL)),
        ] {
            for &region in regions {
                // SAFETY: gen1 and gen2 can be walked by invariant 3, and gen0 up to its open end.
                let drawn = unsafe { canvas.space(name, used_part(region, open), is_marked) };
                self.draw_cards(canvas, drawn);
            }
        }
        for object in space.large.objects() {
            let range = object.address()..object.address() + object.size();
            canvas.area("large object", range.clone(), 0);
            canvas.object(object, object.size(), is_marked(object));
            self.draw_cards(canvas, range);
        }
    }

    fn draw_cards(&self, canvas: &mut Canvas, range: Range<Address>) {
        let cards = (range.start.0..range.end.0).step_by(CARD_SIZE).map(Address);
        cards
            .filter(|&card| self.map.cards.is_remembered(card, 1))
            .for_each(|card| canvas.dirty(card, CARD_SIZE));
    }
}

fn used_part(region: Region, open: &Range<Address>) -> Range<Address> {
    region.start()..if region.range().contains(&open.start) { open.start } else { region.end() }
}
