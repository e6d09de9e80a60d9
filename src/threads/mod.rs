//! The threads that touch the heap, and the two ways to stop them all.
//!
//! A [`Mutator`] is attached to the [`World`] for as long as it may hold references. It is then in
//! *managed mode*, where it may use the heap, or in *native mode*, where it has promised not to.
//!
//! - [`World::stop_at_safe_points`] waits for each managed thread to reach a place where its stack
//!   map is known, and leaves native threads running. Roots are then precise.
//! - [`World::stop_by_signals`] interrupts every thread wherever it is. Nothing is known about its
//!   frames, so any word on its stack may be a root. "Signal" is Linux's word: on Windows and macOS the
//!   kernel suspends the thread, to the same effect.

// Each group imports only from those above it.

// Small parts.
mod cells;
mod context;
mod countdown;
mod pause_clock;
mod progress;
mod races;
mod root_sources;
mod sync;
mod timeline;

// What is kept for each thread, and the handshake at safe points.
mod account;
mod hold;
mod record;
mod safe_points;

// The references that the runtime keeps.
mod finalization;
mod handles;
mod weak;

// The world: by itself, as a thread uses it, and stopped.
mod holding;
mod mutator;
mod roots;
mod stop;
#[cfg(test)]
mod tests;
mod world;

pub use context::ThreadContext;
pub use handles::{Handles, Traced, Weakness};
pub use holding::{Root, WeakHandle};
pub use mutator::Mutator;
pub use record::ThreadRecord;
pub use root_sources::{ProgramLayout, RootSource, StackWord, StaticLayout};
pub use stop::StoppedWorld;
pub use world::{Sabotage, World};
