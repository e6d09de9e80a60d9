//! Memory on Windows. Every range here is whole pages.

use std::alloc::{Layout, handle_alloc_error};
use std::io;
use std::ops::Range;

use windows_sys::Win32::System::Diagnostics::Debug::FlushInstructionCache;
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_DECOMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_EXECUTE_READWRITE, PAGE_NOACCESS, PAGE_READONLY,
    PAGE_READWRITE, VirtualAlloc, VirtualFree,
};
use windows_sys::Win32::System::SystemServices::MEM_TOP_DOWN;
use windows_sys::Win32::System::Threading::GetCurrentProcess;

pub use self::map as map_for_code;

/// A thread that touches a page while another releases it may fault.
pub const IS_RELEASE_ATOMIC: bool = false;

/// In place of an address, this leaves the choice to Windows.
const ANYWHERE: usize = 0;
/// As on other systems. At a low address, a conservative scan would take many an `int` for a reference.
const RESERVE_HIGH: u32 = MEM_RESERVE | MEM_TOP_DOWN;

pub fn size() -> usize {
    4096
}

/// Gives the first of so many addresses, which cannot be used until they are committed.
pub fn map(size: usize) -> io::Result<usize> {
    // SAFETY: new addresses are in nobody's use.
    unsafe { allocate(ANYWHERE..size, RESERVE_HIGH, PAGE_NOACCESS) }
}

/// The same, but they read as zero meanwhile. Windows counts them as committed, though they take no memory.
pub fn map_readable(size: usize) -> io::Result<usize> {
    // SAFETY: new addresses are in nobody's use.
    unsafe { allocate(ANYWHERE..size, RESERVE_HIGH | MEM_COMMIT, PAGE_READONLY) }
}

/// # Safety
/// The pages are part of a mapping of the caller's.
pub unsafe fn commit(pages: Range<usize>) -> io::Result<()> {
    // SAFETY: by this function's contract. A page that is committed already keeps what it holds.
    unsafe { allocate(pages, MEM_COMMIT, PAGE_READWRITE) }.map(drop)
}

/// # Safety
/// The pages are committed parts of a mapping of the caller's, and nothing needs what they hold.
pub unsafe fn release(pages: Range<usize>) {
    // SAFETY: by this function's contract. They are committed again before this returns.
    unsafe {
        VirtualFree(pages.start as *mut _, pages.len(), MEM_DECOMMIT);
        commit(pages).unwrap_or_else(|_| handle_alloc_error(Layout::new::<u8>()));
    }
}

/// # Safety
/// This is a whole mapping of the caller's, and nothing uses it any more.
pub unsafe fn unmap(mapping: Range<usize>) {
    // SAFETY: by this function's contract.
    unsafe { VirtualFree(mapping.start as *mut _, 0, MEM_RELEASE) };
}

/// Large pages need a privilege that users lack.
pub fn prefer_huge(_: Range<usize>) {}

/// # Safety
/// The pages are part of what [`map_for_code`] gave the caller.
pub unsafe fn commit_for_code(pages: Range<usize>) -> io::Result<()> {
    // SAFETY: by this function's contract.
    unsafe { allocate(pages, MEM_COMMIT, PAGE_EXECUTE_READWRITE) }.map(drop)
}

/// Code is always writable here.
pub fn set_code_writable(_: bool) {}

/// # Safety
/// The addresses are mapped.
pub unsafe fn flush_instructions(code: Range<usize>) {
    // SAFETY: by this function's contract.
    unsafe { FlushInstructionCache(GetCurrentProcess(), code.start as *const _, code.len()) };
}

/// # Safety
/// The pages are the caller's, or start at [`ANYWHERE`].
unsafe fn allocate(pages: Range<usize>, how: u32, access: u32) -> io::Result<usize> {
    // SAFETY: by this function's contract.
    let start = unsafe { VirtualAlloc(pages.start as *const _, pages.len(), how, access) };
    if start.is_null() { Err(io::Error::last_os_error()) } else { Ok(start as usize) }
}
