//! Builds patterns.

use super::Builder;
use crate::syntax::tree::{
    Argument, Expression, ExpressionKind, Name, Passing, Pattern, PatternKind, RecursivePattern, Subpattern,
    Type, TypeKind,
};

impl<'a> Builder<'a> {
    pub fn pattern(&self, start: u32, end: u32, kind: PatternKind<'a>) -> &'a Pattern<'a> {
        let span = self.span(start, end);
        self.alloc(Pattern { kind: if self.fits_height(span) { kind } else { PatternKind::Error }, span })
    }

    pub fn logical_pattern(
        &self,
        left: &'a Pattern<'a>,
        is_and: bool,
        right: &'a Pattern<'a>,
    ) -> &'a Pattern<'a> {
        self.pattern(left.span.start, right.span.end, PatternKind::Logical { is_and, left, right })
    }

    /// What the grammar has read as a value. `(Circle)` and `Some(1)` are spelt like values, but are not.
    pub fn constant_pattern(&self, value: &'a Expression<'a>) -> &'a Pattern<'a> {
        let kind = match value.kind {
            ExpressionKind::Parenthesized(inner) => return self.constant_pattern(inner),
            ExpressionKind::Call { callee, arguments }
                if let Some(ty) = self.as_type(callee)
                    && ty.simple_name().is_none_or(|name| name.text != "nameof") =>
            {
                let positions = Some(self.collect(arguments.iter().map(|argument| self.position(argument))));
                PatternKind::Recursive(self.alloc(RecursivePattern {
                    ty: Some(ty),
                    positions,
                    ..Default::default()
                }))
            }
            _ => PatternKind::Constant(value),
        };
        self.alloc(Pattern { kind, span: value.span })
    }

    fn position(&self, argument: &Argument<'a>) -> Subpattern<'a> {
        if argument.passing != Passing::Value {
            self.error(argument.value.span, "expected a pattern", "remove the keyword before it");
        }
        Subpattern {
            path: self.collect(argument.name.into_iter()),
            pattern: self.constant_pattern(argument.value),
        }
    }

    pub fn recursive_pattern(&self, shape: &RecursivePattern<'a>, name: Option<Name<'a>>) -> PatternKind<'a> {
        match (shape, name) {
            // One pattern between parentheses, with nothing around them, is only grouped.
            (RecursivePattern { ty: None, positions: Some([only]), properties: [], .. }, None)
                if only.path.is_empty() =>
            {
                only.pattern.kind
            }
            _ => PatternKind::Recursive(self.alloc(RecursivePattern { name, ..*shape })),
        }
    }

    pub fn shape(
        &self,
        ty: Option<&'a Type<'a>>,
        positions: Option<&'a [Subpattern<'a>]>,
        properties: Option<&'a [Subpattern<'a>]>,
    ) -> &'a RecursivePattern<'a> {
        let properties = properties.unwrap_or_default();
        if let Some(unnamed) = properties.iter().find(|property| property.path.is_empty()) {
            self.error(unnamed.pattern.span, "expected the name of a member", "write `{ Name: pattern }`");
        }
        self.alloc(RecursivePattern { ty, positions, properties, name: None })
    }

    /// `Owner.Name: pattern`
    pub fn named_subpattern(&self, written: &'a Type<'a>, pattern: &'a Pattern<'a>) -> Subpattern<'a> {
        let mut path = self.list();
        let mut next = Some(written);
        while let Some(&Type { kind: TypeKind::Named { qualifier, name, arguments }, span }) = next {
            if !arguments.is_empty() {
                self.error(span, "expected the name of a member", "remove the type arguments");
            }
            path.push(name);
            next = qualifier;
        }
        path.reverse();
        Subpattern { path: path.into_bump_slice(), pattern }
    }
}
