//! A side table: one entry for each `1 << SHIFT` bytes of the heap, found by a shift and an add.
//!
//! It is reserved for the whole heap at once, and takes memory only where it is written.

use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::object::Address;
use crate::platform::Reservation;

/// # Safety
/// The type is an atomic integer: zero is a value of it, and it may change while it is shared.
pub unsafe trait Entry {}
// SAFETY: an atomic integer.
unsafe impl Entry for AtomicU8 {}
// SAFETY: an atomic integer.
unsafe impl Entry for AtomicU16 {}
// SAFETY: an atomic integer.
unsafe impl Entry for AtomicU32 {}
// SAFETY: an atomic integer.
unsafe impl Entry for AtomicU64 {}

pub struct Table<T: Entry, const SHIFT: u8> {
    memory: Reservation,
    start: Address,
    length: usize,
    entries: PhantomData<T>,
}

impl<T: Entry, const SHIFT: u8> Table<T, SHIFT> {
    /// A table of zeros. Both ends of `covered` are multiples of the unit.
    pub fn new(covered: &Range<Address>) -> io::Result<Self> {
        let length = (covered.end - covered.start) >> SHIFT;
        let memory = Reservation::committed(length * size_of::<T>())?;
        Ok(Table { memory, start: covered.start, length, entries: PhantomData })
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
        &self.entries()[self.index(range.start)..self.index(range.end.align_up(1 << SHIFT))]
    }

    /// Zeroes the entries of every unit that `range` touches. No other thread may be using them.
    pub fn clear(&self, range: Range<Address>) {
        let entries = self.over(range);
        // SAFETY: these are entries of this table, which may change and may be zero.
        unsafe { entries.as_ptr().cast_mut().write_bytes(0, entries.len()) }
    }

    /// The address to which compiled code adds `address >> shift` to find a byte of this table.
    pub fn biased(&self) -> Address {
        Address(self.memory.start().wrapping_sub(self.start.0 >> SHIFT))
    }

    pub fn shift(&self) -> u8 {
        SHIFT
    }

    #[inline(always)]
    fn index(&self, address: Address) -> usize {
        address.0.wrapping_sub(self.start.0) >> SHIFT
    }

    #[inline(always)]
    fn entries(&self) -> &[T] {
        // SAFETY: the reservation has room for `length` entries, and starts as zeros.
        unsafe { std::slice::from_raw_parts(self.memory.start() as *const T, self.length) }
    }
}

impl<const SHIFT: u8> Table<AtomicU8, SHIFT> {
    /// Visits the start of each unit of `range` whose entry has any of `bits`. It tests eight entries
    /// at a time, so `range` is widened to a multiple of eight units.
    #[inline(always)]
    pub fn for_each_with(&self, bits: u8, range: Range<Address>, mut visit: impl FnMut(Address)) {
        let groups = self.index(range.start) / 8..self.index(range.end.align_up(1 << SHIFT)).div_ceil(8);
        // SAFETY: the reservation is whole pages, so it has room for the last word too.
        let words = unsafe {
            std::slice::from_raw_parts(self.memory.start() as *const AtomicU64, self.length.div_ceil(8))
        };
        for (word, group) in words[groups.clone()].iter().zip(groups) {
            let mut found = word.load(Relaxed) & u64::from_le_bytes([bits; 8]);
            while found != 0 {
                let byte = found.trailing_zeros() as usize / 8;
                found &= !(0xFF << (byte * 8));
                visit(self.start + ((group * 8 + byte) << SHIFT));
            }
        }
    }
}
