//! The free blocks, kept as runs of neighbours and filed by length.
//!
//! Nothing moves, so a run is only as long as the survivors on either side allow. A heap can be
//! mostly free and still have no room for a large object.

use std::mem;

use super::blacklist::Blacklist;
use super::blocks::{Block, BlockList, Blocks, Contents};

/// A run that has been idle for more than this many collections goes back to the system.
const IDLE_COLLECTIONS: u32 = 6;
/// Runs up to this length have a list for each length; longer ones, a list for each doubling.
const EXACT_LENGTHS: usize = 32;
const LIST_COUNT: usize = list_for(u32::MAX as usize) + 1;

const fn list_for(length: usize) -> usize {
    if length <= EXACT_LENGTHS {
        length
    } else {
        EXACT_LENGTHS + 1 + (length / EXACT_LENGTHS).ilog2() as usize
    }
}

#[derive(Clone, Copy)]
pub struct Run {
    pub first: Block,
    pub length: usize,
    /// If not, the pages take no memory and read as zero.
    pub resident: bool,
    /// How many collections had finished when it became free.
    pub idle_since: u32,
}

impl Run {
    fn at(blocks: &Blocks, first: Block) -> Option<Run> {
        let header = (first < blocks.end()).then(|| &blocks[first])?;
        let Contents::FreeRun { resident, blocks: length } = header.contents() else { return None };
        Some(Run { first, length: length as usize, resident, idle_since: header.last_used })
    }

    fn end(self) -> Block {
        self.first + self.length
    }

    fn write_header(self, blocks: &mut Blocks) {
        let header = &mut blocks[self.first];
        // SAFETY: this file makes runs only of the blocks given to `FreeBlocks::add`, which are free.
        unsafe {
            header.set_contents(Contents::FreeRun { resident: self.resident, blocks: self.length as u32 })
        };
        header.last_used = self.idle_since;
    }

    /// Joins this run to the one that follows it. The longer part decides the age.
    fn joined(self, next: Run) -> Run {
        let longer = if self.length >= next.length { self } else { next };
        let resident = self.resident || next.resident;
        Run { first: self.first, length: self.length + next.length, resident, ..longer }
    }

    /// The first place in the run with `length` blocks in a row that are not blacklisted.
    fn clean_stretch(self, length: usize, blocks: &Blocks, blacklist: &Blacklist) -> Option<Block> {
        let (mut start, mut checked) = (self.first, 0);
        while checked < length {
            if self.end() - start < length {
                return None;
            }
            checked += 1;
            if blacklist.contains(blocks.address(start + (checked - 1))) {
                (start, checked) = (start + checked, 0);
            }
        }
        Some(start)
    }
}

pub struct FreeBlocks {
    /// The resident runs, then the others: memory that the process has already is used first.
    lists: [[BlockList; LIST_COUNT]; 2],
    count: usize,
    resident_count: usize,
    /// Whether some neighbouring runs may be apart.
    may_merge: bool,
}

impl FreeBlocks {
    pub fn new() -> FreeBlocks {
        FreeBlocks {
            lists: [[BlockList::EMPTY; LIST_COUNT]; 2],
            count: 0,
            resident_count: 0,
            may_merge: false,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn resident_count(&self) -> usize {
        self.resident_count
    }

    /// Adds blocks whose headers, but for the first, say [`Contents::Free`].
    ///
    /// # Safety
    /// Nothing uses those blocks, and they are on no list. Unless the run is `resident`, they read as zero.
    pub unsafe fn add(&mut self, blocks: &mut Blocks, run: Run) {
        self.may_merge = true;
        self.file(blocks, run);
    }

    /// Takes `length` blocks in a row, none of them on `blacklist` if there is one.
    pub fn take(&mut self, blocks: &mut Blocks, length: usize, blacklist: Option<&Blacklist>) -> Option<Run> {
        if let (1, Some(blacklist)) = (length, blacklist) {
            return self.take_one_clean(blocks, blacklist);
        }
        let found = self.take_first_fit(blocks, length, blacklist);
        if found.is_some() || !mem::take(&mut self.may_merge) {
            return found;
        }
        self.merge_neighbours(blocks, |_, _| true, |_, run| run);
        self.take_first_fit(blocks, length, blacklist)
    }

    /// Follows a sweep: merges what it has freed, and returns idle runs to the system.
    pub fn tidy(&mut self, blocks: &mut Blocks, collections: u32) {
        let return_if_idle = |blocks: &Blocks, run: Run| {
            if !run.resident || collections.wrapping_sub(run.idle_since) <= IDLE_COLLECTIONS {
                return run;
            }
            // SAFETY: the run comes from the free lists.
            unsafe { blocks.return_to_system(run.first..run.end()) };
            Run { resident: false, ..run }
        };
        self.merge_neighbours(blocks, |run, next| run.resident == next.resident, return_if_idle);
        self.may_merge = true;
    }

    fn take_one_clean(&mut self, blocks: &mut Blocks, blacklist: &Blacklist) -> Option<Run> {
        loop {
            let run = self.take_first_fit(blocks, 1, None)?;
            if !blacklist.contains(blocks.address(run.first)) {
                return Some(run);
            }
            // SAFETY: the block comes from the free lists.
            unsafe { blocks[run.first].set_contents(Contents::Dropped) };
        }
    }

    fn take_first_fit(
        &mut self,
        blocks: &mut Blocks,
        length: usize,
        blacklist: Option<&Blacklist>,
    ) -> Option<Run> {
        let place_in = |blocks: &Blocks, first| {
            let run = Run::at(blocks, first).filter(|run| run.length >= length)?;
            let start =
                blacklist.map_or(Some(first), |blacklist| run.clean_stretch(length, blocks, blacklist))?;
            Some((run, start))
        };
        let lists = self.lists.iter_mut().flat_map(|lists| &mut lists[list_for(length)..]);
        let (run, start) =
            lists.filter(|list| list.top().is_some()).find_map(|list| list.remove_first(blocks, place_in))?;
        self.count -= run.length;
        self.resident_count -= if run.resident { run.length } else { 0 };

        let taken = Run { first: start, length, ..run };
        self.file(blocks, Run { length: start - run.first, ..run });
        self.file(blocks, Run { first: taken.end(), length: run.end() - taken.end(), ..run });
        Some(taken)
    }

    /// Joins the neighbours that `belong_together`, and files each run again as `revise` makes it.
    fn merge_neighbours(
        &mut self,
        blocks: &mut Blocks,
        belong_together: impl Fn(Run, Run) -> bool,
        revise: impl Fn(&Blocks, Run) -> Run,
    ) {
        let old = mem::replace(self, FreeBlocks::new());
        // A run that has been swallowed stays on its old list, but its header no longer starts a run.
        old.for_each_run(blocks, |blocks, mut run| {
            while let Some(next) = Run::at(blocks, run.end()).filter(|&next| belong_together(run, next)) {
                // SAFETY: its header says that the block is free.
                unsafe { blocks[next.first].set_contents(Contents::Free) };
                run = run.joined(next);
            }
            run.write_header(blocks);
        });
        old.for_each_run(blocks, |blocks, run| self.file(blocks, revise(blocks, run)));
    }

    fn for_each_run(&self, blocks: &mut Blocks, mut visit: impl FnMut(&mut Blocks, Run)) {
        for mut list in self.lists.into_iter().flatten() {
            while let Some(first) = list.pop(blocks) {
                if let Some(run) = Run::at(blocks, first) {
                    visit(blocks, run);
                }
            }
        }
    }

    fn file(&mut self, blocks: &mut Blocks, run: Run) {
        if run.length > 0 {
            run.write_header(blocks);
            self.lists[usize::from(!run.resident)][list_for(run.length)].push(blocks, run.first);
            self.count += run.length;
            self.resident_count += if run.resident { run.length } else { 0 };
        }
    }
}
