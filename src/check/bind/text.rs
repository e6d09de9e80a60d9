//! Making strings: `+` and interpolation. Each gives one list of parts, as the C# compiler would join them.

use super::Binder;
use super::operand::{Argument, Meaning, Operand};
use crate::check::build;
use crate::check::declare::Container;
use crate::check::model::{Constant, Expression, ExpressionKind, TextPart, Type};
use crate::syntax::Span;
use crate::syntax::tree::InterpolatedPart;

/// Constants that double each other would otherwise fill the compiler's memory in a few lines.
const LONGEST_CONSTANT: usize = 1 << 24;

impl<'a> Binder<'a, '_> {
    pub(super) fn concatenation(&mut self, left: Operand<'a>, right: Operand<'a>, span: Span) -> Expression {
        let mut left = self.text_value(left);
        let mut right = self.text_value(right);
        if let (ExpressionKind::Interpolate(parts), ExpressionKind::Interpolate(more)) =
            (&mut left.kind, &mut right.kind)
        {
            parts.append(more);
            return Expression { span, ..left };
        }
        if let Some(texts) = Option::from_iter([&left, &right].map(constant_text)) {
            return self.joined_constant(texts, span);
        }
        let mut parts = operands(left);
        for part in operands(right) {
            let last = parts.last_mut().expect("the left side has a part");
            match Option::from_iter([&last.value, &part.value].map(constant_text)) {
                Some(texts) => last.value = self.joined_constant(texts, span),
                None => parts.push(part),
            }
        }
        build::node(ExpressionKind::Concatenate(parts), Type::STRING, span)
    }

    pub(super) fn interpolated(&mut self, written: &'a [InterpolatedPart<'a>], span: Span) -> Expression {
        let parts = written.iter().map(|part| match *part {
            InterpolatedPart::Text(text) => plain(literal(text, span)),
            InterpolatedPart::Hole { value, alignment, format } => {
                let operand = self.operand(value);
                let value = self.text_value(operand);
                let alignment = alignment.map(|width| self.constant_of_type(width, Type::INT));
                let alignment = match alignment.as_ref().and_then(Expression::constant) {
                    Some(&Constant::Integer(width)) => width as i32,
                    _ => 0,
                };
                TextPart {
                    value,
                    alignment,
                    format: format.map(|format| String::from_utf16_lossy(format).into()),
                }
            }
        });
        let parts = Vec::from_iter(parts);
        match parts.iter().map(|part| constant_text(&part.value).filter(|_| part.alignment == 0)).collect() {
            Some(texts) => self.joined_constant(texts, span),
            None if self.program.sources.is_csharp_9(span) => self.interpolated_in_csharp_9(parts, span),
            None => build::node(ExpressionKind::Interpolate(parts), Type::STRING, span),
        }
    }

    /// Strings alone are joined as by `+`. Otherwise `$"a{b,8:F2}"` is `string.Format("a{0,8:F2}", (object)b)`.
    fn interpolated_in_csharp_9(&mut self, parts: Vec<TextPart>, span: Span) -> Expression {
        if parts.iter().all(TextPart::is_plain_string) {
            return build::node(ExpressionKind::Concatenate(parts), Type::STRING, span);
        }
        let mut format = Vec::new();
        let mut values = Vec::new();
        for part in parts {
            if let Some(text) = constant_text(&part.value).filter(|_| part.is_plain()) {
                format.extend(with_braces_doubled(text));
            } else {
                format.extend(hole(values.len(), &part).encode_utf16());
                values.push(self.convert(part.value.into(), Type::OBJECT));
            }
        }
        let arguments = [literal(&format, span)].into_iter().chain(values).map(Argument::from).collect();
        self.call_named(Meaning::Container(Container::Type(Type::STRING)), "Format", arguments, span)
    }

    fn text_value(&mut self, operand: Operand<'a>) -> Expression {
        if operand.is_null() { self.convert(operand, Type::STRING) } else { self.with_natural_type(operand) }
    }

    fn joined_constant(&mut self, texts: Vec<&[u16]>, span: Span) -> Expression {
        if texts.iter().map(|text| text.len()).sum::<usize>() > LONGEST_CONSTANT {
            let message = format!("this constant is longer than the limit of {LONGEST_CONSTANT} characters");
            return self.error(span, message);
        }
        literal(&texts.concat(), span)
    }
}

/// The parts that one side of a `+` adds. A constant `char` counts as a string.
fn operands(value: Expression) -> Vec<TextPart> {
    match value.kind {
        ExpressionKind::Concatenate(parts) => parts,
        ExpressionKind::Interpolate(parts) if TextPart::are_few_strings(&parts) => parts,
        ExpressionKind::Constant(Constant::Integer(unit)) if value.ty == Type::CHAR => {
            vec![plain(literal(&[unit as u16], value.span))]
        }
        _ => vec![plain(value)],
    }
}

fn with_braces_doubled(text: &[u16]) -> impl Iterator<Item = u16> {
    let is_brace = |unit| unit == u16::from(b'{') || unit == u16::from(b'}');
    text.iter().flat_map(move |&unit| std::iter::repeat_n(unit, if is_brace(unit) { 2 } else { 1 }))
}

/// What stands for a part in the format of `string.Format`.
fn hole(index: usize, part: &TextPart) -> String {
    let width = if part.alignment == 0 { String::new() } else { format!(",{}", part.alignment) };
    let format = part.format.as_ref().map(|format| format!(":{format}")).unwrap_or_default();
    format!("{{{index}{width}{format}}}")
}

fn plain(value: Expression) -> TextPart {
    TextPart { value, alignment: 0, format: None }
}

fn literal(text: &[u16], span: Span) -> Expression {
    build::constant(Constant::String(text.into()), Type::STRING, span)
}

fn constant_text(value: &Expression) -> Option<&[u16]> {
    match value.constant().filter(|_| value.ty == Type::STRING)? {
        Constant::String(text) => Some(text),
        _ => Some(&[]),
    }
}
