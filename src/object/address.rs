//! A raw address, with the arithmetic that collectors do on it.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::layout::WORD;

/// What `--gc-verify` fills freed memory with. No word of these bytes is a valid address.
const POISON_BYTE: u8 = 0xDB;

/// The number of a byte in memory. It promises nothing about what is there.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Address(pub usize);

impl Address {
    pub const NULL: Address = Address(0);
    /// A word of poisoned memory, read as an address.
    #[cfg(test)]
    pub const POISON: Address = Address(usize::from_ne_bytes([POISON_BYTE; 8]));

    #[inline]
    pub fn of<T>(pointer: *const T) -> Address {
        Address(pointer as usize)
    }

    #[inline]
    pub fn as_ptr<T>(self) -> *mut T {
        self.0 as *mut T
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    /// Rounds down to a multiple of `alignment`, a power of two.
    #[inline]
    pub fn align_down(self, alignment: usize) -> Address {
        Address(self.0 & !(alignment - 1))
    }

    /// Rounds up to a multiple of `alignment`, a power of two.
    #[inline]
    pub fn align_up(self, alignment: usize) -> Address {
        (self + (alignment - 1)).align_down(alignment)
    }

    #[inline]
    pub fn is_aligned(self, alignment: usize) -> bool {
        self.0 & (alignment - 1) == 0
    }

    /// Reads a word in one piece, even while another thread writes it.
    ///
    /// # Safety
    /// The address is word-aligned and mapped.
    #[inline]
    pub unsafe fn load_word(self) -> usize {
        // SAFETY: aligned and mapped, by this function's contract.
        unsafe { AtomicUsize::from_ptr(self.as_ptr()) }.load(Relaxed)
    }

    /// Writes a word in one piece.
    ///
    /// # Safety
    /// The address is word-aligned and mapped, and the word is the caller's to change.
    #[inline]
    pub unsafe fn store_word(self, word: usize) {
        // SAFETY: aligned and mapped, by this function's contract.
        unsafe { AtomicUsize::from_ptr(self.as_ptr()) }.store(word, Relaxed);
    }

    /// Copies like `memmove`, but a word at a time. `memmove` may tear a reference, or hold its only
    /// copy in a wide register that no collector scans.
    ///
    /// # Safety
    /// Both runs of `bytes` are whole, mapped words, and those from here on are the caller's to change.
    #[inline]
    pub unsafe fn copy_words_from(self, source: Address, bytes: usize) {
        // SAFETY: a word of each run.
        let copy = |word| unsafe { (self + word * WORD).store_word((source + word * WORD).load_word()) };
        // Where the runs overlap, each word must be read before it is overwritten.
        let words = 0..bytes / WORD;
        if (source..source + bytes).contains(&self) {
            words.rev().for_each(copy)
        } else {
            words.for_each(copy)
        }
    }

    /// # Safety
    /// The caller owns the `bytes` from here on.
    #[inline]
    pub unsafe fn zero(self, bytes: usize) {
        // SAFETY: the caller owns the range.
        unsafe { self.as_ptr::<u8>().write_bytes(0, bytes) }
    }

    /// Spoils freed memory, so that a stale reference to it cannot go on working by luck.
    ///
    /// # Safety
    /// The caller owns the `bytes` from here on.
    pub unsafe fn poison(self, bytes: usize) {
        // SAFETY: the caller owns the range.
        unsafe { self.as_ptr::<u8>().write_bytes(POISON_BYTE, bytes) }
    }
}

impl Add<usize> for Address {
    type Output = Address;
    #[inline]
    fn add(self, bytes: usize) -> Address {
        Address(self.0 + bytes)
    }
}

impl AddAssign<usize> for Address {
    #[inline]
    fn add_assign(&mut self, bytes: usize) {
        self.0 += bytes;
    }
}

impl Sub<usize> for Address {
    type Output = Address;
    #[inline]
    fn sub(self, bytes: usize) -> Address {
        Address(self.0 - bytes)
    }
}

/// The distance between two addresses, in bytes.
impl Sub for Address {
    type Output = usize;
    #[inline]
    fn sub(self, lower: Address) -> usize {
        self.0 - lower.0
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:#x}", self.0)
    }
}
