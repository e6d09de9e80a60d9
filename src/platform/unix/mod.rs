//! What Linux and macOS do alike.

pub mod context;
pub mod faults;
pub mod pages;
pub mod process;
pub mod signals;
pub mod streams;
pub mod termination;
pub mod thread;

pub const LINE_END: &str = "\n";

/// Only Windows has these, so none can be made here, and code for one costs nothing.
pub enum CriticalSection {}

impl CriticalSection {
    pub fn new(_spins: u32) -> Option<CriticalSection> {
        None
    }

    pub fn enter(&self) {
        match *self {}
    }

    pub fn try_enter(&self) -> bool {
        match *self {}
    }

    /// # Safety
    /// The calling thread has entered it.
    pub unsafe fn leave(&self) {
        match *self {}
    }
}
