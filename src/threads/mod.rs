//! The threads that touch the heap, and the two ways to stop them all.
//!
//! A [`Mutator`] is attached to the [`World`] for as long as it may hold references. It is then in
//! *managed mode*, where it may use the heap, or in *native mode*, where it has promised not to.
//!
//! - [`World::stop_at_safe_points`] waits for each managed thread to reach a place where its stack
//!   map is known, and leaves native threads running. Roots are then precise.
//! - [`World::stop_by_signals`] interrupts every thread wherever it is. Nothing is known about its
//!   frames, so any word on its stack may be a root.

mod account;
mod context;
mod countdown;
mod handles;
mod hold;
mod lock;
mod mutator;
mod pause_clock;
mod races;
mod roots;
mod safe_points;
mod signal_stop;
mod stop;
#[cfg(test)]
mod tests;
mod timeline;
mod world;

pub use context::ThreadContext;
pub use handles::{Root, WeakHandle};
pub use mutator::Mutator;
pub use roots::{ProgramLayout, RootSource, StackWord, StaticLayout};
pub use stop::StoppedWorld;
pub use world::{Sabotage, World};
