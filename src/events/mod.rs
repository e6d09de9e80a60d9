//! One stream of events. Collectors and threads write to it; statistics, the log and the trace
//! are listeners. Times count from the start of [`crate::platform::now`].

mod allocation;
mod collection;
pub mod diagnosis;
mod event;
pub mod finding;
pub mod frames;
mod location;
mod log;
mod recorder;
pub mod stats;
mod stream;
mod summary;
pub mod table;
#[cfg(test)]
mod tests;
mod thread;
pub mod trace;
pub mod units;
mod work;

pub use allocation::{
    AllocationCause, AllocationSite, Amount, Call, CallPath, FrameAllocations, HeaviestFrame, LineAmount,
    LineInFrames, Sites, StoreSite, Survival,
};
pub use collection::{Collection, Impact, Pause, Phase, Reason};
pub use event::{Event, RunEnd, RunStart};
pub use location::{Location, file_and_line};
pub use log::Log;
pub use recorder::{Record, Recorder};
pub use stream::{Events, Listener};
pub use thread::{Activity, Span, ThreadId, ThreadReport, ThreadRole, ThreadTimes};
pub use work::Work;
