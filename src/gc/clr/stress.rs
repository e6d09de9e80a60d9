//! What `--gc-stress` does at each step: a round of every kind of collection, with the program
//! running between each two stages of a background one.

use super::background::Cycle;
use super::collect::{Collecting, Kind, Request, Tidying};
use super::evacuate::Plan;
use crate::events::Reason;

/// A prime, so that the round does not keep in step with a loop of the program.
const ROUND: u64 = 17;
/// So few bytes that even a tiny heap is left half marked.
const A_LITTLE: usize = 256;

impl Collecting<'_> {
    pub fn stress(&mut self, step: u64) {
        if self.space().no_gc.is_on() {
            return;
        }
        let may_overlap = self.clr.settings.background && self.state.cycle.is_none();
        let young = |oldest, promotes| Kind::Young(Plan { oldest, promotes, in_place: [false; 2] });
        let in_place = |oldest, in_place| Kind::Young(Plan { oldest, promotes: true, in_place });
        match step % ROUND {
            5 => self.step(A_LITTLE),
            6 | 7 => self.step_while(|cycle| cycle.is_marking() && !cycle.is_ready_to_pause()),
            8 => self.step_while(Cycle::is_marking),
            9 => self.step(A_LITTLE),
            10 => self.finish_background(),
            _ => {}
        }
        let kind = match step % ROUND {
            0 => young(0, false),
            2 => young(1, false),
            3 => Kind::Blocking(Tidying::Shift),
            4 if may_overlap => Kind::Background,
            4 | 12 => Kind::Blocking(Tidying::Sweep),
            6 | 9 | 11 => young(1, true),
            13 => in_place(0, [true, false]),
            7 | 14 => in_place(1, [false, true]),
            15 => in_place(1, [true, false]),
            16 => in_place(1, [true, true]),
            _ => young(0, true),
        };
        self.collect(Request::Exactly(kind), Reason::Stress);
    }
}
