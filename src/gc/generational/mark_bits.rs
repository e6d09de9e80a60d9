//! The mark bits: one for each word of the heap, all clear outside a collection.
//!
//! Marking an object sets its first bit, and scanning a small one sets the rest. So sweeping and
//! compacting find the gaps, and count the live bytes, without reading any object.
//!
//! Only [`MarkBits::claim`] can serve threads that mark side by side. The rest needs no atomic update: one
//! marker works at a time, and an allocator marks only a large object, which has a word of bits to itself.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering::Relaxed};

use super::region::Region;
use super::table::{Fixed, Table};
use crate::object::Address;
use crate::object::layout::WORD;

/// A *block* is the 512 bytes of heap that one word of bits covers.
const BLOCK_SIZE: usize = 64 * WORD;

pub struct MarkBits {
    bits: Table<AtomicU64, Fixed<BLOCK_SIZE>>,
    /// For each block of a region that is being compacted, the marked words before it in that region.
    live_words: Table<AtomicU16, Fixed<BLOCK_SIZE>>,
}

#[inline(always)]
fn bit_of(address: Address) -> usize {
    address.0 % BLOCK_SIZE / WORD
}

/// The bits for `size` bytes from `start`, as far as the end of that block, and how many bytes they cover.
#[inline(always)]
fn first_ones(start: Address, size: usize) -> (u64, usize) {
    let count = (size / WORD).min(64 - bit_of(start));
    (u64::MAX >> (64 - count) << bit_of(start), count * WORD)
}

impl MarkBits {
    pub fn new(heap: &Range<Address>) -> io::Result<MarkBits> {
        Ok(MarkBits { bits: Table::new(heap, Fixed)?, live_words: Table::new(heap, Fixed)? })
    }

    pub fn commit(&self, range: &Range<Address>) -> io::Result<()> {
        self.bits.commit(range)?;
        self.live_words.commit(range)
    }

    #[inline(always)]
    pub fn is_marked(&self, object: Address) -> bool {
        self.bits.at(object).load(Relaxed) >> bit_of(object) & 1 != 0
    }

    /// Starts loading the bits of `object`.
    #[inline(always)]
    pub fn prefetch(&self, object: Address) {
        crate::platform::prefetch(Address::of(self.bits.at(object)).0);
    }

    /// Returns whether the object was unmarked until now.
    #[inline(always)]
    pub fn mark(&self, object: Address) -> bool {
        let word = self.bits.at(object);
        let bit = 1 << bit_of(object);
        let bits = word.load(Relaxed);
        word.store(bits | bit, Relaxed);
        bits & bit == 0
    }

    /// Marks every word of an object.
    #[inline(always)]
    pub fn mark_whole(&self, object: Address, size: usize) {
        self.for_each_word(object, size, |word, ones| word.store(word.load(Relaxed) | ones, Relaxed));
    }

    /// Marks every word of an object, unless it is marked already, and says whether it has. If the marking is
    /// `SHARED`, other threads may be at it too, and just one of those that claim an object gets it.
    #[inline(always)]
    pub fn claim<const SHARED: bool>(&self, object: Address, size: usize) -> bool {
        let word = self.bits.at(object);
        let (ones, covered) = first_ones(object, size);
        let with_object = |bits: u64| (bits & ones == 0).then_some(bits | ones);
        let has_claimed = match SHARED {
            true => word.fetch_update(Relaxed, Relaxed, with_object).is_ok(),
            false => with_object(word.load(Relaxed)).map(|bits| word.store(bits, Relaxed)).is_some(),
        };
        if has_claimed && covered < size {
            match SHARED {
                true => self.for_each_word(object + covered, size - covered, |word, ones| {
                    _ = word.fetch_or(ones, Relaxed)
                }),
                false => self.mark_whole(object + covered, size - covered),
            }
        }
        has_claimed
    }

    /// Visits each word of bits that stands for some of these bytes, with the bits that do.
    #[inline(always)]
    fn for_each_word(&self, mut start: Address, mut size: usize, visit: impl Fn(&AtomicU64, u64)) {
        while size > 0 {
            let (ones, covered) = first_ones(start, size);
            visit(self.bits.at(start), ones);
            start += covered;
            size -= covered;
        }
    }

    /// Whether anything in the region is marked.
    pub fn has_marks(&self, region: Region) -> bool {
        self.find(region.range(), true) < region.end()
    }

    /// The bytes of a region that are marked.
    pub fn live_bytes(&self, region: Region) -> usize {
        let words = self.bits.over(region.range()).iter().map(|word| word.load(Relaxed));
        words.filter(|&bits| bits != 0).map(|bits| bits.count_ones() as usize * WORD).sum()
    }

    /// The bytes of a region that lie in unmarked stretches of 128 or more. It is a low estimate.
    pub fn bytes_in_holes(&self, region: Region) -> usize {
        let words = self.bits.over(region.range()).iter().map(|word| word.load(Relaxed));
        let quarters = words.flat_map(|bits| [0, 16, 32, 48].map(|shift| (bits >> shift) as u16));
        quarters.filter(|&quarter| quarter == 0).count() * (BLOCK_SIZE / 4)
    }

    /// Clears the bits of every block that `range` touches.
    pub fn clear(&self, range: Range<Address>) {
        self.bits.clear(range);
    }

    /// Prepares a region whose marking is over for [`MarkBits::live_bytes_before`].
    pub fn count_live_words(&self, region: Region) {
        let mut live = 0;
        for (entry, bits) in self.live_words.over(region.range()).iter().zip(self.bits.over(region.range())) {
            entry.store(live as u16, Relaxed);
            live += bits.load(Relaxed).count_ones();
        }
    }

    /// The marked bytes that come before `address` in its region.
    #[inline(always)]
    pub fn live_bytes_before(&self, address: Address) -> usize {
        let in_earlier_blocks = self.live_words.at(address).load(Relaxed) as usize;
        let lower_bits = self.bits.at(address).load(Relaxed) & ((1 << bit_of(address)) - 1);
        (in_earlier_blocks + lower_bits.count_ones() as usize) * WORD
    }

    /// The *plugs* of a region: its runs of adjacent live objects.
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
        let flip = if wanted { 0 } else { u64::MAX };
        let mut ignored = bit_of(range.start);
        for (index, word) in self.bits.over(range.clone()).iter().enumerate() {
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
