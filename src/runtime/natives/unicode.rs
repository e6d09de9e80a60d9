//! The class and case of a code point, by .NET's invariant rules.

use unicode_general_category::GeneralCategory::{self, *};
use unicode_general_category::get_general_category;

fn category(point: u32) -> GeneralCategory {
    char::from_u32(point).map_or(Surrogate, get_general_category)
}

/// Unicode names each group of categories by a letter, such as `N` for the three kinds of numbers.
pub fn is_in_group(point: u32, group: char) -> bool {
    category(point).abbreviation().starts_with(group)
}

pub fn is_digit(point: u32) -> bool {
    category(point) == DecimalNumber
}

pub fn is_upper(point: u32) -> bool {
    category(point) == UppercaseLetter
}

pub fn is_lower(point: u32) -> bool {
    category(point) == LowercaseLetter
}

pub fn is_letter(point: u32) -> bool {
    is_in_group(point, 'L')
}

pub fn is_punctuation(point: u32) -> bool {
    is_in_group(point, 'P')
}

pub fn is_white_space(point: u32) -> bool {
    char::from_u32(point).is_some_and(char::is_whitespace)
}

/// A UTF-16 unit in upper or lower case. A letter above U+FFFF takes two units, and its cases differ only in the
/// second. So that one depends on the unit `before` it.
pub fn with_case(before: u16, unit: u16, upper: bool) -> u16 {
    let change = if upper { to_upper } else { to_lower };
    let pair = char::decode_utf16([before, unit]).flatten().find(|letter| letter.len_utf16() == 2);
    let point = pair.map_or(unit.into(), u32::from);
    let distance = change(point).wrapping_sub(point);
    unit.wrapping_add(distance as u16)
}

fn to_upper(point: u32) -> u32 {
    match point {
        // Dotless i and long s would become ASCII letters, which the invariant rules forbid.
        0x0131 | 0x017F => point,
        // Greek vowels with an iota beneath, for which Rust knows only a two-letter capital.
        0x1F80..=0x1FAF => point | 8,
        0x1FB3 | 0x1FC3 | 0x1FF3 => point + 9,
        _ => change_case(point, char::to_uppercase),
    }
}

fn to_lower(point: u32) -> u32 {
    change_case(point, char::to_lowercase)
}

/// A character keeps its case if the change would take several (ß to SS).
fn change_case<I: ExactSizeIterator<Item = char>>(point: u32, change: fn(char) -> I) -> u32 {
    let changed = char::from_u32(point).map(change).filter(|changed| changed.len() == 1);
    let changed = changed.and_then(|mut changed| changed.next()).map_or(point, u32::from);
    // Rust may know a later Unicode than .NET does.
    if category(point) == Unassigned || category(changed) == Unassigned { point } else { changed }
}

#[cfg(test)]
mod tests {
    //! The totals over all 65,536 units were recorded from .NET 10.

    use super::*;

    fn count_and_sum(test: fn(u32) -> bool) -> (usize, u64) {
        let members = (0..=0xFFFF).filter(|&unit| test(unit));
        (members.clone().count(), members.map(u64::from).sum())
    }

    #[test]
    fn each_class_has_the_members_that_it_has_in_dotnet() {
        assert_eq!(count_and_sum(is_digit), (370, 4_915_445));
        assert_eq!(count_and_sum(is_letter), (48_973, 1_537_387_527));
        assert_eq!(count_and_sum(is_upper), (1132, 11_532_670));
        assert_eq!(count_and_sum(is_lower), (1448, 19_100_716));
        assert_eq!(count_and_sum(is_white_space), (25, 141_586));
        assert_eq!(count_and_sum(is_punctuation), (628, 11_914_544));
    }

    #[test]
    fn changing_case_moves_the_units_as_far_as_in_dotnet() {
        let distance = |upper: bool| -> u32 {
            (0..=u16::MAX).map(|unit| u32::from(unit.abs_diff(with_case(0, unit, upper)))).sum()
        };
        assert_eq!((distance(true), distance(false)), (4_342_343, 4_280_415));
    }
}
