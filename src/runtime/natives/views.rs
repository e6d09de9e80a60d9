//! The elements of strings and arrays, as a native may see them.
//!
//! | Parameter | Who else may be using it | Seen as |
//! |---|---|---|
//! | [`Text`] | Any thread, reading | `&[u16]` |
//! | [`NewText`] | Nobody | `&mut [u16]` |
//! | [`Array`] | Any thread, reading or writing | Atomic integers, and block operations |
//!
//! Only compiled code makes the last two, so no native can write to a finished string. Bounds are
//! checked here, on the very object that is then used, so that no race in the library can reach
//! outside an array.

use std::{ptr, slice};

use super::table::references;
use crate::object::layout::WORD;
use crate::object::{Address, Object, Role};
use crate::platform::shared::{self, SharedInteger};
use crate::runtime::Leaf;

/// The most elements that a native works on between two safe points. The library has the same number
/// in `Mini.Piece`, and cuts longer work up.
pub const PIECE: usize = 8192;

/// The bytes that one call clears. A piece of small elements would be too short to get up to speed.
const MOST_CLEARED: usize = PIECE * WORD;

const CHAR_SIZE: usize = size_of::<u16>();

/// A finished string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<'h>(Object<'h>);

/// A string that the library has just allocated, and passes in this one parameter to be filled.
#[repr(transparent)]
pub struct NewText<'h>(Object<'h>);

/// An array, or a new string that stands in for a `char[]`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Array<'h>(Object<'h>);

references!(Text, NewText, Array);

impl<'h> Text<'h> {
    pub fn of(object: Object<'h>) -> Option<Text<'h>> {
        (object.descriptor().role == Role::String).then_some(Text(object))
    }

    pub fn object(self) -> Object<'h> {
        self.0
    }

    #[inline]
    pub fn length(self) -> u32 {
        self.0.length() as u32
    }

    #[inline]
    pub fn units(self) -> &'h [u16] {
        // SAFETY: a string has `length` units, which never change once it is finished.
        unsafe { slice::from_raw_parts(self.0.elements().as_ptr(), self.0.length()) }
    }

    /// `None` if the range is out of bounds.
    #[inline]
    pub fn piece(self, start: u32, count: u32) -> Option<&'h [u16]> {
        expect_one_piece(count as usize);
        self.units().get(start as usize..start as usize + count as usize)
    }
}

impl<'h> NewText<'h> {
    /// `None` if the range is out of bounds.
    pub fn piece(self, start: u32, count: u32) -> Option<&'h mut [u16]> {
        let start = char_run(self.0, start, count)?;
        // SAFETY: the run is in bounds. Nothing else refers to a new string, and `self` is used up.
        Some(unsafe { slice::from_raw_parts_mut(start.as_ptr(), count as usize) })
    }
}

/// Each of these gives `None`, and does nothing, if a range is out of bounds or a type is wrong.
impl<'h> Array<'h> {
    pub fn length(self) -> u32 {
        self.0.length() as u32
    }

    #[inline]
    pub fn element_size(self) -> usize {
        self.0.descriptor().element_size as usize
    }

    /// Elements that have the size of a `T` and hold no references.
    #[inline]
    pub fn integers<T: SharedInteger>(self, index: u32, count: u32) -> Option<&'h [T]> {
        if self.element_size() != size_of::<T>() || self.0.descriptor().has_references() {
            return None;
        }
        let start = run(self.0, index, count)?;
        // SAFETY: the run is in bounds, and elements start on a word, which aligns any integer. Any bits
        // are a `T`, and others may change one behind this `&`.
        Some(unsafe { slice::from_raw_parts(start.as_ptr(), count as usize) })
    }

    #[inline]
    pub fn write_chars(self, index: u32, units: &[u16]) -> Option<()> {
        let target = char_run(self.0, index, units.len().try_into().ok()?)?;
        // SAFETY: the target is in bounds, as long as `units`, and in an `Array`.
        unsafe { shared::copy(units.as_ptr().cast(), target.as_ptr(), size_of_val(units)) };
        Some(())
    }

    /// Copies from a string or a `char[]`. The runs may overlap.
    #[inline]
    pub fn copy_chars(self, to: u32, source: Object, from: u32, count: u32) -> Option<()> {
        let source = char_run(source, from, count)?;
        let target = char_run(self.0, to, count)?;
        // SAFETY: both runs are in bounds and hold no references, and the target is in an `Array`.
        unsafe { shared::copy(source.as_ptr(), target.as_ptr(), count as usize * CHAR_SIZE) };
        Some(())
    }

    /// Copies between elements of one size that hold no references, whatever their types.
    pub fn copy_bits(self, to: u32, source: Array, from: u32, count: u32) -> Option<()> {
        expect_one_piece(count as usize);
        let has_references = self.0.descriptor().has_references() || source.0.descriptor().has_references();
        if has_references || source.element_size() != self.element_size() {
            return None;
        }
        let source = run(source.0, from, count)?;
        let target = run(self.0, to, count)?;
        // SAFETY: both runs are in bounds, equally long and hold no references, and the target is in an `Array`.
        unsafe { shared::copy(source.as_ptr(), target.as_ptr(), count as usize * self.element_size()) };
        Some(())
    }

    /// Copies from an array of the same type, or between a string and a `char[]`. The runs may overlap.
    #[inline]
    pub fn copy(self, thread: &Leaf, to: u32, source: Object, from: u32, count: u32) -> Option<()> {
        let descriptor = self.0.descriptor();
        if !ptr::eq(source.descriptor(), descriptor) {
            let is_text = [source.descriptor().role, descriptor.role].contains(&Role::String);
            return if is_text { self.copy_chars(to, source, from, count) } else { None };
        }
        expect_one_piece(count as usize);
        let source = run(source, from, count)?;
        let target = run(self.0, to, count)?;
        let bytes = count as usize * self.element_size();
        if descriptor.has_references() {
            // SAFETY: both runs are in bounds, and of this descriptor's elements. Arrays are never
            // frozen, so the target is in the heap.
            unsafe { thread.copy_references(source, self.0, target, bytes) };
        } else {
            // SAFETY: both runs are in bounds and hold no references, and the target is in an `Array`.
            unsafe { shared::copy(source.as_ptr(), target.as_ptr(), bytes) };
        }
        Some(())
    }

    /// Clears the first elements of a run, and gives how many are left.
    #[inline]
    pub fn clear(self, thread: &Leaf, index: u32, count: u32) -> Option<u32> {
        let size = self.element_size();
        let is_short = count as usize * size <= MOST_CLEARED;
        let cleared = if is_short { count as usize } else { MOST_CLEARED.div_ceil(size) };
        let start = run(self.0, index, count)?;
        let bytes = cleared * size;
        if self.0.descriptor().has_references() {
            // Storing null makes no new path to any object, so it marks no card.
            thread.before_clearing(self.0, start..start + bytes);
            // Another thread must never see half of a reference, so this goes a word at a time.
            // SAFETY: the run is in bounds, and an element with a reference is whole, aligned words.
            (0..bytes / WORD).for_each(|word| unsafe { (start + word * WORD).store_word(0) });
        } else {
            // SAFETY: the run is in bounds, and in an `Array`.
            unsafe { shared::zero(start.as_ptr(), bytes) };
        }
        Some(count - cleared as u32)
    }
}

/// A build for tests holds the library to cutting its work up.
#[inline]
#[track_caller]
pub fn expect_one_piece(count: usize) {
    // Such a count was negative, and is out of bounds.
    let is_refused = count > i32::MAX as usize;
    debug_assert!(count <= PIECE || is_refused, "a collection would wait for all {count} elements");
}

/// Where a run of elements starts, if it is in bounds. A negative `int` arrives as a number above any length.
#[inline]
fn run(object: Object, index: u32, count: u32) -> Option<Address> {
    let size = object.descriptor().element_size as usize;
    (index as usize + count as usize <= object.length()).then(|| object.elements() + index as usize * size)
}

/// An element of this size has no room for a reference.
#[inline]
fn char_run(object: Object, index: u32, count: u32) -> Option<Address> {
    expect_one_piece(count as usize);
    run(object, index, count).filter(|_| object.descriptor().element_size as usize == CHAR_SIZE)
}
