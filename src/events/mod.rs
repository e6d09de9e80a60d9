//! One stream of events. Collectors and threads write to it; statistics, the log and the trace
//! are listeners. Times count from the start of [`crate::platform::now`].

mod allocation;
pub mod diagnosis;
mod event;
mod log;
mod picture;
mod recorder;
pub mod stats;
mod stream;
mod summary;
pub mod table;
#[cfg(test)]
mod tests;
pub mod trace;
pub mod units;
mod work;

pub use allocation::{AllocationCause, AllocationSite, Call, CallPath, Sites, StoreSite, Survival};
pub use event::*;
pub use log::Log;
pub use picture::{Picture, PicturedRoot, Shape, Step};
pub use recorder::{Record, Recorder};
pub use stream::{Events, Listener};
pub use work::Work;
