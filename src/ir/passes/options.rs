//! What the passes are told.

/// What the passes need to know of the run, and of its collector.
#[derive(Clone, Copy, Debug)]
pub struct PassOptions {
    pub optimize: bool,
    /// Threads stop only where they poll or allocate.
    pub polls: bool,
    /// Objects are cut from a buffer, and a thread that runs out of it reaches a safe point.
    pub bump_allocation: bool,
    /// The most bytes of fields that a group of objects may have, to share one limit check.
    pub largest_group: usize,
    /// The barrier ignores a store into a new object of up to this size, which stays new until the
    /// next safe point.
    pub born_young_up_to: Option<usize>,
    /// The verifier checks what each pass leaves, and panics if that is not valid IR.
    pub verify: bool,
}

impl PassOptions {
    /// Options under which every pass runs, for testing them with no collector at hand.
    #[cfg(any(test, fuzzing))]
    pub const EVERY_PASS: PassOptions = PassOptions {
        optimize: true,
        polls: true,
        bump_allocation: true,
        largest_group: 256,
        born_young_up_to: Some(1024),
        verify: true,
    };
}
