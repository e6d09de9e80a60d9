//! What `--gc-stress` does at each step: a round of every kind of collection, with the program
//! running between each two stages of a background one.

use super::collect::{Kind, Request};
use super::collecting::Collecting;
use super::concurrent::Effort;
use super::policy::{Fate, Method, Step, Young};
use crate::events::Reason;

/// A prime, so that the round does not keep in step with a loop of the program.
const ROUND: u64 = 23;

impl Collecting<'_> {
    pub fn stress(&mut self, step: u64) {
        if self.space().no_gc.is_on() {
            return;
        }
        match step % ROUND {
            5 | 9 | 18 | 21 => self.step(Effort::Least),
            6 | 7 => self.step_up_to_pause(),
            // The round's second background collection may have many pauses, and goes on into the next round.
            8 | 19 | 20 | 22 | 0 | 1 => {
                self.step_up_to_pause();
                self.step(Effort::Least);
            }
            10 => self.finish_background(),
            _ => {}
        }
        let may_overlap = self.heap.settings.background && self.state.cycle.is_none();
        let young = |oldest, fate| Kind::Young { oldest, how: Young::Exactly(fate) };
        let kind = match step % ROUND {
            0 => young(0, Fate::Moved),
            2 => young(1, Fate::Moved),
            3 => Kind::Full(Method::Shift),
            4 if may_overlap => Kind::Background(Method::Sweep),
            17 if may_overlap => Kind::Background(Method::Shift),
            4 | 12 => Kind::Full(Method::Sweep),
            6 | 9 | 11 | 20 => young(1, Fate::MovedAndPromoted),
            13 => young(0, Fate::PromotedInPlace),
            7 | 14 | 22 => young(1, Fate::PromotedInPlace),
            16 | 21 => young(0, Fate::PromotedUntraced),
            18 => young(1, Fate::PromotedUntraced),
            _ => young(0, Fate::MovedAndPromoted),
        };
        self.collect(Request::Exactly(kind), Reason::Stress);
    }

    fn step_up_to_pause(&mut self) {
        while self.state.policy.next_step() == Some(Step::Concurrent) {
            self.step(Effort::Background);
        }
    }
}
