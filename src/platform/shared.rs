//! Block operations on memory that other threads may be writing at the same time.
//!
//! A Mini program may race on an array, and gets some mixture of the values. In Rust a race is
//! undefined unless every access is atomic, and atomic accesses are never vectorised. So blocks are
//! moved by machine code that the Rust compiler cannot see into, to the same effect as a relaxed
//! atomic access of each byte.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering::Relaxed};

/// An integer that threads share.
///
/// # Safety
/// It has the size of `Plain`, any bits are a value of both, and it may change behind a `&`.
pub unsafe trait SharedInteger: Sized {
    type Plain: Copy + Eq;

    fn get(&self) -> Self::Plain;
    fn set(&self, value: Self::Plain);
}

macro_rules! shared_integers {
    ($($atomic:ty: $plain:ty),*) => {$(
        // SAFETY: an atomic integer is its plain one in a cell.
        unsafe impl SharedInteger for $atomic {
            type Plain = $plain;

            #[inline]
            fn get(&self) -> $plain {
                self.load(Relaxed)
            }

            #[inline]
            fn set(&self, value: $plain) {
                self.store(value, Relaxed);
            }
        }
    )*};
}

shared_integers!(AtomicU16: u16, AtomicU64: u64);

// The compiler knows these two by name, and would take a call for an access of its own. A volatile
// read of the address hides which function it is.
static MEMMOVE: unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> *mut c_void = libc::memmove;
static MEMSET: unsafe extern "C" fn(*mut c_void, c_int, usize) -> *mut c_void = libc::memset;

/// Copies bytes, in any order and perhaps one at a time. The runs may overlap.
///
/// # Safety
/// Both runs are mapped, and Rust refers to those at `target` through atomics or not at all.
#[inline]
pub unsafe fn copy(source: *const u8, target: *mut u8, bytes: usize) {
    // SAFETY: the static is readable, and this function's contract is that of `memmove`.
    unsafe { ptr::read_volatile(&MEMMOVE)(target.cast(), source.cast(), bytes) };
}

/// # Safety
/// As for the target of [`copy`].
#[inline]
pub unsafe fn zero(target: *mut u8, bytes: usize) {
    // SAFETY: the static is readable, and this function's contract is that of `memset`.
    unsafe { ptr::read_volatile(&MEMSET)(target.cast(), 0, bytes) };
}
