//! Filling a string that the library has just allocated, where Rust's loops are much faster than Mini's.

use std::mem;
use std::sync::atomic::AtomicU16;

use super::table::natives;
use super::unicode;
use super::views::{Array, NewText, Text};
use crate::platform::shared::SharedInteger;

natives! {
    WriteDigits(_: Leaf, target: Array, index: u32, count: u32, value: u64) -> bool =
        target.integers(index, count).map(|room| write_digits(room, value)).is_some();
    ReplaceChar(_: Leaf, text: Text, target: NewText, start: u32, count: u32, old: u16, new: u16) =
        if let Some((units, room)) = text.piece(start, count).zip(target.piece(start, count)) {
            map(units, room, |unit| if unit == old { new } else { unit })
        };
    ChangeCase(_: Leaf, text: Text, target: NewText, start: u32, count: u32, upper: bool) =
        if let Some((units, room)) = text.piece(start, count).zip(target.piece(start, count)) {
            let before = start.checked_sub(1).and_then(|index| text.piece(index, 1)).map_or(0, |unit| unit[0]);
            change_case(before, units, room, upper)
        };
}

/// "00" to "99".
static PAIRS: [[u16; 2]; 100] = {
    let (mut pairs, mut number) = ([[0; 2]; 100], 0);
    while number < 100 {
        pairs[number as usize] = [b'0' as u16 + number / 10, b'0' as u16 + number % 10];
        number += 1;
    }
    pairs
};

/// Each division must wait for the one before, so it takes off two digits.
fn write_digits(room: &[AtomicU16], mut value: u64) {
    let (odd_one, pairs) = room.as_rchunks();
    for [tens, ones] in pairs.iter().rev() {
        let pair = PAIRS[(value % 100) as usize];
        tens.set(pair[0]);
        ones.set(pair[1]);
        value /= 100;
    }
    if let [first] = odd_one {
        first.set(u16::from(b'0' + value as u8));
    }
}

fn map(units: &[u16], room: &mut [u16], mut change: impl FnMut(u16) -> u16) {
    room.iter_mut().zip(units).for_each(|(place, &unit)| *place = change(unit));
}

/// `before` is the unit in front of `units`, with which the first may form a pair.
fn change_case(mut before: u16, units: &[u16], room: &mut [u16], upper: bool) {
    const CASE_BIT: u16 = 0x20;
    if units.iter().fold(0, |all, unit| all | unit) < 0x80 {
        let first = u16::from(if upper { b'a' } else { b'A' });
        map(units, room, |unit| if unit.wrapping_sub(first) < 26 { unit ^ CASE_BIT } else { unit });
    } else {
        map(units, room, |unit| unicode::with_case(mem::replace(&mut before, unit), unit, upper));
    }
}
