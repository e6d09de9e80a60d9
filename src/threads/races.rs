//! `--widen-races`, a switch for tests. The races between a thread and a collector have windows of a few
//! instructions, which a stop almost never hits. A thread that gives up its processor in one holds it open.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::Ordering::Relaxed;

use super::{Mutator, World};

/// A thread passes up to this many instants between yields. One at each would leave no time to run.
const LONGEST_RUN: u64 = 64;

thread_local! {
    static UNTIL_YIELD: Cell<u64> = const { Cell::new(0) };
}

impl World {
    /// Turns the switch on, for the threads that are made from now on.
    pub fn widen_races(&self) {
        self.widens_races.store(true, Relaxed);
    }
}

impl Mutator {
    /// Marks an instant at which a stop, or another thread, is most likely to find a fault of ours.
    #[inline]
    pub fn dangerous_instant(&self) {
        if self.widens_races {
            yield_now_and_then();
        }
    }
}

/// The runs have random lengths, so that no loop is always caught at the same place.
#[cold]
fn yield_now_and_then() {
    let left = UNTIL_YIELD.get().checked_sub(1).unwrap_or_else(|| {
        std::thread::yield_now();
        RandomState::new().hash_one(()) % LONGEST_RUN
    });
    UNTIL_YIELD.set(left);
}
