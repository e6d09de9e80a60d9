//! Compile errors, as every stage of the compiler reports them.

use super::source::Span;

/// One compile error. Mini has no warnings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What is wrong, starting in lower case and with no full stop. Code goes in `backticks`.
    pub message: String,
    pub span: Span,
    /// What to do about it.
    pub hint: Option<String>,
    /// Other places that explain the error, such as an earlier declaration or a chain of calls.
    pub notes: Vec<Note>,
}

/// A remark on a second place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub message: String,
    pub span: Span,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span, hint: None, notes: Vec::new() }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), span });
        self
    }
}
