//! Reports errors, and keeps one mistake from showing up as several.
//!
//! Each error leaves *damage*: a piece of text where the tree may not say what the author meant. The smallest
//! body, member or type around it takes the damage when it is built, and is emptied or left out. So the checker
//! sees only sound trees, and what it reports is independent of the syntax errors.

use lalrpop_util::{ErrorRecovery, ParseError};

use super::{Builder, Head, Item, Suffix};
use crate::syntax::expected::Failure;
use crate::syntax::features::{self, Feature};
use crate::syntax::report::not_in_mini;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{
    ExpressionKind, Member, PatternKind, StatementKind, TypeDeclaration, TypeKind, UnaryOperator,
};
use crate::syntax::{Diagnostic, Span};

pub type SyntaxError = ParseError<u32, Token, &'static str>;

/// What stands in the tree for something that has been refused.
pub trait Placeholder {
    const PLACEHOLDER: Self;
}

macro_rules! placeholders {
    ($($ty:ty = $value:expr;)*) => {$(
        impl Placeholder for $ty {
            const PLACEHOLDER: Self = $value;
        }
    )*};
}

placeholders! {
    () = ();
    TypeKind<'_> = TypeKind::Error;
    ExpressionKind<'_> = ExpressionKind::Error;
    StatementKind<'_> = StatementKind::Error;
    PatternKind<'_> = PatternKind::Error;
    Member<'_> = Member::Error;
    Item<'_> = Item::Error;
    Head<'_> = Head::Error;
    Suffix<'_> = Suffix::NotNull;
    UnaryOperator = UnaryOperator::Plus;
}

impl<T> Placeholder for &[T] {
    const PLACEHOLDER: Self = &[];
}

/// A token or a span: something that an error can point at.
pub trait Place {
    fn span(self, builder: &Builder) -> Span;
}

impl Place for Span {
    fn span(self, _: &Builder) -> Span {
        self
    }
}

impl Place for Token {
    fn span(self, builder: &Builder) -> Span {
        builder.span(self.start, self.end)
    }
}

impl<'a> Builder<'a> {
    pub(super) fn report(&self, diagnostic: Diagnostic) {
        self.report.borrow_mut().add(diagnostic);
    }

    pub(super) fn error(&self, place: impl Place, message: impl Into<String>, hint: impl Into<String>) {
        self.report(Diagnostic::error(place.span(self), message).with_hint(hint));
    }

    /// For what is wrong only if nothing before it has been refused, like the members of an `extension` block.
    pub(super) fn error_unless_damaged(&self, span: Span, message: impl Into<String>, hint: &str) {
        if self.report.borrow().has_damage() {
            self.report.borrow_mut().add_damage(span);
        } else {
            self.error(span, message, hint);
        }
    }

    pub fn refuse<T: Placeholder>(&self, place: impl Place, feature: Feature) -> T {
        self.report.borrow_mut().add_refusal(not_in_mini(place.span(self), feature.name, feature.way_round));
        T::PLACEHOLDER
    }

    pub fn refuse_word<T: Placeholder>(&self, word: Token) -> T {
        self.refuse(word, features::of_word(self.text(word.start, word.end)))
    }

    /// The parser has met an error, and has skipped the text from `start` to `end`.
    pub fn recover(&self, start: u32, recovery: ErrorRecovery<u32, Token, &'static str>, end: u32) {
        self.report.borrow_mut().add_damage(self.span(start, end));
        self.syntax_error(&recovery.error);
    }

    pub fn syntax_error(&self, error: &SyntaxError) {
        let (index, expected) = match error {
            ParseError::UnrecognizedToken { token: (_, token, _), expected } => {
                (self.index_of(*token), &expected[..])
            }
            ParseError::UnrecognizedEof { expected, .. } => (self.tokens.len(), &expected[..]),
            _ => (self.tokens.len(), &[][..]),
        };
        let failure = Failure { file: self.file, tokens: &self.tokens, index, expected };
        let is_echo = self.is_echo(&failure);
        if !is_echo {
            self.report(failure.describe());
        }
        self.last_stumble.set((is_echo || !failure.is_missing_semicolon()).then_some(index));
    }

    fn index_of(&self, token: Token) -> usize {
        // Tokens that `brackets` made up cover no text, so several may start at one offset.
        let first = self.tokens.partition_point(|other| other.start < token.start);
        first + self.tokens[first..].iter().take(3).position(|&other| other == token).unwrap_or(0)
    }

    /// Whether the parser has tripped over the remains of an earlier error.
    fn is_echo(&self, failure: &Failure) -> bool {
        use TokenKind::*;
        let [found, last, before_last] = [0, 1, 2].map(|back| failure.kind(failure.index.wrapping_sub(back)));
        let follows_bad_token =
            last == Error || before_last == Error && matches!(last, CloseParen | CloseBracket);
        let previous_end = self.tokens[..failure.index].last().map(|token| token.end);
        let follows_broken = previous_end.is_some() && previous_end == self.resumed_at.get();
        let ends_statement = |pair: &[Token]| match (pair[0].kind, pair[1].kind) {
            (Semicolon, _) | (CloseParen, OpenBrace) => true,
            (CloseBrace, next) => !matches!(next, Comma | Semicolon | Dot) && !next.is_closer(),
            _ => false,
        };
        let is_in_same_statement = |stumble: usize| {
            let between = &self.tokens[stumble..self.tokens.len().min(failure.index + 1)];
            !between.windows(2).any(ends_statement)
        };
        found == Error
            || follows_bad_token
            || follows_broken
            || self.last_stumble.get().is_some_and(is_in_same_statement)
    }

    /// A broken statement or member seems to end here. If an `else` follows, it did not.
    pub fn resume_after(&self, end: u32) {
        self.resumed_at.set(Some(end));
    }

    /// For a type that was read only to get past it.
    pub fn lose_type(&self, declaration: &TypeDeclaration<'a>, end: u32) {
        self.report
            .borrow_mut()
            .add_damage(self.span(declaration.name.span.start, declaration.name.span.end));
        self.resume_after(end);
    }

    /// Takes the damage within a body or an initialiser. Says whether there was any.
    pub(super) fn take_damage(&self, span: Span) -> bool {
        !self.report.borrow_mut().take_damage(span).is_empty()
    }

    /// Takes the damage within declarations. Any name in it may have been declared there.
    pub(super) fn take_damage_and_names(&self, span: Span) -> bool {
        let damage = self.report.borrow_mut().take_damage(span);
        for piece in &damage {
            let first = self.tokens.partition_point(|token| token.start < piece.start);
            let tokens = self.tokens[first..].iter().take_while(|token| token.start < piece.end);
            tokens
                .filter(|token| token.kind == TokenKind::Name)
                .for_each(|&token| self.lose(self.name(token).text));
        }
        !damage.is_empty()
    }

    pub(super) fn lose(&self, name: &'a str) {
        self.lost_names.borrow_mut().push(name);
    }
}
