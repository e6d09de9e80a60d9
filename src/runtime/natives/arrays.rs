//! Copying and clearing a piece of an array.

use super::table::natives;
use super::views::Array;
use crate::object::Object;

natives! {
    CopyElements(thread: Leaf, source: Option<Object>, from: u32, target: Option<Array>, to: u32, count: u32) -> bool =
        matches!((source, target), (Some(source), Some(target)) if target.copy(thread, to, source, from, count).is_some());
    CopyChars(_: Leaf, source: Object, from: u32, target: Array, to: u32, count: u32) -> bool =
        target.copy_chars(to, source, from, count).is_some();
    CopyBits(_: Leaf, source: Array, from: u32, target: Array, to: u32, count: u32) -> bool =
        target.copy_bits(to, source, from, count).is_some();
    ClearElements(thread: Leaf, array: Array, index: u32, count: u32) -> i32 =
        array.clear(thread, index, count).map_or(-1, |left| left as i32);
}
