//! Builds expressions.

use super::Builder;
use crate::syntax::features;
use crate::syntax::literal::{self, Escapes};
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{
    Argument, BinaryOperator, Body, Expression, ExpressionKind, InterpolatedPart, Lambda, LambdaParameter,
    Literal, Name, Passing, Step, Type, UnaryOperator,
};

/// What follows an operand, other than `.name`.
#[derive(Clone, Copy)]
pub enum Suffix<'a> {
    Call(&'a [Argument<'a>]),
    Index(&'a [Argument<'a>]),
    Step(Step),
    /// The `!` of `x!`.
    NotNull,
}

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

    /// `sign` is `=`, or a compound assignment.
    pub fn assignment(
        &self,
        target: &'a Expression<'a>,
        sign: Token,
        value: &'a Expression<'a>,
    ) -> &'a Expression<'a> {
        let operator =
            if let TokenKind::CompoundAssign(operator) = sign.kind { Some(operator) } else { None };
        let target = self.assigned(target);
        self.between(target, value, ExpressionKind::Assign { operator, target, value })
    }

    /// What is assigned to. There `var (x, y)`, which reads like a call, is short for `(var x, var y)`.
    pub(super) fn assigned(&self, target: &'a Expression<'a>) -> &'a Expression<'a> {
        match target.kind {
            ExpressionKind::Call { callee, arguments }
                if let ExpressionKind::Name { name: Name { text: "var", .. }, .. } = callee.kind
                    && let Some(var) = self.as_type(callee) =>
            {
                self.alloc(Expression { kind: self.declared_parts(var, arguments), ..*target })
            }
            ExpressionKind::Tuple(parts) => {
                let parts = parts.iter().map(|part| Argument { value: self.assigned(part.value), ..*part });
                self.alloc(Expression { kind: ExpressionKind::Tuple(self.collect(parts)), ..*target })
            }
            _ => target,
        }
    }

    fn declared_parts(&self, var: &'a Type<'a>, parts: &[Argument<'a>]) -> ExpressionKind<'a> {
        let declare = |&Argument { value, .. }: &Argument<'a>| {
            let kind = match value.kind {
                ExpressionKind::Name { name, type_arguments: [] } => {
                    ExpressionKind::Declaration { ty: var, name }
                }
                ExpressionKind::Tuple(inner) => self.declared_parts(var, inner),
                _ => {
                    self.error(
                        value.span,
                        "expected the name of a new variable",
                        "write `var (x, y) = point;`",
                    );
                    ExpressionKind::Error
                }
            };
            Argument::plain(self.alloc(Expression { kind, ..*value }))
        };
        ExpressionKind::Tuple(self.collect(parts.iter().map(declare)))
    }

    /// `typeof(T)` or `sizeof(T)`
    pub fn type_operator(&self, word: Token, ty: &'a Type<'a>) -> ExpressionKind<'a> {
        if self.text(word.start, word.end) == "typeof" {
            ExpressionKind::TypeOf(ty)
        } else {
            ExpressionKind::SizeOf(ty)
        }
    }

    pub fn collection(&self, start: u32, items: &'a [Argument<'a>], end: u32) -> &'a Expression<'a> {
        self.expression(start, end, ExpressionKind::Collection(self.plain_values(items)))
    }

    /// `[]`, which the lexer has taken for the brackets of an array type.
    pub fn no_items(&self, brackets: Token) -> &'a [Argument<'a>] {
        if self.rank(brackets) > 1 {
            self.error(brackets, "expected a value before the `,`", "an empty collection is `[]`");
        }
        &[]
    }

    /// A list that was read like arguments, but holds only values.
    pub(super) fn plain_values(&self, items: &'a [Argument<'a>]) -> &'a [Argument<'a>] {
        if let Some(odd) = items.iter().find(|item| item.name.is_some() || item.passing != Passing::Value) {
            self.error(odd.value.span, "expected a plain value", "remove the name or the keyword before it");
        }
        items
    }

    pub fn triple_equals(&self, sign: Token) -> BinaryOperator {
        self.error(sign, "there is no `===`", "write `==`");
        BinaryOperator::Equal
    }

    /// The `*` of `*pointer`, which is also how `a ** b` reads.
    pub fn dereference(&self, star: Token) -> UnaryOperator {
        if !self.text(0, star.start).ends_with('*') {
            return self.refuse(star, features::POINTER);
        }
        self.error(self.span(star.start - 1, star.end), "there is no `**`", "call `Math.Pow`");
        UnaryOperator::Plus
    }

    pub fn member_access(
        &self,
        target: &'a Expression<'a>,
        name: Name<'a>,
        type_arguments: Option<&'a [Type<'a>]>,
        end: u32,
    ) -> &'a Expression<'a> {
        let type_arguments = type_arguments.unwrap_or_default();
        self.expression(target.span.start, end, ExpressionKind::Member { target, name, type_arguments })
    }

    pub fn suffixed(&self, target: &'a Expression<'a>, suffix: Suffix<'a>, end: u32) -> &'a Expression<'a> {
        if let (ExpressionKind::NewArray { items: None, .. }, Suffix::Index(_)) = (target.kind, suffix) {
            let hint = "write `new T[rows][]`, then create each row in a loop";
            self.error(
                self.span(target.span.end, end),
                "only the first `[]` of a new array takes a length",
                hint,
            );
        }
        let kind = match suffix {
            Suffix::Call(arguments) => ExpressionKind::Call { callee: target, arguments },
            Suffix::Index(arguments) => ExpressionKind::Index { target, arguments },
            Suffix::Step(step) => ExpressionKind::Step { step, is_prefix: false, target },
            Suffix::NotNull => return target,
        };
        self.expression(target.span.start, end, kind)
    }

    /// A group that has turned out to be a list of arguments.
    pub fn arguments(&self, group: &'a [Argument<'a>]) -> &'a [Argument<'a>] {
        for Argument { passing, value, .. } in group {
            if matches!(value.kind, ExpressionKind::Declaration { .. }) && *passing != Passing::Out {
                let hint = "declare it before the call, or put a `,` between two arguments";
                self.error(value.span, "only an `out` argument can declare a variable", hint);
            }
        }
        group
    }

    /// A group that has turned out to be an operand.
    pub fn parenthesized(&self, start: u32, group: &'a [Argument<'a>], end: u32) -> &'a Expression<'a> {
        let span = self.span(start, end);
        let kind = match *group {
            [Argument { name: None, passing: Passing::Value, value }]
                if !matches!(value.kind, ExpressionKind::Declaration { .. }) =>
            {
                ExpressionKind::Parenthesized(value)
            }
            [_, _, ..] if group.iter().all(|item| item.passing == Passing::Value) => {
                ExpressionKind::Tuple(group)
            }
            _ => {
                self.error(
                    span,
                    "expected an expression in these parentheses",
                    "a lambda needs `=>` after its parameters",
                );
                ExpressionKind::Error
            }
        };
        self.expression(start, end, kind)
    }

    /// `x => body`
    pub fn simple_lambda(&self, name: Name<'a>, body: Body<'a>, end: u32) -> &'a Expression<'a> {
        let parameters = self.alloc([LambdaParameter { passing: Passing::Value, ty: None, name }]);
        let lambda = self.alloc(Lambda { parameters: Some(parameters), body, is_static: false });
        self.expression(name.span.start, end, ExpressionKind::Lambda(lambda))
    }

    pub fn lambda(
        &self,
        start: u32,
        end: u32,
        group: Option<&[Argument<'a>]>,
        body: Body<'a>,
    ) -> &'a Expression<'a> {
        let parameters =
            group.map(|group| self.collect(group.iter().filter_map(|item| self.lambda_parameter(item))));
        if let Some([first, others @ ..]) = parameters
            && let Some(odd) = others.iter().find(|other| other.ty.is_some() != first.ty.is_some())
        {
            let message = "some of this lambda's parameters have a type and some have none";
            self.error(odd.name.span, message, "give a type to all of them, or to none");
        }
        self.expression(
            start,
            end,
            ExpressionKind::Lambda(self.alloc(Lambda { parameters, body, is_static: false })),
        )
    }

    fn lambda_parameter(
        &self,
        &Argument { passing, value, .. }: &Argument<'a>,
    ) -> Option<LambdaParameter<'a>> {
        match value.kind {
            ExpressionKind::Name { name, type_arguments: [] } => {
                Some(LambdaParameter { passing, ty: None, name })
            }
            ExpressionKind::Declaration { ty, name } => Some(LambdaParameter { passing, ty: Some(ty), name }),
            _ => {
                self.error(value.span, "expected a lambda's parameter", "write a name, or a type and a name");
                None
            }
        }
    }

    pub fn static_lambda(&self, word: Token, marked: &'a Expression<'a>) -> &'a Expression<'a> {
        let ExpressionKind::Lambda(lambda) = marked.kind else { return marked };
        if lambda.is_static {
            self.error(word, "`static` is written twice", "remove one");
        }
        let kind = ExpressionKind::Lambda(self.alloc(Lambda { is_static: true, ..*lambda }));
        self.alloc(Expression { kind, span: self.span(word.start, marked.span.end) })
    }

    pub fn hole(
        &self,
        value: &'a Expression<'a>,
        alignment: Option<&'a Expression<'a>>,
        format: Option<&'a [u16]>,
    ) -> &'a InterpolatedPart<'a> {
        self.alloc(InterpolatedPart::Hole { value, alignment, format })
    }

    pub fn number(&self, Token { start, end, .. }: Token) -> ExpressionKind<'a> {
        let value = literal::number(self.text(start, end), self.span(start, end));
        value.map_err(|error| self.report(error)).map_or(ExpressionKind::Error, ExpressionKind::Literal)
    }

    pub fn character(&self, Token { start, end, .. }: Token) -> ExpressionKind<'a> {
        match self.decode(start + 1, end - 1, Escapes { is_verbatim: false, is_interpolated: false }) {
            &[unit] => ExpressionKind::Literal(Literal::Char(unit)),
            _ => {
                let message = "a `char` holds exactly one UTF-16 code unit";
                self.error(self.span(start, end), message, "a string goes in double quotes");
                ExpressionKind::Error
            }
        }
    }

    pub fn string(&self, Token { start, end, .. }: Token) -> ExpressionKind<'a> {
        let is_verbatim = self.text(start, end).starts_with('@');
        let opening = if is_verbatim { 2 } else { 1 };
        let units = self.decode(start + opening, end - 1, Escapes { is_verbatim, is_interpolated: false });
        ExpressionKind::Literal(Literal::String(units))
    }

    /// The token starts with the `:`.
    pub fn format(&self, Token { start, end, .. }: Token, is_verbatim: bool) -> &'a [u16] {
        self.decode(start + 1, end, Escapes { is_verbatim, is_interpolated: true })
    }

    pub fn interpolated_text(
        &self,
        Token { start, end, .. }: Token,
        is_verbatim: bool,
    ) -> &'a InterpolatedPart<'a> {
        self.alloc(InterpolatedPart::Text(self.decode(
            start,
            end,
            Escapes { is_verbatim, is_interpolated: true },
        )))
    }

    pub fn raw_text(&self, Token { start, end, .. }: Token) -> &'a InterpolatedPart<'a> {
        let units = Vec::from_iter(self.text(start, end).encode_utf16());
        self.alloc(InterpolatedPart::Text(self.arena.alloc_slice_copy(&units)))
    }

    /// Joins the lines of a raw string. A string with no holes is a plain literal.
    pub fn interpolated(&self, written: &[&InterpolatedPart<'a>]) -> ExpressionKind<'a> {
        let text_of = |part: &InterpolatedPart<'a>| {
            if let InterpolatedPart::Text(text) = *part { Some(text) } else { None }
        };
        let runs = written.chunk_by(|a, b| text_of(a).is_some() && text_of(b).is_some());
        let parts = Vec::from_iter(runs.map(|run| match run {
            [only] => **only,
            texts => {
                let units = Vec::from_iter(texts.iter().filter_map(|part| text_of(part)).flatten().copied());
                InterpolatedPart::Text(self.arena.alloc_slice_copy(&units))
            }
        }));
        match parts[..] {
            [] => ExpressionKind::Literal(Literal::String(&[])),
            [InterpolatedPart::Text(text)] => ExpressionKind::Literal(Literal::String(text)),
            _ => ExpressionKind::Interpolated(self.arena.alloc_slice_copy(&parts)),
        }
    }

    fn decode(&self, start: u32, end: u32, escapes: Escapes) -> &'a [u16] {
        let units = literal::text(self.arena, self.text(start, end), self.span(start, end), escapes);
        units.map_err(|error| self.report(error)).unwrap_or_default()
    }
}
