//! Random gaps between samples. Even gaps would fall into step with a loop, and see only one of its lines.

/// A xorshift generator. It always starts from the same seed, so a profile can be repeated.
pub struct Dice(u64);

impl Default for Dice {
    fn default() -> Dice {
        Dice(0x9E37_79B9_7F4A_7C15)
    }
}

impl Dice {
    /// A number from 1 to `sides`.
    pub fn roll(&mut self, sides: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        1 + self.0 as usize % sides
    }
}
