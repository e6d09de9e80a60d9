//! What Mini needs of the operating system and the CPU, beyond Rust's library. No other folder asks which they are.
//!
//! | Part | Holds |
//! |---|---|
//! | [`cpu`] | Registers and instructions: a folder for x86-64, and one for 64-bit Arm |
//! | `linux`, `macos`, `windows` | The same modules each, as thin as they can be. The one in use is called `system` |
//! | `unix` | What the first two share |
//! | The other files | What is built on those, and is the same everywhere |
//!
//! `docs/platforms.md` compares the systems.

// Each group imports only from those above it.

mod clock;
pub mod cpu;
mod fault_handler;
mod request;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(windows)]
use windows as system;

// Linux has its own ways to do these three things, and the others share one.
#[cfg(not(target_os = "linux"))]
pub mod futex;
#[cfg(not(target_os = "linux"))]
mod rations;
#[cfg(not(target_os = "linux"))]
pub mod suspension;
#[cfg(target_os = "linux")]
use linux::rations;
#[cfg(target_os = "linux")]
pub use linux::{futex, suspension};

mod allocator;
mod code_space;
mod machine;
mod mapped_stack;
mod memory;
mod pools;
pub mod shared;
pub mod stack;
pub mod thread;

pub use allocator::{ExitWhenFull, before_exit_when_full};
pub use clock::now;
pub use code_space::CodeSpace;
pub use cpu::prefetch;
pub use fault_handler::{Diversion, FaultHandler};
pub use machine::{cache_size, may_commit, memory_limit, processor_count, survey_machine};
pub use mapped_stack::MappedStack;
pub use memory::{HUGE_PAGE_SIZE, PAGE_SIZE, Reservation, vec_on_huge_pages};
pub use pools::with_pool;
pub use rations::{address_space_left, is_memory_rationed};
pub use system::machine::{local_offset, memory_load, processor_name};
pub use system::pages::IS_RELEASE_ATOMIC;
pub use system::process::processor_time;
pub use system::thread::{sleep, sleep_until_signal};
pub use system::{CriticalSection, LINE_END, faults, process, streams};

/// Requests to end the process, such as Ctrl-C. One ends a process at once, unless it is caught. `catch` buys the
/// time to save output and tidy up, and `obey` then lets the request have its way.
pub mod termination {
    pub use super::request::{Request, requested};
    pub use super::system::termination::{catch, obey};
}
