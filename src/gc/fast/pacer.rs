//! Pacing a stage of a background collection, so that it ends before the heap has grown too far.
//!
//! The stage is given *headroom*: the bytes by which the heap may grow until it is over. The program has a
//! part of that from the start, and the rest in step with the stage's progress. A thread that allocates beyond
//! what has been earned takes a step of the collection itself, which also slows its allocation.

/// The share of the headroom that need not be earned.
const HEAD_START: f64 = 0.25;

#[derive(Clone, Copy)]
pub struct Pacer {
    /// The bytes of all objects when the stage began.
    pub start: usize,
    pub headroom: usize,
}

impl Pacer {
    /// The bytes of objects that the heap may have, now that `done` out of `all` is done.
    pub fn allowed(self, done: usize, all: usize) -> usize {
        let progress = (done as f64 / all.max(1) as f64).min(1.0);
        let share = HEAD_START + (1.0 - HEAD_START) * progress;
        self.start + (self.headroom as f64 * share) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_headroom_is_earned_in_step_with_the_work() {
        let pacer = Pacer { start: 1000, headroom: 400 };
        assert_eq!([0, 5, 10, 20].map(|done| pacer.allowed(done, 10)), [1100, 1250, 1400, 1400]);
    }
}
