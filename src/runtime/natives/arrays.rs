//! Copying, clearing and reversing blocks of elements.
//!
//! The bounds are checked here, on the very object that is then written, so that no race in the
//! library can reach outside an array. Elements with references move a word at a time, because
//! `memmove` may copy single bytes, and another thread must never see half of a reference.

use std::ptr;

use super::table::natives;
use crate::object::layout::WORD;
use crate::object::{Address, ObjectRef};
use crate::runtime::ManagedThread;

natives! {
    Leaf CopyElements(
        thread, source: Option<ObjectRef>, from: i32, target: Option<ObjectRef>, to: i32, count: i32
    ) -> bool =
        source.zip(target).and_then(|(source, target)| copy(thread, source, from, target, to, count)).is_some();
    Leaf CopyChars(_, source: ObjectRef, from: i32, target: ObjectRef, to: i32, count: i32) -> bool =
        copy_chars(source, from, target, to, count).is_some();
    Leaf ClearElements(_, array: ObjectRef, index: i32, count: i32) -> bool = clear(array, index, count).is_some();
    Leaf ReverseElements(_, array: ObjectRef, index: i32, count: i32) -> bool = reverse(array, index, count).is_some();
}

/// A run of whole elements that is known to lie inside one array or string.
pub struct Elements {
    pub start: Address,
    bytes: usize,
}

impl Elements {
    fn of(array: ObjectRef, index: i32, count: i32) -> Option<Elements> {
        let (index, count) = (usize::try_from(index).ok()?, usize::try_from(count).ok()?);
        let size = array.descriptor().element_size as usize;
        (index + count <= array.length() as usize)
            .then(|| Elements { start: array.elements() + index * size, bytes: count * size })
    }

    /// Part of a string or of a `char[]`.
    pub fn chars(text: ObjectRef, index: i32, count: i32) -> Option<Elements> {
        Elements::of(text, index, count)
            .filter(|_| text.descriptor().element_size as usize == size_of::<u16>())
    }
}

fn copy_chars(source: ObjectRef, from: i32, target: ObjectRef, to: i32, count: i32) -> Option<()> {
    let (from, to) = (Elements::chars(source, from, count)?, Elements::chars(target, to, count)?);
    // SAFETY: both runs are in bounds, equally long, and hold no references.
    unsafe { ptr::copy(from.start.as_ptr::<u8>(), to.start.as_ptr(), to.bytes) };
    Some(())
}

fn copy(
    thread: &ManagedThread,
    source: ObjectRef,
    from: i32,
    target: ObjectRef,
    to: i32,
    count: i32,
) -> Option<()> {
    let descriptor = target.descriptor();
    if !ptr::eq(source.descriptor(), descriptor) {
        return None;
    }
    let (from, to) = (Elements::of(source, from, count)?, Elements::of(target, to, count)?);
    if descriptor.has_references() {
        // SAFETY: both runs are in bounds, equally long, and of this descriptor's elements. Arrays
        // are never frozen, so the target is in the heap.
        unsafe { thread.heap().copy(thread, from.start, to.start, to.bytes) };
    } else {
        // SAFETY: both runs are in bounds, equally long, and hold no references.
        unsafe { ptr::copy(from.start.as_ptr::<u8>(), to.start.as_ptr(), to.bytes) };
    }
    Some(())
}

/// Storing null makes no new path to any object, so it needs no barrier.
fn clear(array: ObjectRef, index: i32, count: i32) -> Option<()> {
    let Elements { start, bytes } = Elements::of(array, index, count)?;
    if array.descriptor().has_references() {
        // SAFETY: the run is in bounds, and an element with a reference is whole, aligned words.
        (0..bytes / WORD).for_each(|word| unsafe { (start + word * WORD).store_word(0) });
    } else {
        // SAFETY: the run is in bounds.
        unsafe { start.zero(bytes) };
    }
    Some(())
}

/// Declines elements that hold references or have an unusual size. The library swaps those in a loop.
fn reverse(array: ObjectRef, index: i32, count: i32) -> Option<()> {
    fn reverse_as<T>(Elements { start, bytes }: Elements) {
        // SAFETY: the run is in bounds. The `match` below picks an integer `T` of the elements' size, which
        // arrays are aligned for, and any bits are a `T`.
        unsafe { std::slice::from_raw_parts_mut(start.as_ptr::<T>(), bytes / size_of::<T>()) }.reverse();
    }
    let run = Elements::of(array, index, count).filter(|_| !array.descriptor().has_references())?;
    match array.descriptor().element_size {
        1 => reverse_as::<u8>(run),
        2 => reverse_as::<u16>(run),
        4 => reverse_as::<u32>(run),
        8 => reverse_as::<u64>(run),
        _ => return None,
    }
    Some(())
}
