//! The errors found so far in the file that is being parsed.

use std::collections::BTreeSet;

use super::{Diagnostic, SourceFile, Span};

/// The words with which every stage refuses a feature of C#.
pub fn not_in_mini(span: Span, feature: &str, way_round: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{feature} is not part of Mini")).with_hint(way_round)
}

#[derive(Clone)]
pub struct Report<'a> {
    pub file: &'a SourceFile,
    diagnostics: Vec<Diagnostic>,
    lines_with_errors: BTreeSet<u32>,
    /// The offsets at which the tree may not say what the author meant.
    damage: BTreeSet<u32>,
}

impl<'a> Report<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        Self { file, diagnostics: Vec::new(), lines_with_errors: BTreeSet::new(), damage: BTreeSet::new() }
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.file.id(), start, end }
    }

    /// Keeps only the first error of each line, because a second is nearly always its echo.
    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.add_damage(diagnostic.span.start);
        if self.lines_with_errors.insert(self.file.line_of(diagnostic.span.start)) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn add_damage(&mut self, offset: u32) {
        self.damage.insert(offset);
    }

    /// Forgets the damage within a span that is being cut out of the tree. Says whether there was any.
    pub fn remove_damage(&mut self, span: Span) -> bool {
        self.damage.extract_if(span.start..=span.end, |_| true).count() > 0
    }

    pub fn has_damage(&self) -> bool {
        !self.damage.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        !self.diagnostics.is_empty()
    }

    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        self.diagnostics
    }
}
