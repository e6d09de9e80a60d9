//! The class and case of a UTF-16 unit, by .NET's invariant rules.

use unicode_general_category::GeneralCategory::{self, *};
use unicode_general_category::get_general_category;

fn category(unit: u16) -> GeneralCategory {
    char::from_u32(unit.into()).map_or(Surrogate, get_general_category)
}

/// Unicode names each group of categories by a letter, such as `N` for the three kinds of numbers.
pub fn is_in_group(unit: u16, group: char) -> bool {
    category(unit).abbreviation().starts_with(group)
}

pub fn is_digit(unit: u16) -> bool {
    category(unit) == DecimalNumber
}

pub fn is_upper(unit: u16) -> bool {
    category(unit) == UppercaseLetter
}

pub fn is_lower(unit: u16) -> bool {
    category(unit) == LowercaseLetter
}

pub fn is_letter(unit: u16) -> bool {
    is_in_group(unit, 'L')
}

pub fn is_punctuation(unit: u16) -> bool {
    is_in_group(unit, 'P')
}

pub fn is_white_space(unit: u16) -> bool {
    char::from_u32(unit.into()).is_some_and(char::is_whitespace)
}

pub fn to_upper(unit: u16) -> u16 {
    match unit {
        // Dotless i and long s would become ASCII letters, which the invariant rules forbid.
        0x0131 | 0x017F => unit,
        // Greek vowels with an iota beneath, for which Rust knows only a two-letter capital.
        0x1F80..=0x1FAF => unit | 8,
        0x1FB3 | 0x1FC3 | 0x1FF3 => unit + 9,
        _ => change_case(unit, char::to_uppercase),
    }
}

pub fn to_lower(unit: u16) -> u16 {
    change_case(unit, char::to_lowercase)
}

/// A character keeps its case if the change would take several (ß to SS).
fn change_case<I: ExactSizeIterator<Item = char>>(unit: u16, change: fn(char) -> I) -> u16 {
    let changed = char::from_u32(unit.into()).map(change).filter(|changed| changed.len() == 1);
    let changed = changed.and_then(|mut changed| u16::try_from(changed.next()?).ok()).unwrap_or(unit);
    // Rust may know a later Unicode than .NET does.
    if category(unit) == Unassigned || category(changed) == Unassigned { unit } else { changed }
}

#[cfg(test)]
mod tests {
    //! The totals over all 65,536 units were recorded from .NET 10.

    use super::*;

    fn count_and_sum(test: fn(u16) -> bool) -> (usize, u64) {
        let members = (0..=u16::MAX).filter(|&unit| test(unit));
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
        let distance = |change: fn(u16) -> u16| -> u32 {
            (0..=u16::MAX).map(|unit| u32::from(unit.abs_diff(change(unit)))).sum()
        };
        assert_eq!((distance(to_upper), distance(to_lower)), (4_342_343, 4_280_415));
    }
}
