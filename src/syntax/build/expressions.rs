//! Builds expressions.

use super::Builder;
use crate::syntax::literal::{self, Escapes};
use crate::syntax::tree::{
    Argument, BinaryOperator, Body, Expression, ExpressionKind, InterpolatedPart, Lambda, LambdaParameter,
    Literal, Name, Passing, Type,
};

impl<'a> Builder<'a> {
    pub fn expression(&self, start: u32, end: u32, kind: ExpressionKind<'a>) -> &'a Expression<'a> {
        let span = self.span(start, end);
        self.alloc(Expression {
            kind: if self.fits_height(span) { kind } else { ExpressionKind::Error },
            span,
        })
    }

    /// An expression that starts and ends with others.
    pub fn between(
        &self,
        first: &Expression,
        last: &Expression,
        kind: ExpressionKind<'a>,
    ) -> &'a Expression<'a> {
        self.expression(first.span.start, last.span.end, kind)
    }

    pub fn binary(
        &self,
        left: &'a Expression<'a>,
        operator: BinaryOperator,
        right: &'a Expression<'a>,
    ) -> &'a Expression<'a> {
        self.between(left, right, ExpressionKind::Binary { operator, left, right })
    }

    pub fn member(
        &self,
        target: &'a Expression<'a>,
        name: Name<'a>,
        type_arguments: Option<&'a [Type<'a>]>,
        end: u32,
    ) -> &'a Expression<'a> {
        let type_arguments = type_arguments.unwrap_or_default();
        self.expression(target.span.start, end, ExpressionKind::Member { target, name, type_arguments })
    }

    pub fn index(
        &self,
        target: &'a Expression<'a>,
        arguments: &'a [Argument<'a>],
        end: u32,
    ) -> &'a Expression<'a> {
        if let ExpressionKind::NewArray { items: None, .. } = target.kind {
            let hint = "write `new T[rows][]`, then create each row in a loop";
            self.error(
                self.span(target.span.end, end),
                "only the first `[]` of a new array takes a length",
                hint,
            );
        }
        self.expression(target.span.start, end, ExpressionKind::Index { target, arguments })
    }

    /// `out var x`
    pub fn declaring_argument(&self, passing: Passing, ty: &'a Type<'a>, name: Name<'a>) -> Argument<'a> {
        let value = self.expression(ty.span.start, name.span.end, ExpressionKind::Declaration { ty, name });
        if passing != Passing::Out {
            self.error(
                value.span,
                "only an `out` argument can declare a variable",
                "declare it before the call",
            );
        }
        Argument { passing, value }
    }

    pub fn lambda(
        &self,
        start: u32,
        end: u32,
        is_static: bool,
        parameters: Option<&'a [LambdaParameter<'a>]>,
        body: Body<'a>,
    ) -> &'a Expression<'a> {
        if let Some([first, others @ ..]) = parameters
            && let Some(odd) = others.iter().find(|other| other.ty.is_some() != first.ty.is_some())
        {
            let message = "some of this lambda's parameters have a type and some have none";
            self.error(odd.name.span, message, "give a type to all of them, or to none");
        }
        self.expression(
            start,
            end,
            ExpressionKind::Lambda(self.alloc(Lambda { parameters, body, is_static })),
        )
    }

    pub fn number(&self, start: u32, end: u32) -> ExpressionKind<'a> {
        let value = literal::number(self.text(start, end), self.span(start, end));
        value.map_err(|error| self.report(error)).map_or(ExpressionKind::Error, ExpressionKind::Literal)
    }

    pub fn character(&self, start: u32, end: u32) -> ExpressionKind<'a> {
        match self.decode(start + 1, end - 1, Escapes { is_verbatim: false, is_interpolated: false }) {
            &[unit] => ExpressionKind::Literal(Literal::Char(unit)),
            _ => {
                let message = "a `char` holds exactly one UTF-16 code unit";
                self.error(self.span(start, end), message, "a string goes in double quotes");
                ExpressionKind::Error
            }
        }
    }

    pub fn string(&self, start: u32, end: u32) -> ExpressionKind<'a> {
        let is_verbatim = self.text(start, end).starts_with('@');
        let opening = if is_verbatim { 2 } else { 1 };
        let units = self.decode(start + opening, end - 1, Escapes { is_verbatim, is_interpolated: false });
        ExpressionKind::Literal(Literal::String(units))
    }

    pub fn interpolated_text(&self, start: u32, end: u32, is_verbatim: bool) -> &'a InterpolatedPart<'a> {
        self.alloc(InterpolatedPart::Text(self.decode(
            start,
            end,
            Escapes { is_verbatim, is_interpolated: true },
        )))
    }

    fn decode(&self, start: u32, end: u32, escapes: Escapes) -> &'a [u16] {
        let units = literal::text(self.arena, self.text(start, end), self.span(start, end), escapes);
        units.map_err(|error| self.report(error)).unwrap_or_default()
    }
}
