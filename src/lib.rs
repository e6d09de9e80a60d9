//! Mini: a small subset of C#, compiled just in time and run under a choice of garbage collectors.
//!
//! The crate is the `mini` command. `docs/architecture.md` is the map of its folders.

mod check;
mod cli;
mod code;
mod events;
mod explain;
mod gc;
mod ir;
mod jit;
mod lab;
mod library;
mod object;
mod platform;
mod runtime;
mod snapshot;
mod syntax;
mod threads;
mod vm;

pub use cli::main;
#[cfg(fuzzing)]
pub use vm::fuzzing::fuzz;
