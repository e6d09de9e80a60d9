//! Everything that depends on the operating system or the CPU. A port starts and ends here.

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
compile_error!("Mini runs on x86-64 Linux only: src/platform has no code for this system");

mod clock;
pub mod futex;
mod machine;
mod mapped_stack;
mod memory;
pub mod process;
pub mod signals;
pub mod stack;
pub mod thread;

pub use clock::now;
pub use machine::{address_space_left, cache_size, memory_limit, processor_count, processor_name};
pub use mapped_stack::MappedStack;
pub use memory::{HUGE_PAGE_SIZE, PAGE_SIZE, Reservation, prefetch};
