//! Regions, and the pool of free ones. A region holds small objects of one generation.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::map::{HeapMap, RegionState};
use crate::object::Address;

pub const REGION_SHIFT: u8 = 18;
pub const REGION_SIZE: usize = 1 << REGION_SHIFT;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region(Address);

impl Region {
    #[inline]
    pub fn containing(address: Address) -> Region {
        Region(address.align_down(REGION_SIZE))
    }

    #[inline]
    pub fn start(self) -> Address {
        self.0
    }

    #[inline]
    pub fn end(self) -> Address {
        self.0 + REGION_SIZE
    }

    #[inline]
    pub fn range(self) -> Range<Address> {
        self.start()..self.end()
    }
}

pub struct RegionPool {
    map: Arc<HeapMap>,
    /// Free regions that still have their memory. The last was freed last, and may be in the cache.
    idle: VecDeque<Region>,
    /// The fewest that `idle` has held since memory was last returned. So many were not needed.
    least_idle: usize,
    /// Free regions whose memory the system has taken back.
    released: BTreeSet<Region>,
    /// No region from here on has ever been used.
    frontier: Address,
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
            frontier: map.small.start,
            reuses_oldest,
        }
    }

    /// A region that holds old bytes, but costs no more memory.
    pub fn take_idle(&mut self) -> Option<Region> {
        let region = if self.reuses_oldest { self.idle.pop_front() } else { self.idle.pop_back() };
        self.least_idle = self.least_idle.min(self.idle.len());
        region
    }

    /// A region that reads as zero. The heap's limit keeps the frontier within the range.
    pub fn take_fresh(&mut self) -> Region {
        self.released.pop_first().unwrap_or_else(|| {
            assert!(self.frontier < self.map.small.end);
            self.frontier += REGION_SIZE;
            Region(self.frontier - REGION_SIZE)
        })
    }

    /// Takes back a region, of which the part before `used_to` had been written.
    ///
    /// # Safety
    /// No live object is in the region.
    pub unsafe fn free(&mut self, region: Region, used_to: Address) {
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
        self.map.small.start..self.frontier
    }

    /// The bytes of the regions that have memory, idle ones included.
    pub fn committed(&self) -> usize {
        self.frontier - self.map.small.start - self.released.len() * REGION_SIZE
    }

    pub fn idle_bytes(&self) -> usize {
        self.idle.len() * REGION_SIZE
    }
}
