//! Marking in the time that a frame leaves over, as Unity does by calling `GC_collect_a_little` in a loop.
//!
//! A step does not know the deadline. So one that stops the world may overrun it, and the frame is then late.

use std::time::Duration;

use super::state::Boehm;
use crate::events::{Activity, Reason};
use crate::platform;
use crate::threads::Mutator;

impl Boehm {
    /// Whether a collection that can go in steps is under way or due.
    pub(super) fn has_steps_to_take(&self, thread: &Mutator) -> bool {
        self.settings.time_limit.is_some()
            && self.with_lock(thread, |holder| {
                let state = &holder.state;
                holder.may_collect() && (state.in_progress.is_some() || state.pacer.should_collect())
            })
    }

    /// Each step takes the lock anew, so that other threads may allocate in between.
    pub(super) fn take_steps(&self, thread: &Mutator, until: Duration) {
        thread.during(Activity::CollectorWork, || {
            let mut is_under_way = true;
            while is_under_way && platform::now() < until {
                is_under_way = self.with_lock(thread, |holder| {
                    holder.without_spinners(|holder| holder.collect_a_little(1, Reason::Allocation));
                    holder.may_collect() && holder.state.in_progress.is_some()
                });
            }
        });
    }
}
