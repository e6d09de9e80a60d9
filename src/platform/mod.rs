//! What Mini needs of the operating system beyond Rust's library, and the layout of stack frames.
//! A port starts here, goes on to the few other files that `docs/architecture.md` lists as
//! depending on the CPU, and ends by telling `build.rs`, which refuses all but x86-64 Linux.

mod allocator;
mod clock;
mod code_space;
pub mod futex;
mod machine;
mod mapped_stack;
mod memory;
mod pools;
pub mod process;
pub mod shared;
pub mod signals;
pub mod stack;
pub mod streams;
pub mod termination;
pub mod thread;

pub use allocator::{ExitWhenFull, before_exit_when_full};
pub use clock::{local_offset, now, processor_time, sleep, sleep_until_signal};
pub use code_space::{CodeSpace, Displacement};
pub use machine::{
    address_space_left, cache_size, is_memory_rationed, may_commit, memory_limit, memory_load,
    processor_count, processor_name, spare_address_space, survey_machine,
};
pub use mapped_stack::MappedStack;
pub use memory::{HUGE_PAGE_SIZE, PAGE_SIZE, Reservation, prefetch, vec_on_huge_pages};
pub use pools::with_pool;
