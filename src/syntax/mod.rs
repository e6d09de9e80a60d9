//! From text to a syntax tree.
//!
//! 1. `lexer` cuts the text into tokens, and `brackets` makes sure that theirs balance.
//! 2. `classify` looks ahead to tell apart the tokens that C# spells alike.
//! 3. The parser, generated from `grammar/mini.lalrpop`, calls `build` to make the [`tree`].
//! 4. If the parser stops, `recovery` explains why and mends the tokens, and we go back to step 2.

#![forbid(unsafe_code)]

mod brackets;
mod build;
mod classify;
mod diagnostic;
mod lexer;
pub mod limits;
mod literal;
mod lookahead;
mod parser;
mod recovery;
mod render;
mod report;
mod source;
#[cfg(test)]
mod tests;
mod token;
pub mod tree;

pub use diagnostic::Diagnostic;
pub use lexer::first_line_of_code_with;
pub use parser::{parse, parse_pieces, tokens};
pub use render::{DiagnosticRecord, records, render};
pub use report::not_in_mini;
pub use source::{FileId, Origin, SourceFile, Sources, Span};
pub use token::TokenKind;
