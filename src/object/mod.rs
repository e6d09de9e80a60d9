//! What a managed object looks like in memory. Every collector and the compiler share this layout.
//!
//! Three types keep three meanings of a machine word apart: an [`Address`] is any number that
//! names a byte, an [`ObjectRef`] is the start of an object, and a [`Slot`] is a place that holds
//! a reference. Making one of the last two is `unsafe`; using it afterwards is not.
//!
//! Those are the collectors' tools. The runtime's natives get an [`Object`] instead, whose lifetime
//! ends before the thread's next safe point.

mod address;
mod borrowed;
mod descriptor;
mod filler;
pub mod layout;
mod new_object;
mod reference;
mod slot;
#[cfg(test)]
mod tests;

pub use address::Address;
pub use borrowed::Object;
pub use descriptor::{Role, TypeDescriptor};
pub use filler::fill_gap;
pub use new_object::NewObject;
pub use reference::ObjectRef;
pub use slot::Slot;
