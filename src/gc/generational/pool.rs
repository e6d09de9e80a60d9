//! The pool of free regions.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::frontier::Frontier;
use super::map::{HeapMap, RegionState};
use super::region::{REGION_SIZE, Region, UsedRegion};
use crate::object::Address;

pub struct RegionPool {
    map: Arc<HeapMap>,
    /// Free regions that still have their memory. The last was freed last, and may be in the cache.
    idle: VecDeque<Region>,
    /// The fewest that `idle` has held since memory was last returned. So many were not needed.
    least_idle: usize,
    /// Free regions whose memory the system has taken back.
    released: BTreeSet<Region>,
    frontier: Frontier,
    /// Under `--gc-verify` a freed region waits its turn, so that its poison has time to work.
    reuses_oldest: bool,
}

impl RegionPool {
    pub fn new(map: &Arc<HeapMap>, reuses_oldest: bool) -> RegionPool {
        RegionPool {
            map: Arc::clone(map),
            idle: VecDeque::new(),
            least_idle: 0,
            released: BTreeSet::new(),
            frontier: Frontier::new(&map.small),
            reuses_oldest,
        }
    }

    /// A region that holds old bytes, but costs no more memory.
    pub fn take_idle(&mut self) -> Option<Region> {
        let region = if self.reuses_oldest { self.idle.pop_front() } else { self.idle.pop_back() };
        self.least_idle = self.least_idle.min(self.idle.len());
        region
    }

    /// A region that reads as zero, unless the system refuses to commit one.
    pub fn take_fresh(&mut self) -> Option<Region> {
        self.released.pop_first().or_else(|| {
            let region = Region::containing(self.extent().end);
            self.frontier.advance_to(&self.map, region.end()).map(|()| region)
        })
    }

    /// Commits enough that taking `count` regions cannot fail, or returns `None`.
    pub fn commit_ahead(&mut self, count: usize) -> Option<()> {
        let missing = count.saturating_sub(self.idle.len() + self.released.len());
        self.frontier.commit_to(&self.map, self.extent().end + missing * REGION_SIZE)
    }

    /// # Safety
    /// No live object is in the region.
    pub unsafe fn free(&mut self, UsedRegion { region, used_to }: UsedRegion) {
        // SAFETY: the region is free, by this function's contract.
        unsafe { self.map.poison(region.start()..used_to) };
        self.map.label(region, 0, RegionState::Free);
        self.idle.push_back(region);
    }

    /// Returns to the system the idle regions that nothing has needed since the last time.
    pub fn release_unneeded(&mut self) {
        self.release_all_but((self.idle.len() - self.least_idle) * REGION_SIZE);
    }

    /// Returns idle regions to the system, keeping `bytes` of those that were used last.
    pub fn release_all_but(&mut self, bytes: usize) {
        let count = self.idle.len().saturating_sub(bytes.div_ceil(REGION_SIZE));
        let mut surplus: Vec<Region> = self.idle.drain(..count).collect();
        surplus.sort_unstable();
        for run in surplus.chunk_by(|region, next| region.end() == next.start()) {
            // SAFETY: these regions are free.
            unsafe { self.map.release(run[0].start()..run[run.len() - 1].end()) };
        }
        self.released.extend(surplus);
        self.least_idle = self.idle.len();
    }

    /// The addresses that regions have had so far.
    pub fn extent(&self) -> Range<Address> {
        self.frontier.used()
    }

    /// The bytes of the regions that have memory, idle ones included.
    pub fn resident(&self) -> usize {
        self.extent().end - self.extent().start - self.released.len() * REGION_SIZE
    }

    pub fn idle_bytes(&self) -> usize {
        self.idle.len() * REGION_SIZE
    }
}
