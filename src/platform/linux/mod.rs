//! Linux.

pub mod futex;
pub mod machine;
pub mod pages;
pub mod process;
pub mod rations;
pub mod suspension;
pub mod thread;

pub use super::unix::{CriticalSection, LINE_END, faults, streams, termination};
