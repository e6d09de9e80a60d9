//! Mini's intermediate representation: the last form of a program that knows nothing of the machine.
//!
//! By the time a program gets here, the language is gone. Generics are instantiated, a struct is a list
//! of scalars, a closure is an object, and every check is an instruction of its own. What is left fits
//! on a page ([`Op`]), so each optimisation has few cases to think about.
//!
//! - [`program`], [`function`], [`names`], [`region`], [`instruction`], [`vector`], [`place`], [`operators`],
//!   [`layout`] and [`ids`] are the data, each made of those after it. [`builder`] writes it and [`print`] shows it.
//! - [`lower`] makes it from the typed tree, and [`passes`] improve it with the help of [`analysis`].
//! - [`verify`] states the rules that all of them keep.
#![forbid(unsafe_code)]

pub mod analysis;
mod builder;
mod function;
mod ids;
mod instruction;
mod layout;
mod lower;
mod names;
mod operators;
pub mod passes;
mod place;
mod print;
mod program;
mod region;
mod vector;
mod verify;

pub use builder::FunctionBuilder;
pub use function::*;
pub use ids::*;
pub use instruction::*;
pub use layout::*;
pub use lower::lower;
pub use names::*;
pub use operators::*;
pub use place::*;
pub use print::Printer;
pub use program::*;
pub use region::*;
pub use vector::*;
