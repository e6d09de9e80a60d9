//! Mini's intermediate representation: the last form of a program that knows nothing of the machine.
//!
//! By the time a program gets here, the language is gone. Generics are instantiated, a struct is a list
//! of scalars, a closure is an object, and every check is an instruction of its own. What is left fits
//! on a page ([`Op`]), so each optimisation has few cases to think about.
//!
//! - [`program`], [`function`] and [`instruction`] are the data; [`builder`] writes it and [`print`] shows it.
//! - [`lower`] makes it from the typed tree, and [`passes`] improve it with the help of [`analysis`].
#![forbid(unsafe_code)]

pub mod analysis;
mod builder;
mod function;
mod instruction;
mod lower;
pub mod passes;
mod print;
mod program;

pub use builder::FunctionBuilder;
pub use function::*;
pub use instruction::*;
pub use lower::lower;
pub use print::Printer;
pub use program::*;

/// Declares a typed index into one of the IR's tables, printed with a short prefix.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    };
}
use index_type;
