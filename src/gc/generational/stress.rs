//! What `--gc-stress` does at each step: a round of every kind of collection, with the program
//! running between each two stages of a background one.

use super::collect::{Kind, Request};
use super::collecting::Collecting;
use super::cycle::Cycle;
use super::policy::{Fate, Method, Young};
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
        let may_overlap = self.heap.settings.background && self.state.cycle.is_none();
        let exactly = |oldest, fate| Kind::Young { oldest, how: Young::Exactly(fate) };
        let young = |oldest, promotes| exactly(oldest, Fate { promotes, in_place: [false; 2] });
        let in_place = |oldest, in_place| exactly(oldest, Fate { promotes: true, in_place });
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
            3 => Kind::Full(Method::Shift),
            4 if may_overlap => Kind::Background,
            4 | 12 => Kind::Full(Method::Sweep),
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
