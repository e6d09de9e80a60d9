//! A side table: one entry for each *unit* of the heap, found by a shift and an add.
//!
//! It is reserved for the whole heap at once, and reads as zero. It is committed as the heap grows.

use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

use super::region::{REGION_SIZE, Region};
use crate::object::Address;
use crate::platform::Reservation;

/// # Safety
/// The type is an atomic integer: zero is a value of it, and it may change while it is shared.
pub unsafe trait Entry {
    fn clear(&self);
}

macro_rules! entries {
    ($($atomic:ty),*) => {$(
        // SAFETY: each type in the list below is an atomic integer.
        unsafe impl Entry for $atomic {
            #[inline]
            fn clear(&self) {
                self.store(0, Relaxed);
            }
        }
    )*};
}
entries!(AtomicU8, AtomicU16, AtomicU32, AtomicU64);

/// The bytes of heap that one entry stands for: a power of two.
pub trait Unit {
    fn bytes(&self) -> usize;
}

/// A unit that is known when Mini is compiled, so that a look-up shifts by a constant.
pub struct Fixed<const BYTES: usize>;

impl<const BYTES: usize> Unit for Fixed<BYTES> {
    #[inline(always)]
    fn bytes(&self) -> usize {
        BYTES
    }
}

/// A unit that each collector chooses for itself.
pub struct Chosen(pub usize);

impl Unit for Chosen {
    #[inline(always)]
    fn bytes(&self) -> usize {
        self.0
    }
}

pub struct Table<T: Entry, U: Unit> {
    memory: Reservation,
    start: Address,
    length: usize,
    unit: U,
    entries: PhantomData<T>,
}

impl<T: Entry, U: Unit> Table<T, U> {
    /// A table of zeros. Both ends of `covered` are multiples of the unit.
    pub fn new(covered: &Range<Address>, unit: U) -> io::Result<Self> {
        let length = (covered.end - covered.start) / unit.bytes();
        let memory = Reservation::readable(length * size_of::<T>())?;
        Ok(Table { memory, start: covered.start, length, unit, entries: PhantomData })
    }

    /// Lets the entries of `range` be written.
    pub fn commit(&self, range: &Range<Address>) -> io::Result<()> {
        let entries = self.over(range.clone()).as_ptr_range();
        self.memory.commit(entries.start.addr()..entries.end.addr())
    }

    /// The entry for `address`, unless the table does not cover it.
    #[inline(always)]
    pub fn get(&self, address: Address) -> Option<&T> {
        self.entries().get(self.index(address))
    }

    #[inline(always)]
    pub fn at(&self, address: Address) -> &T {
        &self.entries()[self.index(address)]
    }

    /// The entries of every unit that `range` touches.
    #[inline]
    pub fn over(&self, range: Range<Address>) -> &[T] {
        &self.entries()[self.index(range.start)..self.index(range.end.align_up(self.unit()))]
    }

    /// Zeroes the entries of every unit that `range` touches.
    #[inline]
    pub fn clear(&self, range: Range<Address>) {
        self.over(range).iter().for_each(T::clear);
    }

    /// Zeroes the entries of a region, a word at a time. They must fill whole words.
    #[inline]
    pub fn clear_region(&self, region: Region) {
        let per_word = size_of::<u64>() / size_of::<T>();
        let (first, count) = (self.index(region.start()), REGION_SIZE / self.unit());
        assert!(first.is_multiple_of(per_word) && count.is_multiple_of(per_word));
        self.words()[first / per_word..][..count / per_word].iter().for_each(Entry::clear);
    }

    #[inline(always)]
    pub fn unit(&self) -> usize {
        self.unit.bytes()
    }

    /// The logarithm of the unit.
    #[inline(always)]
    pub fn shift(&self) -> u8 {
        self.unit().trailing_zeros() as u8
    }

    #[inline(always)]
    fn index(&self, address: Address) -> usize {
        address.0.wrapping_sub(self.start.0) >> self.shift()
    }

    #[inline(always)]
    fn entries(&self) -> &[T] {
        // SAFETY: the reservation has room for `length` entries, and all of it reads as zero at first.
        unsafe { std::slice::from_raw_parts(self.memory.start() as *const T, self.length) }
    }

    /// The same memory, for working on several entries at once.
    #[inline(always)]
    fn words(&self) -> &[AtomicU64] {
        let count = (self.length * size_of::<T>()).div_ceil(size_of::<u64>());
        // SAFETY: the reservation is whole pages, so it has room for the last word too.
        unsafe { std::slice::from_raw_parts(self.memory.start() as *const AtomicU64, count) }
    }
}

impl<U: Unit> Table<AtomicU8, U> {
    /// The address to which compiled code adds `address >> shift` to find a byte of this table.
    pub fn biased(&self) -> Address {
        Address(self.memory.start().wrapping_sub(self.start.0 >> self.shift()))
    }

    /// Visits the start of each unit of `range` whose entry has any of `bits`. It tests eight entries
    /// at a time, so `range` is widened to a multiple of eight units.
    #[inline(always)]
    pub fn for_each_with(&self, bits: u8, range: Range<Address>, mut visit: impl FnMut(Address)) {
        let groups = self.index(range.start) / 8..self.index(range.end.align_up(self.unit())).div_ceil(8);
        for (word, group) in self.words()[groups.clone()].iter().zip(groups) {
            let mut found = word.load(Relaxed) & u64::from_le_bytes([bits; 8]);
            while found != 0 {
                let byte = found.trailing_zeros() as usize / 8;
                found &= !(0xFF << (byte * 8));
                visit(self.start + ((group * 8 + byte) << self.shift()));
            }
        }
    }
}
