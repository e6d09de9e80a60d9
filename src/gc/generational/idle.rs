//! What the background thread does between two cycles, if the [`Design`](super::Design) asks for it.
//!
//! A program that has let go of much and then allocates little would otherwise keep that memory for good,
//! since only allocation brings a collection.

use std::time::Duration;

use super::collect::Request;
use super::collecting::{Collecting, Generational};
use super::space::Space;
use crate::events::{Activity, Reason};
use crate::platform;
use crate::threads::Mutator;

/// Gen2 is collected once it has been left alone for this long, and for as long again for each so many bytes.
/// So these collections take under about a hundredth of one processor.
const PATIENCE: Duration = Duration::from_secs(5);
const BYTES_PER_PATIENCE: usize = 128 << 20;
/// Memory goes back in pieces, with a rest after each, because allocators wait for the lock meanwhile.
const PIECE: usize = 2 << 20;
const REST: Duration = Duration::from_micros(200);

impl Generational {
    pub(super) fn use_idle_time(&self, thread: &Mutator) {
        let mut collecting = self.collecting(thread);
        if collecting.is_gen2_overdue() {
            return collecting.collect(Request::ByBudget, Reason::Idle);
        }
        if !collecting.is_time_to_return_memory() {
            return;
        }
        let mut space = collecting.space();
        let (regions, large) = (space.regions.take_unneeded(), space.large.take_unneeded());
        if collecting.state.latest.was_idle {
            space.regions.release_reserve();
        }
        drop(space);
        drop(collecting);
        self.release_in_pieces(thread, regions, |space, bytes| space.regions.release(bytes));
        self.release_in_pieces(thread, large, |space, bytes| space.large.release(bytes));
    }

    fn release_in_pieces(&self, thread: &Mutator, mut bytes: usize, release: fn(&mut Space, usize) -> usize) {
        // A cycle that begins meanwhile needs this thread.
        while bytes > 0 && !self.map.is_marking() {
            let piece = bytes.min(PIECE);
            if thread.during(Activity::CollectorWork, || release(&mut self.space.lock(thread), piece)) < piece
            {
                return;
            }
            bytes -= piece;
            thread.during(Activity::Native, || thread.in_native_mode(|| platform::sleep(REST)));
        }
    }
}

impl Collecting<'_> {
    fn is_gen2_overdue(&self) -> bool {
        let (space, latest) = (self.space(), &self.state.latest);
        let patience = PATIENCE * (1 + space.object_bytes() / BYTES_PER_PATIENCE) as u32;
        let may_collect = self.state.cycle.is_none() && !space.no_gc.is_on() && !space.is_nearly_full();
        // One such collection is enough for a program that does nothing.
        may_collect && !latest.was_idle && platform::now() - latest.gen2_time >= patience
    }
}
