//! What a collection found alive, which is what a policy learns from.

/// What one collection found in one generation.
#[derive(Clone, Copy, Default)]
pub struct Survival {
    /// The bytes of its objects before the collection.
    pub before: usize,
    pub survived: usize,
}

impl Survival {
    /// From 0 to 1.
    pub fn rate(self) -> f64 {
        (self.survived as f64 / self.before.max(1) as f64).min(1.0)
    }
}

/// What a young collection did.
#[derive(Clone, Copy, Default)]
pub struct YoungWork {
    /// Of gen0, and of gen1 if that was condemned.
    pub survival: [Survival; 2],
    /// How many cards it scanned.
    pub cards: usize,
}
