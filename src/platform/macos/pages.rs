//! Memory on macOS, beyond what it shares with Linux.

use std::alloc::{Layout, handle_alloc_error};
use std::ffi::c_void;
use std::io;
use std::ops::Range;

use libc::{MAP_FIXED, MAP_JIT, PROT_EXEC, PROT_READ, PROT_WRITE};

use crate::platform::unix::pages::{ANONYMOUS, map_with};
pub use crate::platform::unix::pages::{IS_RELEASE_ATOMIC, commit, map, map_readable, size, unmap};

/// `madvise` would not make the pages read as zero here, so fresh ones are mapped over them.
///
/// # Safety
/// The pages are committed parts of a mapping of the caller's, and nothing needs what they hold.
pub unsafe fn release(pages: Range<usize>) {
    let (start, access) = (pages.start as *mut c_void, PROT_READ | PROT_WRITE);
    // SAFETY: by this function's contract.
    if unsafe { libc::mmap(start, pages.len(), access, ANONYMOUS | MAP_FIXED, -1, 0) } != start {
        handle_alloc_error(Layout::new::<u8>());
    }
}

/// These processors have one size of page.
pub fn prefer_huge(_: Range<usize>) {}

/// Only with `MAP_JIT` may a page be both written and run. Its access is fixed from the start.
pub fn map_for_code(size: usize) -> io::Result<usize> {
    map_with(size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_JIT)
}

/// # Safety
/// The pages are part of what [`map_for_code`] gave the caller.
pub unsafe fn commit_for_code(_: Range<usize>) -> io::Result<()> {
    Ok(())
}

/// For the calling thread alone, makes all `MAP_JIT` pages writable or else executable. A new thread may run them.
pub fn set_code_writable(is_writable: bool) {
    // SAFETY: this only changes a register of the calling thread.
    unsafe { libc::pthread_jit_write_protect_np((!is_writable).into()) }
}

/// # Safety
/// The addresses are mapped.
pub unsafe fn flush_instructions(code: Range<usize>) {
    unsafe extern "C" {
        fn sys_icache_invalidate(start: *mut c_void, length: usize);
    }
    // SAFETY: by this function's contract.
    unsafe { sys_icache_invalidate(code.start as *mut c_void, code.len()) }
}
