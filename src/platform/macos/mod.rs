//! macOS, on Apple's own processors.

pub mod machine;
pub mod pages;
pub mod process;
pub mod thread;

pub use super::unix::{CriticalSection, LINE_END, faults, streams, termination};
