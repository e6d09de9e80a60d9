//! Frames: a program's time, cut up by the calls of one method and held against a deadline.
//!
//! The runtime reports each [`Frame`]. A [`FrameLog`] keeps a bounded record of any number of them, from which
//! come the [`FrameStats`] that reports show.

mod frame;
mod histogram;
mod log;
mod plan;
mod stats;
mod summary;
#[cfg(test)]
mod tests;

pub use frame::{Frame, FrameParts, LateCause};
pub use log::FrameLog;
pub use plan::FramePlan;
pub use stats::{FrameStats, FrameTime};
pub use summary::late_frame_table;
