//! Making strings: `+` and interpolation. Both give one list of parts, so that one string is allocated.

use super::Binder;
use super::operand::Operand;
use crate::check::build;
use crate::check::model::{Constant, Expression, ExpressionKind, TextPart, Type};
use crate::syntax::Span;
use crate::syntax::tree::InterpolatedPart;

/// Constants that double each other would otherwise fill the compiler's memory in a few lines.
const LONGEST_CONSTANT: usize = 1 << 24;

impl<'a> Binder<'a, '_> {
    pub(super) fn concatenation(&mut self, left: Operand<'a>, right: Operand<'a>, span: Span) -> Expression {
        let mut parts = match self.text_value(left) {
            Expression { kind: ExpressionKind::Concatenate(parts), .. } => parts,
            value => vec![plain(value)],
        };
        parts.push(plain(self.text_value(right)));
        self.joined(parts, span)
    }

    pub(super) fn interpolated(&mut self, written: &'a [InterpolatedPart<'a>], span: Span) -> Expression {
        let parts = written.iter().map(|part| match *part {
            InterpolatedPart::Text(text) => {
                plain(build::constant(Constant::String(text.into()), Type::STRING, span))
            }
            InterpolatedPart::Hole { value, alignment, format } => {
                let operand = self.operand(value);
                let value = self.text_value(operand);
                let alignment = alignment.map(|width| self.constant_of_type(width, Type::INT));
                let alignment = match alignment.as_ref().and_then(Expression::constant) {
                    Some(&Constant::Integer(width)) => width as i32,
                    _ => 0,
                };
                format.inspect(|format| self.check_format(value.ty, format.text, format.span));
                TextPart { value, alignment, format: format.map(|format| format.text.into()) }
            }
        });
        let parts = parts.collect();
        self.joined(parts, span)
    }

    fn text_value(&mut self, operand: Operand<'a>) -> Expression {
        if operand.is_null() { self.convert(operand, Type::STRING) } else { self.with_natural_type(operand) }
    }

    /// Strings that are all constants make a constant.
    fn joined(&mut self, parts: Vec<TextPart>, span: Span) -> Expression {
        // From the end, where a long chain of `+` has its newest part.
        if !parts.iter().rev().all(|part| constant_text(part).is_some()) {
            return build::node(ExpressionKind::Concatenate(parts), Type::STRING, span);
        }
        let texts: Vec<&[u16]> = parts.iter().filter_map(constant_text).collect();
        if texts.iter().map(|text| text.len()).sum::<usize>() > LONGEST_CONSTANT {
            return self.error(
                span,
                format!("this constant is longer than the limit of {LONGEST_CONSTANT} characters"),
            );
        }
        build::constant(Constant::String(texts.concat().into()), Type::STRING, span)
    }
}

fn plain(value: Expression) -> TextPart {
    TextPart { value, alignment: 0, format: None }
}

fn constant_text(part: &TextPart) -> Option<&[u16]> {
    match part.value.constant().filter(|_| part.alignment == 0 && part.value.ty == Type::STRING)? {
        Constant::String(text) => Some(text),
        _ => Some(&[]),
    }
}
