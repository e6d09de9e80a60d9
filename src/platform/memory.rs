//! Memory straight from the operating system.

use std::io;
use std::ops::Range;

use super::system::pages;

/// The unit of a [`Reservation`], and of the collectors' tables. The system's own pages may be larger: Apple's are
/// 16 KB.
pub const PAGE_SIZE: usize = 4096;
pub const HUGE_PAGE_SIZE: usize = 2 << 20;

/// A stretch of address space, which costs nothing until parts of it are *committed*. So a heap or
/// a side table can be reserved at its largest size from the start, and never has to move.
///
/// A committed page reads as zero, and counts against limits such as `ulimit -d`. It takes real
/// memory only once it is written.
#[derive(Debug)]
pub struct Reservation {
    start: usize,
    size: usize,
    /// What the system gave: whole pages of its own, with any padding for alignment.
    mapping: Range<usize>,
}

impl Reservation {
    /// Reserves at least `size` bytes, aligned to a page.
    pub fn new(size: usize) -> io::Result<Reservation> {
        Reservation::aligned(size, PAGE_SIZE)
    }

    /// Reserves at least `size` bytes, and commits them all.
    pub fn committed(size: usize) -> io::Result<Reservation> {
        let memory = Reservation::new(size)?;
        memory.commit(memory.start..memory.start + memory.size)?;
        Ok(memory)
    }

    /// Reserves at least `size` bytes that read as zero even before they are committed.
    pub fn readable(size: usize) -> io::Result<Reservation> {
        Reservation::map(size, PAGE_SIZE, pages::map_readable)
    }

    /// Reserves at least `size` bytes at a multiple of `alignment`, a power of two.
    pub fn aligned(size: usize, alignment: usize) -> io::Result<Reservation> {
        Reservation::map(size, alignment, pages::map)
    }

    /// Reserves at least `size` bytes that start `offset` past a multiple of `alignment`. The offset is whole pages.
    pub fn past_multiple(size: usize, alignment: usize, offset: usize) -> io::Result<Reservation> {
        assert!(offset.is_multiple_of(pages::size()));
        let mut memory = Reservation::aligned(size.max(1).saturating_add(offset), alignment)?;
        memory.start += offset;
        memory.size -= offset;
        Ok(memory)
    }

    fn map(size: usize, alignment: usize, map: fn(usize) -> io::Result<usize>) -> io::Result<Reservation> {
        let round = |size: usize, unit| size.checked_next_multiple_of(unit).ok_or(io::ErrorKind::OutOfMemory);
        let size = round(size.max(1), PAGE_SIZE)?;
        let padding = alignment.saturating_sub(pages::size());
        let padded = round(size.saturating_add(padding), pages::size())?;
        let first = map(padded)?;
        Ok(Reservation { start: first.next_multiple_of(alignment), size, mapping: first..first + padded })
    }

    #[inline]
    pub fn start(&self) -> usize {
        self.start
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Lets every page that `addresses` touches be read and written. What it holds does not change.
    pub fn commit(&self, addresses: Range<usize>) -> io::Result<()> {
        self.assert_covers(&addresses);
        let touched = pages_around(addresses, pages::size());
        // SAFETY: whole pages of this mapping, as just asserted.
        if touched.is_empty() { Ok(()) } else { unsafe { pages::commit(touched) } }
    }

    /// Gives the memory at `addresses` back to the system. It stays committed, and reads as zero.
    ///
    /// # Safety
    /// It is committed, and nothing needs what it holds.
    pub unsafe fn release(&self, addresses: Range<usize>) {
        self.assert_covers(&addresses);
        let whole = pages_within(addresses.clone(), pages::size());
        // SAFETY: all three parts lie in `addresses`, which the caller gives up.
        unsafe {
            // These share one of the system's pages with memory that is still in use.
            for edge in [addresses.start..whole.start, whole.end..addresses.end] {
                (edge.start as *mut u8).write_bytes(0, edge.len());
            }
            if !whole.is_empty() {
                pages::release(whole);
            }
        }
    }

    /// Asks for 2 MB pages at `addresses`: fewer faults and TLB misses, but coarser memory use.
    pub fn prefer_huge_pages(&self, addresses: Range<usize>) {
        self.assert_covers(&addresses);
        pages::prefer_huge(pages_within(addresses, pages::size()));
    }

    fn assert_covers(&self, addresses: &Range<usize>) {
        assert!(self.start <= addresses.start && addresses.start <= addresses.end);
        assert!(addresses.end <= self.start + self.size);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: these pages were mapped for this value alone.
        unsafe { pages::unmap(self.mapping.clone()) };
    }
}

fn pages_around(addresses: Range<usize>, page: usize) -> Range<usize> {
    addresses.start / page * page..addresses.end.next_multiple_of(page)
}

/// If there is no whole page, the result is empty, and still lies in `addresses`.
fn pages_within(addresses: Range<usize>, page: usize) -> Range<usize> {
    let start = addresses.start.next_multiple_of(page).min(addresses.end);
    start..(addresses.end / page * page).max(start)
}

/// An empty vector that asks for 2 MB pages, which makes a large table quicker to read in no order.
pub fn vec_on_huge_pages<T>(capacity: usize) -> Vec<T> {
    let vector = Vec::<T>::with_capacity(capacity);
    let start = vector.as_ptr().addr();
    let huge_pages = pages_within(start..start + capacity * size_of::<T>(), HUGE_PAGE_SIZE);
    if !huge_pages.is_empty() {
        pages::prefer_huge(huge_pages);
    }
    vector
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_memory_reads_as_zero_and_its_neighbours_stay() {
        const SIZE: usize = 64 * PAGE_SIZE;
        let memory = Reservation::aligned(SIZE, HUGE_PAGE_SIZE).unwrap();
        let start = memory.start();
        assert!(start.is_multiple_of(HUGE_PAGE_SIZE));
        memory.commit(start..start + SIZE).unwrap();
        // Odd offsets stand in for a system whose pages are larger than the caller's.
        for released in [0..PAGE_SIZE, 100..200, 100..SIZE - 100, PAGE_SIZE..50 * PAGE_SIZE] {
            // SAFETY: every access is within the reservation, which nothing else uses.
            let bytes = unsafe {
                (start as *mut u8).write_bytes(7, SIZE);
                memory.release(start + released.start..start + released.end);
                std::slice::from_raw_parts(start as *const u8, SIZE)
            };
            assert!((0..SIZE).filter(|&index| bytes[index] == 0).eq(released));
        }
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        assert!(Reservation::new(1 << 60).is_err());
        assert!(Reservation::new(usize::MAX).is_err());
    }
}
