//! How an object remembers the line that allocated it.
//!
//! A table on the side would have to follow every move of every collector. The hash code in the header moves
//! with the object, and any number will do for it. So it is chosen to leave the line's number as its
//! remainder.

use crate::code::{LineNumbers, SourcePosition};
use crate::events::Location;

/// Hash codes are not negative.
const HASH_CODES: u32 = 1 << 31;
/// Multiplying by this spreads neighbouring numbers far apart.
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

pub struct Stamps {
    pub lines: LineNumbers,
    /// Above every line's number. It is odd, so that the low bits of one line's hash codes still vary.
    modulus: u32,
}

impl Stamps {
    pub fn new(lines: LineNumbers) -> Stamps {
        Stamps { modulus: (lines.last() + 1).min(HASH_CODES / 4) | 1, lines }
    }

    /// A hash code, never 0, that tells the line of `position`. Different `serial`s seldom give the same one.
    pub fn make(&self, position: Option<&SourcePosition>, serial: usize) -> u32 {
        let number = position.and_then(|position| self.lines.number_of(&position.file, position.line));
        let scattered = ((serial as u64).wrapping_mul(GOLDEN_RATIO) >> 32) as u32;
        let quotient = 1 + scattered % (HASH_CODES / self.modulus - 1);
        quotient * self.modulus + number.filter(|&number| number < self.modulus).unwrap_or(0)
    }

    /// It is the same for all objects of one line, and 0 for the library's own.
    pub fn number_in(&self, hash_code: u32) -> u32 {
        // The bit above the hash code is for finalization.
        hash_code % HASH_CODES % self.modulus
    }

    pub fn location_of(&self, number: u32) -> Option<Location> {
        self.lines.line_at(number).map(|(file, line)| Location::new(file, line))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::code::AllocatesFor;

    #[test]
    fn a_stamp_keeps_its_line_and_is_a_usable_hash_code() {
        let stamps = Stamps::new(LineNumbers::new([("a", 400), ("b", 600)].into_iter()));
        for line in [None, Some(("a", 1)), Some(("b", 1)), Some(("b", 600))] {
            let position = line.map(|(file, line)| SourcePosition {
                method: "Main".into(),
                file: file.into(),
                line,
                is_library: false,
                is_internal: false,
                allocates_for: AllocatesFor::Result,
            });
            let codes: HashSet<_> =
                (0..10_000).map(|serial| stamps.make(position.as_ref(), serial * 24)).collect();
            assert!(codes.len() > 9900);
            for code in codes {
                assert!((1..HASH_CODES).contains(&code));
                let expected = line.map(|(file, line)| Location::new(file, line));
                assert_eq!(stamps.location_of(stamps.number_in(code)), expected);
            }
        }
    }
}
