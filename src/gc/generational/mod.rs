//! The generational heap, on which both `clr` and `fast` are built.
//!
//! It is precise and moving. It asks the compiler for stack maps, polls and a card barrier. In return
//! it knows every reference, so it can pack the survivors together and let each thread allocate by
//! bumping a pointer.
//!
//! A collector adds two things to it: a [`Design`], which picks among its mechanisms, and a [`Policy`],
//! which says when to collect each generation and does the collections.
//!
//! # Allocation
//! The heap is cut into [`region`]s, each of one generation. A thread takes the [`lock`] only to get
//! its next few kilobytes of gen0, which it zeroes after letting go. Objects of 85,000 bytes or more
//! go to the [`large`] heap, count as gen2 and never move. See [`allocate`].
//!
//! # Collection
//! The thread that finds a budget spent stops the others at safe points. In that [`pause`] the policy
//! may [`mark`], [`sweep`], and [`plan`] and [`compact`]. Or it may begin a [`background`] collection of
//! gen2, whose steps are [`concurrent`] with the program. See [`collect`].
//!
//! # Invariants
//! 1. A slot that refers to a younger generation than its own lies on a marked card.
//! 2. During a background mark, the barrier tells the marker enough that the program can hide nothing from
//!    it. See [`Marking`].
//! 3. In a pause, a region can be walked object by object: its gaps hold fillers. One of gen1 or gen2 always can.
//! 4. Outside a collection, all mark bits are clear.

// Each group imports only from those above it.

// The address range, and the side tables that describe it.
pub mod cards;
mod design;
pub mod map;
mod mark_bits;
mod overwritten;
pub mod region;
mod starts;
mod table;
pub mod walk;
mod watch;

// Who has which memory.
mod frontier;
pub mod generation;
mod large;
mod lock;
mod no_gc;
mod pool;
mod prefault;
pub mod space;

// The parts of a collection, and of its pacing.
mod compact;
pub mod concurrent;
pub mod mark;
pub mod pause;
pub mod picture;
pub mod plan;
pub mod policy;
mod pressure;
pub mod survival;
pub mod sweep;
pub mod verify;

// The collector as a whole.
mod allocate;
mod background;
mod collect;
mod collecting;
mod collector;
mod idle;
mod settings;
mod stress;
#[cfg(test)]
pub mod tests;

pub use collecting::Generational;
pub use design::{Design, Marking, StartIndex};
pub use policy::Policy;
pub use settings::{Settings, cache_size, parse_gen0_size, tiny_settings};
