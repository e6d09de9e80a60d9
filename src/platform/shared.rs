//! Block operations on memory that other threads may be writing at the same time.
//!
//! A Mini program may race on an array, and gets some mixture of the values. In Rust a race is
//! undefined unless every access is atomic, and atomic accesses are never vectorised. So blocks are
//! moved by machine code that the Rust compiler cannot see into, to the same effect as a relaxed
//! atomic access of each byte.

use std::arch::asm;
use std::arch::x86_64::__m128i;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::{mem, ptr};

/// The integers in a usual block. So many of any size fill whole vectors.
pub const BLOCK: usize = 16;

type Vector = __m128i;

/// A private copy of a block, in its two forms. There is room for a usual block of the widest integers.
#[repr(C)]
union Block<T: SharedInteger, const N: usize> {
    integers: [T::Plain; N],
    vectors: [Vector; BLOCK * size_of::<u64>() / size_of::<Vector>()],
}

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

shared_integers!(AtomicU8: u8, AtomicU16: u16, AtomicU32: u32, AtomicU64: u64);

#[inline(always)]
pub fn get_block<T: SharedInteger, const N: usize>(block: &[T; N]) -> [T::Plain; N] {
    // SAFETY: any bits are a vector.
    let mut values = Block::<T, N> { vectors: unsafe { mem::zeroed() } };
    for index in 0..vectors_in(block) {
        let place = block.as_ptr().cast::<Vector>().wrapping_add(index);
        // SAFETY: the block has a vector at `index`, and the instruction needs no alignment.
        unsafe {
            asm!("movdqu {}, [{}]", out(xmm_reg) values.vectors[index], in(reg) place, options(readonly, nostack, preserves_flags));
        }
    }
    // SAFETY: a block is whole vectors, so the loop wrote all of it, and any bits are a `Plain`.
    unsafe { values.integers }
}

#[inline(always)]
pub fn set_block<T: SharedInteger, const N: usize>(block: &[T; N], integers: [T::Plain; N]) {
    let values = Block::<T, N> { integers };
    for index in 0..vectors_in(block) {
        let place = block.as_ptr().cast::<Vector>().wrapping_add(index);
        // SAFETY: both the block and the integers have a vector at `index`, and a `T` may change behind a `&`.
        unsafe {
            asm!("movdqu [{}], {}", in(reg) place, in(xmm_reg) values.vectors[index], options(nostack, preserves_flags));
        }
    }
}

#[inline(always)]
fn vectors_in<T>(block: &T) -> usize {
    assert!(size_of_val(block).is_multiple_of(size_of::<Vector>()), "a block is whole vectors");
    size_of_val(block) / size_of::<Vector>()
}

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
