//! The mark bits: one for each word of the heap, all clear outside a gen2 collection.
//!
//! Marking an object sets its first bit, and scanning a small one sets the rest. So sweeping and
//! compacting find the gaps, and count the live bytes, without reading any object.
//!
//! No two threads write one word of bits, so none of this needs an atomic update: there is one
//! marker, and an allocator marks only a large object of its own.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::regions::Region;
use super::table::Table;
use crate::object::Address;
use crate::object::layout::WORD;

/// A *block* is the 512 bytes of heap that one word of bits covers.
pub const BLOCK_SHIFT: u8 = 9;
pub const BLOCK_SIZE: usize = 1 << BLOCK_SHIFT;

pub struct MarkBits(Table<AtomicU64, BLOCK_SHIFT>);

#[inline(always)]
fn bit_of(address: Address) -> usize {
    address.0 % BLOCK_SIZE / WORD
}

impl MarkBits {
    pub fn new(heap: &Range<Address>) -> io::Result<MarkBits> {
        Table::new(heap).map(MarkBits)
    }

    #[inline(always)]
    pub fn is_marked(&self, object: Address) -> bool {
        self.0.at(object).load(Relaxed) >> bit_of(object) & 1 != 0
    }

    /// Returns whether the object was unmarked until now.
    #[inline(always)]
    pub fn mark(&self, object: Address) -> bool {
        let (word, bit) = (self.0.at(object), 1 << bit_of(object));
        let bits = word.load(Relaxed);
        word.store(bits | bit, Relaxed);
        bits & bit == 0
    }

    /// Marks every word of an object.
    #[inline(always)]
    pub fn mark_whole(&self, object: Address, size: usize) {
        let (mut next, mut words) = (object, size / WORD);
        while words > 0 {
            let (word, count) = (self.0.at(next), words.min(64 - bit_of(next)));
            word.store(word.load(Relaxed) | u64::MAX >> (64 - count) << bit_of(next), Relaxed);
            (next, words) = (next + count * WORD, words - count);
        }
    }

    /// Clears the bits of every block that `range` touches.
    pub fn clear(&self, range: Range<Address>) {
        self.0.clear(range);
    }

    /// The marked bytes of the block that starts at `block`.
    #[inline]
    pub fn bytes_in_block(&self, block: Address) -> usize {
        self.0.at(block).load(Relaxed).count_ones() as usize * WORD
    }

    /// The marked bytes that come before `address` in its block.
    #[inline(always)]
    pub fn bytes_before_in_block(&self, address: Address) -> usize {
        (self.0.at(address).load(Relaxed) & ((1 << bit_of(address)) - 1)).count_ones() as usize * WORD
    }

    /// The runs of adjacent live objects in a region, which CoreCLR calls plugs.
    pub fn plugs(&self, region: Region) -> impl Iterator<Item = Range<Address>> {
        let mut next = region.start();
        std::iter::from_fn(move || {
            let start = self.find(next..region.end(), true);
            next = self.find(start..region.end(), false);
            (start < next).then_some(start..next)
        })
    }

    /// The first word of `range` whose bit is `wanted`, or else the range's end, which ends a block.
    #[inline]
    fn find(&self, range: Range<Address>, wanted: bool) -> Address {
        let (flip, mut ignored) = (if wanted { 0 } else { u64::MAX }, bit_of(range.start));
        for (index, word) in self.0.over(range.clone()).iter().enumerate() {
            let found = (word.load(Relaxed) ^ flip) >> ignored << ignored;
            if found != 0 {
                let block = range.start.align_down(BLOCK_SIZE) + index * BLOCK_SIZE;
                return block + found.trailing_zeros() as usize * WORD;
            }
            ignored = 0;
        }
        range.end
    }
}
