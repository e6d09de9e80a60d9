//! Memory on Linux, beyond what it shares with macOS.

use std::io;
use std::ops::Range;

use crate::platform::unix::pages::allow;
pub use crate::platform::unix::pages::{
    IS_RELEASE_ATOMIC, commit, map, map as map_for_code, map_readable, size, unmap,
};

/// # Safety
/// The pages are committed parts of a mapping of the caller's, and nothing needs what they hold.
pub unsafe fn release(pages: Range<usize>) {
    // SAFETY: by this function's contract.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_DONTNEED) };
}

pub fn prefer_huge(pages: Range<usize>) {
    // SAFETY: the size of pages does not change what they hold, and the kernel declines a hint that makes no sense.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_HUGEPAGE) };
}

/// # Safety
/// The pages are part of what [`map_for_code`] gave the caller.
pub unsafe fn commit_for_code(pages: Range<usize>) -> io::Result<()> {
    // SAFETY: by this function's contract.
    unsafe { allow(pages, libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC) }
}

/// Code is always writable here.
pub fn set_code_writable(_: bool) {}

/// # Safety
/// The addresses are mapped.
pub unsafe fn flush_instructions(code: Range<usize>) {
    unsafe extern "C" {
        /// From the C compiler's own library. On x86-64 it does nothing.
        fn __clear_cache(start: *mut u8, end: *mut u8);
    }
    // SAFETY: by this function's contract.
    unsafe { __clear_cache(code.start as *mut u8, code.end as *mut u8) }
}
