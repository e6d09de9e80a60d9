//! Searching a piece of a string.
//!
//! Rust vectorises no loop that may stop at any element. So these test a whole block with no branch, and look at
//! single units only inside a block that has a match.

use super::table::natives;
use super::views::{Text, expect_one_piece};

const BLOCK: usize = 16;
const NOT_FOUND: i32 = -1;
/// The most units that `FindText` compares at one place. Without a limit, its time would grow with the
/// length of the part too. The library has the same number in `Mini.Piece`, and checks the rest.
pub const HEAD: usize = 32;

natives! {
    FindChar(_: Leaf, text: Text, start: u32, count: u32, wanted: u16) -> i32 =
        index(start, text.piece(start, count).and_then(|units| find(units, wanted)));
    CountChar(_: Leaf, text: Text, start: u32, count: u32, wanted: u16) -> u32 =
        text.piece(start, count).unwrap_or_default().iter().map(|&unit| u32::from(unit == wanted)).sum();
    FindText(_: Leaf, text: Text, start: u32, places: u32, part: Text) -> i32 =
        index(start, find_text(text.units(), start as usize, places as usize, part.units()));
}

fn index(start: u32, offset: Option<usize>) -> i32 {
    offset.map_or(NOT_FOUND, |offset| start as i32 + offset as i32)
}

fn find(units: &[u16], wanted: u16) -> Option<usize> {
    let lacks = |block: &&[u16; BLOCK]| !block.iter().fold(false, |found, &unit| found | (unit == wanted));
    let skipped = units.as_chunks().0.iter().take_while(lacks).count() * BLOCK;
    Some(skipped + units[skipped..].iter().position(|&unit| unit == wanted)?)
}

fn find_text(text: &[u16], start: usize, places: usize, part: &[u16]) -> Option<usize> {
    expect_one_piece(places);
    find_run(text.get(start..start + places + part.len().checked_sub(1)?)?, part)
}

/// The first place that has the head and the last unit of `part`. Few places have both its first and its
/// last unit where they belong, and only those are compared.
fn find_run(text: &[u16], part: &[u16]) -> Option<usize> {
    let (&first, &last) = part.first().zip(part.last())?;
    let head = &part[..part.len().min(HEAD)];
    let ends = text.get(part.len() - 1..)?;
    let fits = |(&start, &end): (&u16, &u16)| (start == first) & (end == last);
    let is_match = |&place: &usize| fits((&text[place], &ends[place])) && text[place..].starts_with(head);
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
        fn a_search_by_blocks_finds_the_first_match(items in vec(0..60u16, 0..150), wanted in 0..60u16) {
            prop_assert_eq!(find(&items, wanted), items.iter().position(|&item| item == wanted));
        }

        #[test]
        fn so_does_a_search_for_a_run(text in vec(0..3u16, 0..150), part in vec(0..3u16, 1..6)) {
            prop_assert_eq!(find_run(&text, &part), text.windows(part.len()).position(|run| run == part));
        }
    }
}
