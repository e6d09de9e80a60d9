//! The set of objects that the verifier has seen: a hash table of bitmaps, in mapped memory.

use std::io;

use crate::object::Address;
use crate::object::layout::WORD;
use crate::platform::Reservation;

/// Each entry covers this many bytes of heap, with a bit for each word.
const CHUNK: usize = 64 * WORD;
const FIRST_CAPACITY: usize = 256;

#[derive(Clone, Copy)]
struct Entry {
    /// Counts from 1, leaving zero for an unused entry.
    chunk: usize,
    words: u64,
}

pub(super) struct Visited {
    memory: Reservation,
    used: usize,
}

impl Visited {
    pub fn new() -> io::Result<Visited> {
        Ok(Visited { memory: Reservation::committed(FIRST_CAPACITY * size_of::<Entry>())?, used: 0 })
    }

    pub fn clear(&mut self) {
        self.entries().fill(Entry { chunk: 0, words: 0 });
        self.used = 0;
    }

    /// Returns whether `address` is new.
    #[inline]
    pub fn insert(&mut self, address: Address) -> io::Result<bool> {
        if self.used * 2 > self.entries().len() {
            self.grow()?;
        }
        let (entry, bit) = (self.entry(address.0 / CHUNK + 1), 1 << (address.0 % CHUNK / WORD));
        let is_new = entry.words & bit == 0;
        entry.words |= bit;
        Ok(is_new)
    }

    #[inline]
    fn entry(&mut self, chunk: usize) -> &mut Entry {
        let mask = self.entries().len() - 1;
        let mut index = (chunk.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) & mask;
        while ![0, chunk].contains(&self.entries()[index].chunk) {
            index = (index + 1) & mask;
        }
        self.used += usize::from(self.entries()[index].chunk == 0);
        let entry = &mut self.entries()[index];
        entry.chunk = chunk;
        entry
    }

    fn grow(&mut self) -> io::Result<()> {
        let mut larger = Visited { memory: Reservation::committed(self.memory.size() * 4)?, used: 0 };
        for entry in self.entries().iter().filter(|entry| entry.chunk != 0) {
            *larger.entry(entry.chunk) = *entry;
        }
        *self = larger;
        Ok(())
    }

    #[inline]
    fn entries(&mut self) -> &mut [Entry] {
        let length = self.memory.size() / size_of::<Entry>();
        // SAFETY: the reservation is ours alone, and all zeroes is a valid entry.
        unsafe { std::slice::from_raw_parts_mut(self.memory.start() as *mut Entry, length) }
    }
}
