//! How an object remembers the line that allocated it.
//!
//! A table on the side would have to follow every move of every collector. The hash code in the header moves
//! with the object, and any number will do for it. So it is chosen to leave the line as its remainder.

/// Hash codes are not negative.
const HASH_CODES: u32 = 1 << 31;
/// Multiplying by this spreads neighbouring numbers far apart.
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy)]
pub struct Stamps {
    /// Above every line's number. It is odd, so that the low bits of one line's hash codes still vary.
    modulus: u32,
}

impl Stamps {
    pub fn for_lines(lines: usize) -> Stamps {
        Stamps { modulus: (lines + 1).min(HASH_CODES as usize / 4) as u32 | 1 }
    }

    /// A hash code, never 0, that tells `line`. Different `serial`s seldom give the same one.
    pub fn make(self, line: Option<u32>, serial: usize) -> u32 {
        let scattered = ((serial as u64).wrapping_mul(GOLDEN_RATIO) >> 32) as u32;
        let quotient = 1 + scattered % (HASH_CODES / self.modulus - 1);
        quotient * self.modulus + line.filter(|&line| line < self.modulus).unwrap_or(0)
    }

    pub fn line_of(self, hash_code: u32) -> Option<u32> {
        // The bit above the hash code is for finalization.
        Some(hash_code % HASH_CODES % self.modulus).filter(|&line| line != 0)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_stamp_keeps_its_line_and_is_a_usable_hash_code() {
        let stamps = Stamps::for_lines(1000);
        for line in [None, Some(1), Some(1000)] {
            let codes: HashSet<_> = (0..10_000).map(|serial| stamps.make(line, serial * 24)).collect();
            assert!(codes.len() > 9900);
            assert!(
                codes.iter().all(|&code| (1..HASH_CODES).contains(&code) && stamps.line_of(code) == line)
            );
        }
    }
}
