//! Memory straight from the operating system.

use std::ops::Range;
use std::{io, ptr};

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
        Reservation::map(size, PAGE_SIZE, libc::PROT_READ)
    }

    /// Reserves at least `size` bytes at a multiple of `alignment`, a power of two.
    pub fn aligned(size: usize, alignment: usize) -> io::Result<Reservation> {
        Reservation::map(size, alignment, libc::PROT_NONE)
    }

    fn map(size: usize, alignment: usize, access: i32) -> io::Result<Reservation> {
        let size = size.max(1).checked_next_multiple_of(PAGE_SIZE).ok_or(io::ErrorKind::OutOfMemory)?;
        let padded = size.saturating_add(alignment.saturating_sub(PAGE_SIZE));
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping, at an address of the kernel's choice, touches nothing.
        let mapping = unsafe { libc::mmap(ptr::null_mut(), padded, access, flags, -1, 0) };
        if mapping == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let (mapping, start) = (mapping as usize, (mapping as usize).next_multiple_of(alignment));
        // Dropping the padding on either side unmaps it.
        drop(Reservation { start: mapping, size: start - mapping });
        drop(Reservation { start: start + size, size: mapping + padded - (start + size) });
        Ok(Reservation { start, size })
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
        self.allow(addresses, libc::PROT_READ | libc::PROT_WRITE)
    }

    /// Lets the pages be executed too.
    pub(super) fn commit_for_code(&self, addresses: Range<usize>) -> io::Result<()> {
        self.allow(addresses, libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC)
    }

    fn allow(&self, addresses: Range<usize>, access: i32) -> io::Result<()> {
        let start = addresses.start / PAGE_SIZE * PAGE_SIZE;
        let end = addresses.end.next_multiple_of(PAGE_SIZE);
        assert!(self.start <= start && start <= end && end <= self.start + self.size);
        // SAFETY: whole pages of this mapping, as just asserted, and they stay readable and writable.
        let status = unsafe { libc::mprotect(start as *mut _, end - start, access) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// Gives the pages at `addresses` back to the system. They stay committed, and read as zero.
    ///
    /// # Safety
    /// Nothing needs what the pages hold.
    pub unsafe fn release(&self, addresses: Range<usize>) {
        // SAFETY: the caller gives up the contents.
        unsafe { self.advise(addresses, libc::MADV_DONTNEED) }
    }

    /// Asks for 2 MB pages at `addresses`: fewer faults and TLB misses, but coarser memory use.
    pub fn prefer_huge_pages(&self, addresses: Range<usize>) {
        // SAFETY: the size of pages does not change what they hold.
        unsafe { self.advise(addresses, libc::MADV_HUGEPAGE) }
    }

    /// # Safety
    /// What `advice` does to the contents of the pages is acceptable.
    unsafe fn advise(&self, addresses: Range<usize>, advice: i32) {
        assert!(self.start <= addresses.start && addresses.end <= self.start + self.size);
        assert!(addresses.start.is_multiple_of(PAGE_SIZE) && addresses.end.is_multiple_of(PAGE_SIZE));
        // SAFETY: whole pages of this mapping, as just asserted. A kernel may decline a hint.
        unsafe { libc::madvise(addresses.start as *mut _, addresses.len(), advice) };
    }

    /// Doubles a reservation that is all committed, keeping its contents but perhaps not its address.
    pub(super) fn double(&mut self) -> io::Result<()> {
        // SAFETY: this is the whole of our own mapping, and `&mut self` says that nobody borrows it.
        let moved =
            unsafe { libc::mremap(self.start as *mut _, self.size, self.size * 2, libc::MREMAP_MAYMOVE) };
        if moved == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        (self.start, self.size) = (moved as usize, self.size * 2);
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.size > 0 {
            // SAFETY: these pages were mapped for this value alone.
            unsafe { libc::munmap(self.start as *mut _, self.size) };
        }
    }
}

/// An empty vector that asks for 2 MB pages, which makes a large table quicker to read in no order.
pub fn vec_on_huge_pages<T>(capacity: usize) -> Vec<T> {
    let vector = Vec::<T>::with_capacity(capacity);
    let start = vector.as_ptr().addr().next_multiple_of(HUGE_PAGE_SIZE);
    let end = (vector.as_ptr().addr() + capacity * size_of::<T>()) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    if start < end {
        // SAFETY: these pages lie within the vector's buffer, and their size does not change what they hold.
        unsafe { libc::madvise(start as *mut _, end - start, libc::MADV_HUGEPAGE) };
    }
    vector
}

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch(address: usize) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: a prefetch never faults, and every x86-64 CPU has the instruction.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address as *const i8) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_pages_read_as_zero() {
        let memory = Reservation::aligned(3 * PAGE_SIZE, HUGE_PAGE_SIZE).unwrap();
        assert!(memory.start().is_multiple_of(HUGE_PAGE_SIZE));
        memory.commit(memory.start()..memory.start() + memory.size()).unwrap();
        let bytes = memory.start() as *mut u8;
        // SAFETY: every access is within the three pages, which nothing else uses.
        unsafe {
            bytes.write_bytes(7, memory.size());
            memory.release(memory.start()..memory.start() + PAGE_SIZE);
            assert_eq!((bytes.read(), bytes.add(PAGE_SIZE).read()), (0, 7));
        }
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        assert!(Reservation::new(1 << 60).is_err());
        assert!(Reservation::new(usize::MAX).is_err());
    }
}
