//! `--widen-races`, a switch for tests. The races between a thread and a collector have windows of a few
//! instructions, which a stop almost never hits. A thread that gives up its processor in one holds it open.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};

/// A thread passes up to this many instants between yields. One at each would leave no time to run.
const LONGEST_RUN: u64 = 64;

thread_local! {
    static UNTIL_YIELD: Cell<u64> = const { Cell::new(0) };
}

/// The runs have random lengths, so that no loop is always caught at the same place.
#[cold]
pub(super) fn yield_now_and_then() {
    let left = UNTIL_YIELD.get().checked_sub(1).unwrap_or_else(|| {
        std::thread::yield_now();
        RandomState::new().hash_one(()) % LONGEST_RUN
    });
    UNTIL_YIELD.set(left);
}
