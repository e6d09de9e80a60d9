//! Collects errors, so that one mistake is reported once.

use rustc_hash::FxHashSet;

use super::{Declarations, Written};
use crate::check::model::{Type, TypeKind};
use crate::syntax::{Diagnostic, Span, not_in_mini};

impl<'a> Declarations<'a> {
    /// Keeps one error for a place, since a second is nearly always the same mistake seen from another side.
    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.last().is_none_or(|last| last.span != diagnostic.span) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// For a mistake, such as a missing `using`, that one change mends wherever in the file it shows.
    pub(super) fn report_once(&mut self, diagnostic: Diagnostic) {
        self.file_wide.insert(diagnostic.message.clone());
        self.report(diagnostic);
    }

    pub(super) fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.report(Diagnostic::error(span, message).with_hint(hint));
    }

    pub(super) fn refuse(&mut self, span: Span, feature: &str, way_round: &str) {
        self.report(not_in_mini(span, feature, way_round));
    }

    /// The errors so far, in source order. No line says the same thing twice: some code is checked more than
    /// once, such as a field's initialiser in each constructor.
    pub fn take_errors(&mut self) -> Vec<Diagnostic> {
        let (mut errors, mut said) = (std::mem::take(&mut self.diagnostics), FxHashSet::default());
        errors.sort_by_key(|error| error.span);
        errors.retain(|Diagnostic { message, span, .. }| {
            let line = (!self.file_wide.contains(message)).then(|| (span.file, self.sources.line(*span)));
            said.insert((message.clone(), line))
        });
        errors
    }

    /// A type in backticks.
    pub(super) fn quote(&self, ty: Type) -> String {
        format!("`{}`", self.symbols.display(ty))
    }

    /// Whether a declaration of this name may have been lost to a syntax error.
    pub fn is_lost(&self, name: &str) -> bool {
        self.lost_names.contains(name)
    }

    /// Whether an error hides a member of any type.
    pub fn may_have_lost_members(&self) -> bool {
        !self.lost_names.is_empty() || self.written.values().any(Written::lacks_members)
    }

    /// Whether `ty` may have members that an error hides.
    pub fn is_incomplete(&self, ty: Type) -> bool {
        self.has_hidden(ty, Written::lacks_members)
    }

    /// Whether the members that an error hides may have any name at all.
    pub(super) fn may_have_any_member(&self, ty: Type) -> bool {
        self.has_hidden(ty, |written| written.is_incomplete)
    }

    fn has_hidden(&self, ty: Type, test: impl Fn(&Written<'a>) -> bool) -> bool {
        self.symbols.ancestry(ty).any(|ancestor| match self.symbols.kind(ancestor) {
            TypeKind::Named(id, _) => test(&self.written[id]),
            TypeKind::Parameter(id) => self.unknown_bounds.contains(&id),
            TypeKind::Error => true,
            TypeKind::Array(_) | TypeKind::Void => false,
        })
    }
}
