//! Mapping memory. Every range here is whole pages of the system's own size.

use std::ops::Range;
use std::{io, ptr};

use libc::{MAP_ANONYMOUS, MAP_NORESERVE, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE};

/// A thread that touches a page while another releases it finds the old contents or zeros, and never faults.
pub const IS_RELEASE_ATOMIC: bool = true;

/// Memory of this process alone, with no file behind it and no swap set aside.
pub const ANONYMOUS: i32 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

pub fn size() -> usize {
    // SAFETY: `sysconf` only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Gives the first of so many addresses, which cannot be used until they are committed.
pub fn map(size: usize) -> io::Result<usize> {
    map_with(size, PROT_NONE, 0)
}

/// The same, but they read as zero meanwhile.
pub fn map_readable(size: usize) -> io::Result<usize> {
    map_with(size, PROT_READ, 0)
}

pub fn map_with(size: usize, access: i32, extra_flags: i32) -> io::Result<usize> {
    // SAFETY: a new anonymous mapping, at an address of the kernel's choice, touches nothing.
    let start = unsafe {
        libc::mmap(ptr::null_mut(), size, access, (ANONYMOUS | extra_flags) & !libc::MAP_FIXED, -1, 0)
    };
    if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(start as usize) }
}

/// # Safety
/// The pages are part of a mapping of the caller's.
pub unsafe fn commit(pages: Range<usize>) -> io::Result<()> {
    // SAFETY: by this function's contract.
    unsafe { allow(pages, PROT_READ | PROT_WRITE) }
}

/// # Safety
/// The pages are part of a mapping of the caller's, which needs no other access to them.
pub unsafe fn allow(pages: Range<usize>, access: i32) -> io::Result<()> {
    // SAFETY: by this function's contract.
    let status = unsafe { libc::mprotect(pages.start as *mut _, pages.len(), access) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// # Safety
/// This is a whole mapping of the caller's, and nothing uses it any more.
pub unsafe fn unmap(mapping: Range<usize>) {
    // SAFETY: by this function's contract.
    unsafe { libc::munmap(mapping.start as *mut _, mapping.len()) };
}
