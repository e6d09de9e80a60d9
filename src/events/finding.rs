//! What a diagnosis can find: each cause of trouble, its cost, and what to try.

use serde::{Deserialize, Serialize};

use super::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// Threads allocate at the same time, and queue.
    Lock,
    /// Objects die young, but there are very many.
    Garbage,
    /// Objects live long enough to be promoted, and then die.
    Survivors,
    /// Stores into old objects give young collections much to scan.
    OldToYoung,
    /// Stores outrun the marking that goes on beside the program.
    Rewiring,
    /// Temporary large objects force full collections.
    LargeObjects,
    /// More and more stays alive.
    Growth,
    /// A few survivors hold much free space.
    Fragmentation,
}

impl Cause {
    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Cause::Lock => "lock",
            Cause::Garbage => "garbage",
            Cause::Survivors => "survivors",
            Cause::OldToYoung => "old_to_young",
            Cause::Rewiring => "rewiring",
            Cause::LargeObjects => "large_objects",
            Cause::Growth => "growth",
            Cause::Fragmentation => "fragmentation",
        }
    }

    /// What to try.
    pub fn advice(self) -> &'static str {
        match self {
            Cause::Lock => "Make fewer objects on the threads that run together, which all share one lock.",
            Cause::Garbage => "Reuse buffers and collections, and make small objects structs.",
            Cause::Survivors => {
                "Let these objects die at once or never: overwrite them in place, pool them, or keep them as \
                 structs in an array."
            }
            Cause::OldToYoung => {
                "Store a number or a struct in the long-lived object instead of a reference, or change the \
                 object that it already refers to."
            }
            Cause::Rewiring => {
                "Link long-lived objects by index instead of by reference, or allocate nothing while they change."
            }
            Cause::LargeObjects => "Reuse one buffer, or work in pieces of under 85,000 bytes.",
            Cause::Growth => "If that is not meant, `mini heap` says what holds the memory.",
            Cause::Fragmentation => {
                "Allocate what is kept apart from what is not. `mini heap` says which objects hold the gaps."
            }
        }
    }
}

/// One trouble.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub cause: Cause,
    /// What happens, the evidence, and the cost.
    pub sentence: String,
    /// What to try.
    pub advice: String,
    #[serde(flatten)]
    pub cost: Cost,
    /// The line that is most to blame. Only `mini profile` knows it.
    #[serde(flatten)]
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cost {
    /// `share` is of the run's time.
    Time {
        cost_ms: f64,
        share: f64,
    },
    Memory {
        cost_bytes: usize,
    },
}

impl Finding {
    pub(super) fn new(cause: Cause, sentence: String, cost: Cost) -> Finding {
        Finding { cause, sentence, advice: cause.advice().to_owned(), cost, location: None }
    }
}
