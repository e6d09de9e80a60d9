//! Showing the machinery to people: `mini dump` and `mini explain`.
//!
//! - [`listing`] turns a method's IR, CLIF or machine code into rows that know their source line
//!   and their purpose.
//! - [`dump`] prints those rows, and the stages before them, as text.
//! - [`film`] records a run's heap, a frame for each step of the collections that matter.
//! - [`page`] puts the rows and the films on one web page.

#![forbid(unsafe_code)]

pub mod dump;
pub mod film;
mod listing;
pub mod page;
mod selection;
mod type_names;

pub use selection::Selection;
pub use type_names::as_in_source;

use crate::vm;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Vm(#[from] vm::Error),
    /// The request cannot be met, and the message says what can.
    #[error("{0}")]
    Usage(String),
}
