//! The heap as whole blocks: growing it, taking blocks and freeing them. When to collect or grow is
//! decided elsewhere.

use std::io;

use super::blacklist::Blacklist;
use super::blocks::{Block, Blocks, Contents};
use super::cell::Cell;
use super::free_blocks::{FreeBlocks, Run};
use super::size_class::{BLOCK_SIZE, Kind};

/// An object of more blocks than this goes on blacklisted pages rather than grow the heap, because
/// the chance of a clean stretch falls quickly with its length.
const BLACKLIST_PATIENCE_BLOCKS: usize = 16;

pub struct Heap {
    pub blocks: Blocks,
    pub free_blocks: FreeBlocks,
    pub blacklist: Blacklist,
    /// How many collections have finished.
    pub collections: u32,
}

/// A cell that has been taken for a new object.
pub struct Grant {
    pub cell: Cell,
    /// If not, the new owner clears it, after releasing the lock.
    pub is_zeroed: bool,
}

impl Heap {
    pub fn new(max_bytes: usize) -> io::Result<Heap> {
        Ok(Heap {
            blocks: Blocks::reserve(max_bytes)?,
            free_blocks: FreeBlocks::new(),
            blacklist: Blacklist::new(),
            collections: 0,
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
        // SAFETY: these blocks have never been used.
        unsafe { self.free_blocks.add(&mut self.blocks, run) };
        length > 0
    }

    pub fn take_large(&mut self, kind: Kind, length: usize) -> Option<Grant> {
        assert!(length > 0);
        let Run { first, resident, .. } = self.take_blocks(kind, length)?;
        let cell = Cell::at(self.blocks.address(first));
        // SAFETY: the blocks were free until now, and together they are one cell.
        unsafe {
            self.blocks[first].set_contents(Contents::Large { kind, blocks: length as u32 });
            for later in 1..length {
                self.blocks[first + later].set_contents(Contents::LargeTail { first });
            }
            cell.erase_descriptor();
        }
        Some(Grant { cell, is_zeroed: !resident })
    }

    /// Frees a small block or a large object.
    ///
    /// # Safety
    /// Nothing uses what starts at `first`, and none of it is on a list.
    pub unsafe fn free(&mut self, first: Block) {
        let length = self.blocks[first].contents().span();
        let run = Run { first, length, resident: true, idle_since: self.collections };
        // SAFETY: the caller gives up these blocks.
        unsafe {
            for later in 1..length {
                self.blocks[first + later].set_contents(Contents::Free);
            }
            self.free_blocks.add(&mut self.blocks, run);
        }
    }

    /// Takes `length` free blocks in a row, for objects of `kind`.
    pub fn take_blocks(&mut self, kind: Kind, length: usize) -> Option<Run> {
        // A heap that cannot grow has no use for caution.
        let is_careful = Blacklist::applies_to(kind, length) && self.blocks.room() > 0;
        let found = self.free_blocks.take(&mut self.blocks, length, is_careful.then_some(&self.blacklist));
        if found.is_none() && is_careful && length > BLACKLIST_PATIENCE_BLOCKS {
            return self.free_blocks.take(&mut self.blocks, length, None);
        }
        found
    }
}
