//! From text to a syntax tree.
//!
//! 1. `lexer` cuts the text into tokens, and `brackets` makes sure that theirs balance, with help from `braces`.
//! 2. `classify` makes the few decisions that take more than one token of lookahead.
//! 3. The parser, generated from `grammar/mini.lalrpop`, calls `build` to make the [`tree`].
//!
//! The grammar also has rules for the `features` of C# that Mini refuses. At any other error, `expected` finds
//! the words, and the parser skips to the next statement or member. So one pass finds every error.

#![forbid(unsafe_code)]

mod braces;
mod brackets;
mod build;
mod classify;
mod diagnostic;
mod expected;
mod features;
mod keywords;
mod lexer;
mod like;
pub mod limits;
mod literal;
mod lookahead;
mod parser;
mod render;
mod report;
mod source;
#[cfg(test)]
mod tests;
mod token;
pub mod tree;

pub use diagnostic::Diagnostic;
pub use lexer::{first_line_of_code_with, has_name};
pub use like::Like;
pub use parser::{parse, parse_pieces, tokens};
pub use render::{DiagnosticRecord, records, render};
pub use report::not_in_mini;
pub use source::{FileId, Origin, SourceFile, Sources, Span};
pub use token::TokenKind;
