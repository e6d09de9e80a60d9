//! Fillers make a gap look like dead objects, so that a space can be walked object by object.

use std::ops::Range;

use super::layout::{LENGTH_OFFSET, MIN_OBJECT_SIZE, WORD};
use super::{Address, Role, TypeDescriptor};

/// An array of words, for a gap with room for a length.
static LONG_FILLER: TypeDescriptor =
    TypeDescriptor::sequence(TypeDescriptor::NO_ID, "(free)", Role::Filler, WORD as u32, &[], &[]);

/// A descriptor word with nothing after it, for a gap smaller than any object.
static WORD_FILLER: TypeDescriptor = TypeDescriptor {
    base_size: WORD as u32,
    ..TypeDescriptor::fixed(TypeDescriptor::NO_ID, "(free)", Role::Filler, 0, &[], &[])
};

/// Covers `gap`, of any whole number of words, with fillers. In a gap of three words or more it
/// writes only the first and third, so the second is free for a free-list link.
///
/// # Safety
/// The caller owns the gap, and both its ends are word-aligned.
#[inline]
pub unsafe fn fill_gap(gap: Range<Address>) {
    let mut start = gap.start;
    while start < gap.end {
        let Some(spare) = (gap.end - start).checked_sub(MIN_OBJECT_SIZE) else {
            // SAFETY: `start` is a word of the gap.
            unsafe { start.store_word(Address::of(&WORD_FILLER).0) };
            start += WORD;
            continue;
        };
        let length = u32::try_from(spare / WORD).unwrap_or(u32::MAX);
        // SAFETY: at least three words of the gap are left.
        unsafe {
            (start + LENGTH_OFFSET).store_word(length as usize);
            start.store_word(Address::of(&LONG_FILLER).0);
        }
        start += LONG_FILLER.size_with(length);
    }
}
