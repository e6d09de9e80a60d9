//! A thread's stack: its bounds, its chain of frames, and the ways to leave some of them.

pub use super::cpu::{
    Frame, Jump, Preserved, call_instead_of, jump, preserved_registers, stack_pointer as pointer,
};
pub use super::system::thread::stack_bounds as bounds;
