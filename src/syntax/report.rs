//! The errors found so far in the file that is being parsed.

use std::collections::{BTreeMap, BTreeSet};

use super::{Diagnostic, SourceFile, Span};

/// The words with which every stage refuses a feature of C#.
pub fn not_in_mini(span: Span, feature: &str, way_round: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{feature} is not part of Mini")).with_hint(way_round)
}

pub struct Report<'a> {
    pub file: &'a SourceFile,
    /// The symbols that are defined for `#if`, at the place that the lexer has reached.
    pub symbols: BTreeSet<&'a str>,
    /// One error for each line, because a second is nearly always its echo.
    errors: BTreeMap<u32, Diagnostic>,
    /// The pieces of text where the tree may not say what the author meant: from each start to its end.
    damage: BTreeMap<u32, u32>,
}

impl<'a> Report<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        let symbols = file.symbols().iter().map(String::as_str).collect();
        Self { file, symbols, errors: BTreeMap::new(), damage: BTreeMap::new() }
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.file.id(), start, end }
    }

    pub fn add(&mut self, error: Diagnostic) {
        self.add_damage(error.span);
        self.errors.entry(self.file.line_of(error.span.start)).or_insert(error);
    }

    /// The parser finishes a construct after its parts, but the whole is the better thing to refuse. So a
    /// refusal takes the place of an error to its right.
    pub fn add_refusal(&mut self, refusal: Diagnostic) {
        let line = self.file.line_of(refusal.span.start);
        if self.errors.get(&line).is_some_and(|other| other.span.start > refusal.span.start) {
            self.errors.remove(&line);
        }
        self.add(refusal);
    }

    pub fn add_damage(&mut self, span: Span) {
        let end = self.damage.entry(span.start).or_default();
        *end = span.end.max(*end);
    }

    /// Removes the damage that starts within a span.
    pub fn take_damage(&mut self, span: Span) -> Vec<Span> {
        let pieces = self.damage.extract_if(span.start..span.end, |_, _| true);
        pieces.map(|(start, end)| Span { start, end, ..span }).collect()
    }

    pub fn has_damage(&self) -> bool {
        !self.damage.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn error_count(&self) -> usize {
        self.errors.len()
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.errors.into_values().collect()
    }
}
