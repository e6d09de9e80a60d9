//! From text to a syntax tree.

#![forbid(unsafe_code)]

mod diagnostic;
mod source;
pub mod tree;

use bumpalo::Bump;

pub use diagnostic::{Diagnostic, Note};
pub use source::{FileId, Origin, Position, SourceFile, Sources, Span};

/// Parses one file. There is always a tree: what did not parse is left out of it, or is an `Error` node.
pub fn parse<'a>(_arena: &'a Bump, file: &'a SourceFile) -> (tree::CompilationUnit<'a>, Vec<Diagnostic>) {
    let span = Span { file: file.id(), start: 0, end: 0 };
    let unit = tree::CompilationUnit { root: tree::Namespace::default(), statements: &[], span };
    (unit, vec![Diagnostic::error(span, "the parser is not built yet")])
}
