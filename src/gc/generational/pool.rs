//! The pool of free regions.

use std::collections::{BTreeSet, VecDeque};
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::frontier::Frontier;
use super::map::{HeapMap, RegionState};
use super::prefault::Prefaulter;
use super::region::{REGION_SIZE, Region, UsedRegion};
use crate::object::Address;
use crate::platform::HUGE_PAGE_SIZE;

/// The reserve of prefaulted regions is this share of those in use, within these bytes. A heap that is smaller
/// than the least has none.
const RESERVE_SHARE: usize = 20;
const LEAST_RESERVE: usize = 2 * HUGE_PAGE_SIZE;
const MOST_RESERVE: usize = 8 * HUGE_PAGE_SIZE;

pub struct RegionPool {
    map: Arc<HeapMap>,
    /// Free regions that still have their memory. The last was freed last, and may be in the cache.
    idle: VecDeque<Region>,
    /// The fewest that `idle` has held since [`RegionPool::take_unneeded`]. So many were not needed.
    least_idle: usize,
    /// Free regions whose memory the system has taken back.
    released: BTreeSet<Region>,
    /// Fresh regions that are next to be taken, and that the prefaulter has been asked to touch.
    reserve: VecDeque<Region>,
    prefaults: bool,
    prefaulter: Option<Prefaulter>,
    frontier: Frontier,
    /// Under `--gc-verify` a freed region waits its turn, so that its poison has time to work.
    reuses_oldest: bool,
}

impl RegionPool {
    pub fn new(map: &Arc<HeapMap>, reuses_oldest: bool, prefaults: bool) -> RegionPool {
        RegionPool {
            map: Arc::clone(map),
            idle: VecDeque::new(),
            least_idle: 0,
            released: BTreeSet::new(),
            reserve: VecDeque::new(),
            prefaults: prefaults && Prefaulter::IS_POSSIBLE,
            prefaulter: None,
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
        self.reserve.pop_front().or_else(|| self.take_untouched())
    }

    /// Tops the reserve up, a huge page's worth at a time, if it can have `room` bytes.
    pub fn prefault(&mut self, room: usize) {
        if !self.prefaults || self.resident() < LEAST_RESERVE {
            return;
        }
        let wanted = (self.resident() / RESERVE_SHARE).clamp(LEAST_RESERVE, MOST_RESERVE).min(room);
        while self.reserve.len() * REGION_SIZE + HUGE_PAGE_SIZE <= wanted {
            let regions =
                Vec::from_iter((0..HUGE_PAGE_SIZE / REGION_SIZE).map_while(|_| self.take_untouched()));
            if regions.is_empty() {
                return;
            }
            self.reserve.extend(&regions);
            let prefaulter = self.prefaulter.get_or_insert_with(|| Prefaulter::start(&self.map));
            // SAFETY: every region that has been taken is committed.
            unsafe { prefaulter.request(regions) };
        }
    }

    /// Returns the reserve to the system.
    pub fn release_reserve(&mut self) {
        let reserve = mem::take(&mut self.reserve);
        self.release_regions(reserve.into());
    }

    fn take_untouched(&mut self) -> Option<Region> {
        self.released.pop_first().or_else(|| {
            let region = Region::containing(self.extent().end);
            self.frontier.advance_to(&self.map, region.end()).map(|()| region)
        })
    }

    /// Commits enough that taking `count` regions cannot fail, or returns `None`.
    pub fn commit_ahead(&mut self, count: usize) -> Option<()> {
        let missing = count.saturating_sub(self.idle.len() + self.reserve.len() + self.released.len());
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

    /// How many idle bytes nothing has needed since the last call.
    pub fn take_unneeded(&mut self) -> usize {
        mem::replace(&mut self.least_idle, self.idle.len()) * REGION_SIZE
    }

    /// Returns to the system up to `bytes` of the regions that have been idle longest. Says how many bytes it has.
    pub fn release(&mut self, bytes: usize) -> usize {
        let count = self.idle.len().min(bytes / REGION_SIZE);
        let surplus = self.idle.drain(..count).collect();
        self.release_regions(surplus);
        self.least_idle = self.least_idle.min(self.idle.len());
        count * REGION_SIZE
    }

    fn release_regions(&mut self, mut surplus: Vec<Region>) {
        surplus.sort_unstable();
        for run in surplus.chunk_by(|region, next| region.end() == next.start()) {
            // SAFETY: these regions are free.
            unsafe { self.map.release(run[0].start()..run[run.len() - 1].end()) };
        }
        self.released.extend(surplus);
    }

    /// Returns idle regions to the system, keeping `bytes` of those that were used last.
    pub fn release_all_but(&mut self, bytes: usize) {
        self.release(self.idle_bytes().saturating_sub(bytes));
    }

    /// The addresses that regions have had so far.
    pub fn extent(&self) -> Range<Address> {
        self.frontier.used()
    }

    /// The bytes of the regions that have memory, idle ones included. The reserve is left out.
    pub fn resident(&self) -> usize {
        self.extent().end - self.extent().start - (self.released.len() + self.reserve.len()) * REGION_SIZE
    }

    pub fn idle_bytes(&self) -> usize {
        self.idle.len() * REGION_SIZE
    }
}
