//! Filling a string that the library has just allocated, where Rust's loops are much faster than Mini's.

use super::arrays::Elements;
use super::table::natives;
use super::text::Text;
use super::unicode;
use crate::object::ObjectRef;

natives! {
    Leaf WriteDigits(_, target: ObjectRef, index: i32, count: i32, value: u64) -> bool =
        fill(target, index, count, |room| write_digits(room, value));
    Leaf ReplaceChar(_, text: Text, target: ObjectRef, old: u16, new: u16) =
        map(text, target, |unit| if unit == old { new } else { unit });
    Leaf ChangeCase(_, text: Text, target: ObjectRef, upper: bool) = change_case(text, target, upper);
}

/// False means that the range is out of bounds.
fn fill(target: ObjectRef, index: i32, count: i32, write: impl FnOnce(&mut [u16])) -> bool {
    let Some(room) = Elements::chars(target, index, count) else { return false };
    // SAFETY: `room` is `count` characters, of a new string or of a `StringBuilder`'s own array.
    write(unsafe { std::slice::from_raw_parts_mut(room.start.as_ptr(), count as usize) });
    true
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
fn write_digits(room: &mut [u16], mut value: u64) {
    let (odd_one, pairs) = room.as_rchunks_mut();
    for pair in pairs.iter_mut().rev() {
        *pair = PAIRS[(value % 100) as usize];
        value /= 100;
    }
    if let [first] = odd_one {
        *first = u16::from(b'0' + value as u8);
    }
}

fn map(text: Text, target: ObjectRef, change: impl Fn(u16) -> u16) {
    let units = text.units();
    fill(target, 0, units.len() as i32, |room| {
        room.iter_mut().zip(units).for_each(|(place, &unit)| *place = change(unit));
    });
}

fn change_case(text: Text, target: ObjectRef, upper: bool) {
    const CASE_BIT: u16 = 0x20;
    if text.units().iter().fold(0, |all, unit| all | unit) < 0x80 {
        let first = u16::from(if upper { b'a' } else { b'A' });
        map(text, target, |unit| if unit.wrapping_sub(first) < 26 { unit ^ CASE_BIT } else { unit });
    } else {
        map(text, target, if upper { unicode::to_upper } else { unicode::to_lower });
    }
}
