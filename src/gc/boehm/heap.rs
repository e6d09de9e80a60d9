//! The heap's free memory in its three states: cells on free lists, blocks waiting for the lazy
//! sweep, and free blocks. When to collect or grow is decided elsewhere.

use std::io;

use super::blacklist::Blacklist;
use super::blocks::{Block, BlockList, Blocks, Contents};
use super::cell::{Cell, FreeList};
use super::free_blocks::{FreeBlocks, Run};
use super::size_class::{BLOCK_SIZE, Kind, SizeClass};

/// An object of more blocks than this goes on blacklisted pages rather than grow the heap, because
/// the chance of a clean stretch falls quickly with its length.
const BLACKLIST_PATIENCE_BLOCKS: usize = 16;

pub struct Heap {
    pub blocks: Blocks,
    pub free_blocks: FreeBlocks,
    pub blacklist: Blacklist,
    /// By [`SizeClass::index`], and shared by all threads: this is what the lock guards.
    pub free_lists: [FreeList; SizeClass::COUNT],
    /// By [`SizeClass::index`]: blocks with dead cells that are on no free list yet.
    pub unswept: [BlockList; SizeClass::COUNT],
    /// How many collections have finished.
    pub collections: u32,
    /// Whether dead objects are spoiled, for the verifier.
    pub poisons: bool,
}

/// A cell that has been taken for a new object.
pub struct Grant {
    pub cell: Cell,
    /// If not, the new owner clears it, after releasing the lock.
    pub is_zeroed: bool,
}

impl Heap {
    pub fn new(max_bytes: usize, poisons: bool) -> io::Result<Heap> {
        Ok(Heap {
            blocks: Blocks::reserve(max_bytes)?,
            free_blocks: FreeBlocks::new(),
            blacklist: Blacklist::new(),
            free_lists: std::array::from_fn(|_| FreeList::default()),
            unswept: [BlockList::EMPTY; SizeClass::COUNT],
            collections: 0,
            poisons,
        })
    }

    /// The bytes of all blocks, free or not.
    pub fn size(&self) -> usize {
        self.blocks.count() * BLOCK_SIZE
    }

    /// Counts whole blocks, however few live objects they hold.
    pub fn used_bytes(&self) -> usize {
        self.size() - self.free_blocks.count() * BLOCK_SIZE
    }

    /// What the heap has taken from the system and not given back.
    pub fn resident_bytes(&self) -> usize {
        self.used_bytes() + self.free_blocks.resident_count() * BLOCK_SIZE
    }

    /// Adds up to `wanted` blocks. Returns `false` if the heap is at its limit, or the system's.
    pub fn grow(&mut self, wanted: usize) -> bool {
        let (first, length) = (self.blocks.end(), wanted.min(self.blocks.room()));
        if self.blocks.extend(length).is_err() {
            return false;
        }
        let run = Run { first, length, resident: false, idle_since: self.collections };
        self.free_blocks.add(&mut self.blocks, run);
        length > 0
    }

    /// Cuts a free block into cells for the class's free list. Returns `false` if there is none.
    pub fn add_block(&mut self, class: SizeClass) -> bool {
        let Some(run) = self.take_blocks(class.kind, 1) else { return false };
        self.blocks[run.first].contents = Contents::small(class);
        self.sweep_block(run.first, class);
        true
    }

    pub fn take_large(&mut self, kind: Kind, length: usize) -> Option<Grant> {
        let Run { first, resident, .. } = self.take_blocks(kind, length)?;
        self.blocks[first].contents = Contents::Large { kind, blocks: length as u32 };
        for later in 1..length {
            self.blocks[first + later].contents = Contents::LargeTail { first };
        }
        let cell = self.blocks.cells(first, 1).next()?;
        // SAFETY: the blocks were free until now.
        unsafe { cell.erase_descriptor() };
        Some(Grant { cell, is_zeroed: !resident })
    }

    /// Frees a small block or a large object in which nothing is marked.
    pub fn free(&mut self, first: Block) {
        let length = self.blocks[first].contents.span();
        for later in 1..length {
            self.blocks[first + later].contents = Contents::Free;
        }
        let run = Run { first, length, resident: true, idle_since: self.collections };
        self.free_blocks.add(&mut self.blocks, run);
    }

    fn take_blocks(&mut self, kind: Kind, length: usize) -> Option<Run> {
        // A heap that cannot grow has no use for caution.
        let is_careful = Blacklist::applies_to(kind, length) && self.blocks.room() > 0;
        let found = self.free_blocks.take(&mut self.blocks, length, is_careful.then_some(&self.blacklist));
        if found.is_none() && is_careful && length > BLACKLIST_PATIENCE_BLOCKS {
            return self.free_blocks.take(&mut self.blocks, length, None);
        }
        found
    }
}
