//! One stream of events. Collectors and threads write to it; statistics, the log and the trace
//! are listeners. Times count from the start of [`crate::platform::now`].

mod event;
mod stream;

pub use event::*;
pub use stream::{Events, Listener};
