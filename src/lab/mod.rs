//! Experiments: `compare`, `study` and `profile`. Each runs programs in fresh processes, reads their
//! statistics back, and turns them into a report.

#![forbid(unsafe_code)]

mod machine;
pub mod report;
mod statistics;
