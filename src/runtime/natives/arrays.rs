//! Copying, clearing and reversing a piece of an array.

use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::table::natives;
use super::views::{Array, expect_one_piece};
use crate::object::Object;
use crate::platform::shared::{BLOCK, SharedInteger, get_block, set_block};

natives! {
    CopyElements(thread: Leaf, source: Option<Object>, from: u32, target: Option<Array>, to: u32, count: u32) -> bool =
        source.zip(target).and_then(|(source, target)| target.copy(thread, to, source, from, count)).is_some();
    CopyChars(_: Leaf, source: Object, from: u32, target: Array, to: u32, count: u32) -> bool =
        target.copy_chars(to, source, from, count).is_some();
    ClearElements(thread: Leaf, array: Array, index: u32, count: u32) -> bool = array.clear(thread, index, count).is_some();
    CopyBits(_: Leaf, source: Array, from: u32, target: Array, to: u32, count: u32) -> bool =
        target.copy_bits(to, source, from, count).is_some();
    SwapMirrored(_: Leaf, array: Array, low: u32, high: u32, count: u32) -> bool =
        swap_runs(array, low, high, count).is_some();
}

/// Declines elements that hold references or have an unusual size. The library swaps those in a loop.
fn swap_runs(array: Array, low: u32, high: u32, count: u32) -> Option<()> {
    expect_one_piece(count as usize);
    match array.element_size() {
        1 => swap_mirrored::<AtomicU8>(array.integers(low, count)?, array.integers(high, count)?),
        2 => swap_mirrored::<AtomicU16>(array.integers(low, count)?, array.integers(high, count)?),
        4 => swap_mirrored::<AtomicU32>(array.integers(low, count)?, array.integers(high, count)?),
        8 => swap_mirrored::<AtomicU64>(array.integers(low, count)?, array.integers(high, count)?),
        _ => return None,
    }
    Some(())
}

/// Swaps the first of `low` with the last of `high`, and so on inwards. The two are equally long.
fn swap_mirrored<T: SharedInteger>(low: &[T], high: &[T]) {
    let (mut low, mut high) = swap_blocks::<T, BLOCK>(low, high);
    // Half a block of bytes would not fill a vector.
    if size_of::<T>() > 1 {
        (low, high) = swap_blocks::<T, { BLOCK / 2 }>(low, high);
    }
    for (low, high) in low.iter().zip(high.iter().rev()) {
        let from_low = low.get();
        low.set(high.get());
        high.set(from_low);
    }
}

/// Does as much of that as blocks of `N` allow, and gives the inner ends that are left.
#[inline]
fn swap_blocks<'h, T: SharedInteger, const N: usize>(low: &'h [T], high: &'h [T]) -> (&'h [T], &'h [T]) {
    let mirrored = |block: &[T; N]| {
        let mut values = get_block(block);
        values.reverse();
        values
    };
    let (low_blocks, low_rest) = low.as_chunks();
    let (high_rest, high_blocks) = high.as_rchunks();
    for (low, high) in low_blocks.iter().zip(high_blocks.iter().rev()) {
        let from_low = mirrored(low);
        set_block(low, mirrored(high));
        set_block(high, from_low);
    }
    (low_rest, high_rest)
}
