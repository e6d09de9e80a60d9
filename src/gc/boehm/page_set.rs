//! A set of pages, as one bit for each. The dirty pages and the blacklist are such sets.
//!
//! The table has a fixed size, so pages a gigabyte apart share a bit. That only ever adds a page
//! to a set, which costs some work or some space but is never wrong.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::size_class::BLOCK_SIZE;
use crate::object::Address;

pub const PAGE_SHIFT: u8 = BLOCK_SIZE.ilog2() as u8;
pub const INDEX_MASK: usize = (1 << 18) - 1;
const WORDS: usize = (INDEX_MASK + 1) / 64;

pub struct PageSet(Box<[AtomicU64; WORDS]>);

impl PageSet {
    pub fn new() -> PageSet {
        PageSet(Box::new([const { AtomicU64::new(0) }; WORDS]))
    }

    /// Where compiled code finds the bits.
    pub fn table(&self) -> Address {
        Address::of(self.0.as_ptr())
    }

    #[inline]
    pub fn insert(&self, address: Address) {
        let (word, bit) = self.position(address);
        word.fetch_or(1 << bit, Relaxed);
    }

    /// Adds every page that `range` touches.
    pub fn insert_all(&self, range: Range<Address>) {
        let pages = (range.start.align_down(BLOCK_SIZE).0..range.end.0).step_by(BLOCK_SIZE);
        pages.for_each(|page| self.insert(Address(page)));
    }

    #[inline]
    pub fn contains(&self, address: Address) -> bool {
        let (word, bit) = self.position(address);
        word.load(Relaxed) >> bit & 1 == 1
    }

    /// Makes this set what `other` was, and empties `other`. Nobody may be adding to either.
    pub fn take_from(&self, other: &PageSet) {
        for (to, from) in self.0.iter().zip(other.0.iter()) {
            to.store(from.load(Relaxed), Relaxed);
            from.store(0, Relaxed);
        }
    }

    #[inline]
    fn position(&self, address: Address) -> (&AtomicU64, usize) {
        let index = (address.0 >> PAGE_SHIFT) & INDEX_MASK;
        (&self.0[index / 64], index % 64)
    }
}
