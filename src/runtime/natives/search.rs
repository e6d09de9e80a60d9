//! Searching arrays and strings with the processor's vector instructions, which Mini code cannot use.
//!
//! A loop that may stop at any element cannot be vectorised. So these test a whole block with no
//! branch, and look at single elements only inside a block that has a match.

use super::table::natives;
use super::text::Text;
use crate::object::ObjectRef;

const BLOCK: usize = 16;
const NOT_FOUND: i32 = -1;

natives! {
    Leaf FindInteger(_, array: ObjectRef, start: u32, count: u32, bits: u64) -> i32 =
        index(start, find_integer(array, start as usize, count as usize, bits));
    Leaf CountChar(_, text: Text, wanted: u16) -> u32 =
        text.units().iter().map(|&unit| u32::from(unit == wanted)).sum::<u32>();
    Leaf FindText(_, text: Text, start: u32, count: u32, part: Text) -> i32 =
        index(start, window(text.units(), start as usize, count as usize).and_then(|text| find_run(text, part.units())));
}

fn index(start: u32, offset: Option<usize>) -> i32 {
    offset.map_or(NOT_FOUND, |offset| start as i32 + offset as i32)
}

fn window<T>(items: &[T], start: usize, count: usize) -> Option<&[T]> {
    items.get(start..start + count)
}

fn find_integer(array: ObjectRef, start: usize, count: usize, bits: u64) -> Option<usize> {
    fn search<T: Copy + Eq>(array: ObjectRef, start: usize, count: usize, wanted: T) -> Option<usize> {
        // SAFETY: the `match` below picks an integer `T` of the elements' size, and any bits are a `T`.
        let all = unsafe { std::slice::from_raw_parts(array.elements().as_ptr(), array.length() as usize) };
        find(window(all, start, count)?, wanted)
    }
    match array.descriptor().element_size {
        1 => search(array, start, count, bits as u8),
        2 => search(array, start, count, bits as u16),
        4 => search(array, start, count, bits as u32),
        8 => search(array, start, count, bits),
        _ => None,
    }
}

fn find<T: Copy + Eq>(items: &[T], wanted: T) -> Option<usize> {
    let lacks = |block: &&[T; BLOCK]| !block.iter().fold(false, |found, &item| found | (item == wanted));
    let skipped = items.as_chunks().0.iter().take_while(lacks).count() * BLOCK;
    Some(skipped + items[skipped..].iter().position(|&item| item == wanted)?)
}

/// Few places have both the first and the last unit of `part` where they belong. Only those are compared.
fn find_run(text: &[u16], part: &[u16]) -> Option<usize> {
    let (&first, &last) = part.first().zip(part.last())?;
    let ends = text.get(part.len() - 1..)?;
    let fits = |(&start, &end): (&u16, &u16)| (start == first) & (end == last);
    let is_match = |&place: &usize| fits((&text[place], &ends[place])) && text[place..].starts_with(part);
    let (blocks, rest) = ends.as_chunks::<BLOCK>();
    for (number, (starts, ends)) in text.as_chunks::<BLOCK>().0.iter().zip(blocks).enumerate() {
        if starts.iter().zip(ends).fold(false, |found, place| found | fits(place))
            && let Some(place) = (number * BLOCK..(number + 1) * BLOCK).find(is_match)
        {
            return Some(place);
        }
    }
    (ends.len() - rest.len()..ends.len()).find(is_match)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::{find, find_run};

    proptest! {
        #[test]
        fn a_search_by_blocks_finds_the_first_match(items in vec(0..60u32, 0..150), wanted in 0..60u32) {
            prop_assert_eq!(find(&items, wanted), items.iter().position(|&item| item == wanted));
        }

        #[test]
        fn so_does_a_search_for_a_run(text in vec(0..3u16, 0..150), part in vec(0..3u16, 1..6)) {
            prop_assert_eq!(find_run(&text, &part), text.windows(part.len()).position(|run| run == part));
        }
    }
}
