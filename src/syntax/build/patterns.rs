//! Builds patterns. The grammar reads all of C#'s, and `is` and `case` each take the few that Mini has.

use super::Builder;
use super::errors::Place;
use crate::syntax::Span;
use crate::syntax::features::{self, Feature};
use crate::syntax::token::Token;
use crate::syntax::tree::{Expression, ExpressionKind, Literal, Name, Pattern, SwitchLabelKind, Type};

/// A pattern as it is written.
#[derive(Clone, Copy)]
pub enum Matcher<'a> {
    /// `1`, `null`, or a path, which may be a type.
    Constant(&'a Expression<'a>),
    Type(&'a Type<'a>, Option<Name<'a>>),
    Not(Token, &'a Matcher<'a>),
    /// It is refused where it is used, since the whole construct around it may be refused instead.
    Lacking(Span, Feature),
}

impl<'a> Builder<'a> {
    pub fn unmatched(&self, place: impl Place, feature: Feature) -> &'a Matcher<'a> {
        self.alloc(Matcher::Lacking(place.span(self), feature))
    }

    pub fn is(&self, operand: &'a Expression<'a>, matcher: &Matcher<'a>, end: u32) -> &'a Expression<'a> {
        let (is_negated, matcher) = match *matcher {
            Matcher::Not(_, inner) => (true, inner),
            _ => (false, matcher),
        };
        let kind = match self.pattern(matcher) {
            Ok(pattern) => ExpressionKind::Is { operand, is_negated, pattern: self.alloc(pattern) },
            Err((span, feature)) => self.refuse(span, feature),
        };
        self.expression(operand.span.start, end, kind)
    }

    fn pattern(&self, matcher: &Matcher<'a>) -> Result<Pattern<'a>, (Span, Feature)> {
        match *matcher {
            Matcher::Type(&ty, name) => Ok(Pattern::Type { ty, name }),
            Matcher::Constant(value) => match (value.kind, self.as_type(value)) {
                (_, Some(&ty)) => Ok(Pattern::Type { ty, name: None }),
                (ExpressionKind::Literal(Literal::Null), _) => Ok(Pattern::Null),
                (ExpressionKind::Parenthesized(_), _) => Err((value.span, features::PARENTHESIZED_PATTERN)),
                (ExpressionKind::Call { .. }, _) => Err((value.span, features::POSITIONAL_PATTERN)),
                _ => Err((value.span, features::CONSTANT_PATTERN)),
            },
            Matcher::Not(word, _) => Err((word.span(self), features::DOUBLE_NEGATION)),
            Matcher::Lacking(span, feature) => Err((span, feature)),
        }
    }

    pub fn case_pattern(&self, matcher: &Matcher<'a>) -> SwitchLabelKind<'a> {
        let (span, feature) = match *matcher {
            Matcher::Constant(value) => return SwitchLabelKind::Constant(value),
            Matcher::Type(ty, Some(name)) => return SwitchLabelKind::Type { ty, name },
            Matcher::Type(ty, None) => (ty.span, features::NAMELESS_CASE),
            Matcher::Not(word, _) => (word.span(self), features::NEGATED_CASE),
            Matcher::Lacking(span, feature) => (span, feature),
        };
        SwitchLabelKind::Constant(self.alloc(Expression { kind: self.refuse(span, feature), span }))
    }
}
