//! The heap as a row of blocks, each with a header on the side.
//!
//! The headers answer the question on which conservative collection rests: given any word, which
//! object, if any, does it point into? They also hold the mark bits, so that marking writes to no
//! page of the heap.

use std::ops::{Add, Index, IndexMut, Range, Sub};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{io, iter, slice};

use super::cell::Cell;
use super::size_class::{BLOCK_SIZE, Kind, SizeClass};
use crate::object::{Address, ObjectRef};
use crate::platform::{self, Reservation};

/// A block's number in the row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Block(u32);

impl Block {
    pub const FIRST: Block = Block(0);
}

impl Add<usize> for Block {
    type Output = Block;
    fn add(self, blocks: usize) -> Block {
        Block(self.0 + blocks as u32)
    }
}

impl Sub for Block {
    type Output = usize;
    fn sub(self, lower: Block) -> usize {
        (self.0 - lower.0) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Contents {
    /// Free, and not the first of its run. Zeroed memory reads as this.
    Free = 0,
    /// The first of a run of free blocks. Unless it is `resident`, its pages are the system's.
    FreeRun { resident: bool, blocks: u32 },
    /// Cells of one class. Multiplying by `reciprocal` stands for dividing by the cell size.
    Small { class: SizeClass, reciprocal: u32 },
    /// The first block of a large object.
    Large { kind: Kind, blocks: u32 },
    /// A later block of a large object.
    LargeTail { first: Block },
    /// Blacklisted, and set aside until the next sweep so that no search meets it again.
    Dropped,
}

impl Contents {
    pub fn small(class: SizeClass) -> Contents {
        Contents::Small { class, reciprocal: u32::MAX / class.cell_size() as u32 + 1 }
    }

    /// The kind of the objects that start in the block, if any can.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Contents::Small { class: SizeClass { kind, .. }, .. } | Contents::Large { kind, .. } => {
                Some(kind)
            }
            _ => None,
        }
    }

    /// How many blocks there are from this one to the next that starts something.
    pub fn span(self) -> usize {
        match self {
            Contents::FreeRun { blocks, .. } | Contents::Large { blocks, .. } => blocks as usize,
            _ => 1,
        }
    }
}

pub struct Header {
    /// A bit for each cell, of which there are at most 128. A large object uses the first.
    marks: [AtomicU64; 2],
    contents: Contents,
    /// How many collections had finished when the block was last swept or freed.
    pub last_used: u32,
    /// The next block on whichever [`BlockList`] this one is on.
    next: Block,
}

impl Header {
    #[inline]
    pub fn contents(&self) -> Contents {
        self.contents
    }

    /// # Safety
    /// Nothing uses what the block holds. If it is given cells, the first word of each is zeroed
    /// before the lock is released or anything is marked.
    pub unsafe fn set_contents(&mut self, contents: Contents) {
        self.contents = contents;
    }

    pub fn marks(&self) -> u128 {
        u128::from(self.marks[0].load(Relaxed)) | u128::from(self.marks[1].load(Relaxed)) << 64
    }

    /// # Safety
    /// The block is not waiting for the lazy sweep, which would take all its objects for dead.
    pub unsafe fn clear_marks(&mut self) {
        self.marks = Default::default();
    }

    #[inline]
    fn mark_bit(&self, cell: usize) -> MarkBit<'_> {
        MarkBit { word: &self.marks[cell / 64 % 2], mask: 1 << (cell % 64) }
    }
}

pub struct MarkBit<'heap> {
    word: &'heap AtomicU64,
    mask: u64,
}

impl MarkBit<'_> {
    #[inline]
    pub fn is_set(&self) -> bool {
        self.word.load(Relaxed) & self.mask != 0
    }

    /// For a marker that works alone.
    #[inline]
    pub fn set(&self) {
        self.word.store(self.word.load(Relaxed) | self.mask, Relaxed);
    }

    /// For markers that race. Of those that set the same bit, exactly one is told `true`.
    #[inline]
    pub fn claim(&self) -> bool {
        self.word.fetch_or(self.mask, Relaxed) & self.mask == 0
    }
}

/// The cell that an address points into.
pub struct Hit<'heap> {
    pub cell: Cell,
    pub kind: Kind,
    pub mark: MarkBit<'heap>,
}

pub struct Blocks {
    /// The addresses of the largest heap allowed. The heap is the first `count` blocks of them.
    memory: Reservation,
    headers: Reservation,
    count: usize,
}

impl Blocks {
    pub fn reserve(max_bytes: usize) -> io::Result<Blocks> {
        let capacity = (max_bytes / BLOCK_SIZE).min(u32::MAX as usize);
        let memory = reserve_clear_of_torn_words(capacity * BLOCK_SIZE)?;
        let headers = Reservation::new(memory.size() / BLOCK_SIZE * size_of::<Header>())?;
        Ok(Blocks { memory, headers, count: 0 })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The block just past the heap.
    pub fn end(&self) -> Block {
        Block::FIRST + self.count
    }

    /// How many more blocks the heap may have.
    pub fn room(&self) -> usize {
        self.memory.size() / BLOCK_SIZE - self.count
    }

    /// Commits `blocks` more, with their headers.
    pub fn extend(&mut self, blocks: usize) -> io::Result<()> {
        assert!(blocks <= self.room());
        for (row, unit) in [(&self.memory, BLOCK_SIZE), (&self.headers, size_of::<Header>())] {
            let end = row.start() + self.count * unit;
            row.commit(end..end + blocks * unit)?;
        }
        self.count += blocks;
        Ok(())
    }

    /// The addresses of the heap, and of the `margin` of bytes that it may grow into next.
    #[inline]
    pub fn surroundings(&self, margin: usize) -> Range<Address> {
        let start = Address(self.memory.start());
        start..start + self.memory.size().min(self.count * BLOCK_SIZE + margin)
    }

    #[inline]
    pub fn address(&self, block: Block) -> Address {
        Address(self.memory.start() + block.0 as usize * BLOCK_SIZE)
    }

    #[inline]
    pub fn containing(&self, address: Address) -> Option<Block> {
        let number = address.0.wrapping_sub(self.memory.start()) / BLOCK_SIZE;
        (number < self.count).then_some(Block(number as u32))
    }

    /// Finds the cell that `address` points into, at its start or anywhere inside. The cell may be
    /// free, or hold a dead object that has not been swept yet.
    #[inline(always)]
    pub fn find(&self, address: Address) -> Option<Hit<'_>> {
        let block = self.containing(address)?;
        let header = &self[block];
        let Contents::Small { class, reciprocal } = header.contents else {
            return self.find_large(block);
        };
        let index = ((address.0 % BLOCK_SIZE) * reciprocal as usize) >> 32;
        let offset = index * class.cell_size();
        (offset + class.cell_size() <= BLOCK_SIZE).then(|| {
            let cell = Cell::at(address.align_down(BLOCK_SIZE) + offset);
            Hit { cell, kind: class.kind, mark: header.mark_bit(index) }
        })
    }

    fn find_large(&self, block: Block) -> Option<Hit<'_>> {
        let first = self.first_of(block);
        let Contents::Large { kind, .. } = self[first].contents else { return None };
        let cell = Cell::at(self.address(first));
        Some(Hit { cell, kind, mark: self[first].mark_bit(0) })
    }

    /// The object that `address` points into. It may be a dead one that has not been swept yet.
    pub fn object_containing(&self, address: Address) -> Option<ObjectRef> {
        let cell = self.find(address)?.cell;
        // SAFETY: the headers have just said that this is a cell.
        unsafe { cell.object() }
    }

    /// The block itself, unless it continues a large object.
    fn first_of(&self, block: Block) -> Block {
        match self[block].contents {
            Contents::LargeTail { first } => first,
            _ => block,
        }
    }

    /// The first block of everything in the heap: of each free run, large object and small block.
    pub fn starts(&self) -> impl Iterator<Item = Block> {
        self.starts_from(Block::FIRST)
    }

    /// Those of [`Blocks::starts`] that are at `first` or above.
    pub fn starts_from(&self, first: Block) -> impl Iterator<Item = Block> {
        let within = |block: Block| (block < self.end()).then_some(block);
        iter::successors(within(first), move |&block| within(block + self[block].contents.span()))
    }

    /// The address of each page of what starts at `first`.
    pub fn pages(&self, first: Block) -> impl Iterator<Item = Address> {
        (0..self[first].contents.span()).map(move |later| self.address(first + later))
    }

    /// The size of each of the block's cells, and their number. A large object is one cell.
    pub fn cell_layout(&self, block: Block) -> (usize, usize) {
        match self[block].contents {
            Contents::Small { class, .. } => (class.cell_size(), class.cells_per_block()),
            Contents::Large { blocks, .. } => (blocks as usize * BLOCK_SIZE, 1),
            _ => (0, 0),
        }
    }

    /// Those of the block's cells whose bit is set in `chosen`.
    pub fn cells(&self, block: Block, chosen: u128) -> impl Iterator<Item = Cell> + use<> {
        let (start, (size, count)) = (self.address(block), self.cell_layout(block));
        let mut left = chosen;
        iter::from_fn(move || {
            let index = left.trailing_zeros() as usize;
            left &= left.wrapping_sub(1);
            (index < count).then(|| Cell::at(start + index * size))
        })
    }

    /// # Safety
    /// The blocks are free.
    pub unsafe fn return_to_system(&self, blocks: Range<Block>) {
        // SAFETY: nothing needs what free blocks hold.
        unsafe { self.memory.release(self.address(blocks.start).0..self.address(blocks.end).0) }
    }
}

/// A 32-bit store to a stack leaves a *torn* word: a number in its lower half, and half of a stale pointer in
/// the upper. Such words point just past a multiple of 4 GB. If a heap began there, they would retain its first
/// objects, and a program's answer would depend on where the system had put the heap.
fn reserve_clear_of_torn_words(size: usize) -> io::Result<Reservation> {
    /// The lower half of the heap's first address. It is past counts, nanoseconds and the bits of common floats.
    const LOWER_HALF: usize = 0x5000_0000;
    match platform::address_space_left() {
        None => Reservation::past_multiple(size, 1 << 32, LOWER_HALF),
        // Under `ulimit -v` there are no gigabytes to spare for padding.
        Some(_) => Reservation::new(size),
    }
}

impl Index<Block> for Blocks {
    type Output = Header;
    #[inline]
    fn index(&self, block: Block) -> &Header {
        // SAFETY: `headers` has room for one header per block, and zeroed memory is a valid header.
        let headers = unsafe { slice::from_raw_parts(self.headers.start() as *const Header, self.count) };
        &headers[block.0 as usize]
    }
}

impl IndexMut<Block> for Blocks {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut Header {
        // SAFETY: as in `index`, and `&mut self` makes the borrow unique.
        let headers = unsafe { slice::from_raw_parts_mut(self.headers.start() as *mut Header, self.count) };
        &mut headers[block.0 as usize]
    }
}

/// A stack of blocks, linked through their headers. A block is on one list at a time.
#[derive(Clone, Copy)]
pub struct BlockList {
    top: Block,
}

impl BlockList {
    pub const EMPTY: BlockList = BlockList { top: Block(u32::MAX) };

    pub fn top(self) -> Option<Block> {
        (self.top != BlockList::EMPTY.top).then_some(self.top)
    }

    pub fn push(&mut self, blocks: &mut Blocks, block: Block) {
        blocks[block].next = self.top;
        self.top = block;
    }

    pub fn pop(&mut self, blocks: &Blocks) -> Option<Block> {
        let block = self.top()?;
        self.top = blocks[block].next;
        Some(block)
    }

    /// Unlinks the first block in which `search` finds something, and returns the find.
    pub fn remove_first<T>(
        &mut self,
        blocks: &mut Blocks,
        search: impl Fn(&Blocks, Block) -> Option<T>,
    ) -> Option<T> {
        let (mut rest, mut previous) = (*self, None);
        loop {
            let block = rest.pop(blocks)?;
            if let Some(found) = search(blocks, block) {
                match previous {
                    Some(previous) => blocks[previous].next = rest.top,
                    None => *self = rest,
                }
                return Some(found);
            }
            previous = Some(block);
        }
    }
}
