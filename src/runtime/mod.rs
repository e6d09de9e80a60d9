//! What compiled code calls, and what runs it: threads, the console, faults and the way out.
//!
//! The thread that calls [`Runtime::run`] never runs managed code. It starts the program's main
//! thread and waits for an [`ending::Ending`]: the last foreground thread returning, an exit, a
//! fault, damage to the heap, or Ctrl-C. So there is one way out, on a healthy stack, that flushes
//! the console and finishes the listeners.

mod ballast;
mod caller;
mod console;
mod ending;
pub mod entries;
mod fault;
mod frames;
mod native;
pub mod natives;
mod options;
mod probe;
mod profile;
mod run;
mod shared;
mod snapshots;
mod spawn;
mod stack_trace;
#[cfg(test)]
mod tests;
mod thread;
mod traps;
mod unwinding;

pub use caller::{Blocking, Leaf};
pub use console::Stream;
pub use native::{Native, NativeKind, ValueType};
pub use options::{Enter, Image, Options, Probe};
pub use run::TIME_LIMIT_STATUS;
pub use shared::Runtime;
pub use thread::ManagedThread;
pub use unwinding::Candidate;

pub use crate::threads::Sabotage;
