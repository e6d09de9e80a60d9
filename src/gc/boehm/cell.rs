//! A cell is the room for one object. A free one is linked into a list through its own memory.
//!
//! A conservative guess may land on any cell, so each must say truthfully whether it holds an
//! object: its first word is a descriptor if it does, and zero if it does not. The link therefore
//! goes in the second word.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicUsize, fence};

use crate::object::layout::{DESCRIPTOR_OFFSET, WORD};
use crate::object::{Address, ObjectRef};

const LINK_OFFSET: usize = DESCRIPTOR_OFFSET + WORD;

/// Where a cell is, or was: nothing stops this from outliving the cell's block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(Address);

impl Cell {
    #[inline]
    pub fn at(address: Address) -> Cell {
        Cell(address)
    }

    #[inline]
    pub fn address(self) -> Address {
        self.0
    }

    /// `None` if the cell is free, or if its new owner has not finished setting it up. The object
    /// may be dead, so the references in it prove nothing.
    ///
    /// # Safety
    /// This is a cell of a block that is in use.
    #[inline]
    pub unsafe fn object(self) -> Option<ObjectRef> {
        // SAFETY: the first word of a cell, which is mapped.
        let has_descriptor = unsafe { (self.0 + DESCRIPTOR_OFFSET).load_word() } != 0;
        fence(Acquire);
        // SAFETY: the descriptor is the last word of an object to be written, and the first erased.
        has_descriptor.then(|| unsafe { ObjectRef::at(self.0) })
    }

    /// # Safety
    /// This is a cell of a block that is in use, and nothing uses what the cell holds.
    #[inline]
    pub unsafe fn erase_descriptor(self) {
        // SAFETY: the caller gives up the cell's contents.
        unsafe { (self.0 + DESCRIPTOR_OFFSET).store_word(0) }
    }

    /// # Safety
    /// This is a free cell.
    #[inline]
    unsafe fn link(&self) -> &AtomicUsize {
        // SAFETY: the second word of a cell, which is aligned and mapped.
        unsafe { AtomicUsize::from_ptr((self.0 + LINK_OFFSET).as_ptr()) }
    }
}

/// Free cells of one class. One thread at a time owns a list, but the collector reads a thread's own
/// lists wherever a signal has stopped it, which is why the words are atomic.
#[derive(Default)]
pub struct FreeList {
    head: AtomicUsize,
}

impl FreeList {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.head.load(Relaxed) == 0
    }

    /// Adds `count` neighbouring cells of `size` bytes, so that they are taken in address order.
    ///
    /// # Safety
    /// Those cells start at `first`, nothing uses them, and they are on no list. They stay free, and
    /// their block in use, until they are popped or forgotten.
    #[inline]
    pub unsafe fn push_row(&self, first: Address, size: usize, count: usize) {
        let mut head = self.head.load(Relaxed);
        for cell in (0..count).rev().map(|index| Cell(first + index * size)) {
            // SAFETY: the caller gives up the cell's contents.
            unsafe {
                cell.erase_descriptor();
                cell.link().store(head, Relaxed);
            }
            head = cell.0.0;
        }
        self.head.store(head, Relaxed);
    }

    /// Takes a cell, whose first two words are then zero.
    ///
    /// # Safety
    /// No other thread changes the list meanwhile.
    #[inline]
    pub unsafe fn pop(&self) -> Option<Cell> {
        let cell = cell_at_link(&self.head)?;
        // SAFETY: a cell on a list is free, and nobody else is taking it.
        let link = unsafe { cell.link() };
        self.head.store(link.load(Relaxed), Relaxed);
        // Release keeps this after the line above, so the list is whole at every instruction.
        link.store(0, Release);
        Some(cell)
    }

    /// Replaces this list with all of `other`.
    pub fn take_from(&self, other: &mut FreeList) {
        self.head.store(other.head.load(Relaxed), Relaxed);
        other.forget();
    }

    /// Empties the list. Its cells are unmarked, so the next sweep finds them again.
    pub fn forget(&self) {
        self.head.store(0, Relaxed);
    }

    /// # Safety
    /// No cell is taken from the list while the result is in use.
    pub unsafe fn cells(&self) -> impl Iterator<Item = Cell> {
        // SAFETY: a cell on a list is free, and these stay on it.
        std::iter::successors(cell_at_link(&self.head), |cell| cell_at_link(unsafe { cell.link() }))
    }
}

#[inline]
fn cell_at_link(link: &AtomicUsize) -> Option<Cell> {
    let address = Address(link.load(Relaxed));
    (!address.is_null()).then_some(Cell(address))
}
