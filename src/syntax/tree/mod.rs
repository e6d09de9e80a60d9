//! The syntax tree: what a file says, before any name is looked up.
//!
//! Nodes live in one arena and borrow from it and from the source text, both for `'a`. So every node
//! is `Copy`, and the whole tree is freed at once.
//!
//! Where the parser has reported an error, it leaves an `Error` node or leaves the construct out.

mod declaration;
mod expression;
mod modifiers;
mod pattern;
mod statement;
mod types;

pub use declaration::*;
pub use expression::*;
pub use modifiers::*;
pub use pattern::*;
pub use statement::*;
pub use types::*;

use super::source::Span;

/// An identifier, without the `@` that lets it be spelt like a keyword.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}
