//! Windows, on x86-64.

mod context;
mod critical_section;
pub mod faults;
pub mod machine;
pub mod pages;
pub mod process;
pub mod streams;
pub mod termination;
pub mod thread;

pub use critical_section::CriticalSection;

pub const LINE_END: &str = "\r\n";
