//! Mistakes in calls of the library that its signatures do not show.

use super::Binder;
use super::operand::Argument;
use crate::check::model::{Constant, Expression, ExpressionKind, MethodRef, Type};
use crate::syntax::Span;

impl Binder<'_, '_> {
    /// Refuses a constant format that would only fail when it runs: `x.ToString("0.00")` or `"{0:E2}"`.
    pub(super) fn check_formats(&mut self, method: &MethodRef, arguments: &[Expression]) {
        let takes_format = self.symbols()[method.id].attributes.takes_format;
        let Some(format) = arguments.first().filter(|_| takes_format) else { return };
        let Some(Constant::String(text)) = format.constant() else { return };
        let text = String::from_utf16_lossy(text);
        let formatted = match &arguments[1..] {
            [] if method.owner.is_numeric() || method.owner == Type::ENUM => vec![(method.owner, &*text)],
            [Expression { kind: ExpressionKind::ArrayOf(values), .. }] => holes(&text, values),
            values => holes(&text, values),
        };
        for (ty, specifier) in formatted.into_iter().filter(|(_, specifier)| !specifier.is_empty()) {
            self.check_format(ty, specifier, format.span);
        }
    }

    pub(super) fn check_format(&mut self, of: Type, format: &str, span: Span) {
        let (is_known, way_round) = if of == Type::ENUM || self.symbols().is_enum(of) {
            (matches!(format, "G" | "D" | "X" | "g" | "d" | "x"), "an enum takes G, D or X")
        } else {
            let precision = format.strip_prefix(['F', 'N', 'D', 'X', 'f', 'n', 'd', 'x']);
            (
                precision.is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_digit())),
                "use F, N, D or X and a precision, as in `F2`",
            )
        };
        if !is_known {
            self.refuse(span, &format!("the format `{format}`"), way_round);
        }
    }

    /// .NET also rounds `decimal`s, and an integer suits those overloads as well as the ones for `double`.
    pub(super) fn check_rounding(&mut self, method: &MethodRef, arguments: &[Argument], span: Span) {
        let symbol = &self.symbols()[method.id];
        if symbol.attributes.is_also_for_decimal && arguments[0].value.ty().is_some_and(Type::is_integral) {
            let name = self.symbols().display_method(method);
            let message = format!("`{name}` of an integer is ambiguous between `double` and `decimal`");
            self.error_with_hint(
                span,
                message,
                "an integer is whole already; to round a quotient, write `(double)a / b`",
            );
        }
    }
}

/// For each hole of a format such as `"{0,8:F2} ms"`, the type of the value boxed for it, and what follows its `:`.
fn holes<'t>(format: &'t str, values: &[Expression]) -> Vec<(Type, &'t str)> {
    let read = |hole: &'t str| {
        let (position, specifier) = hole.split_once('}')?.0.split_once(':')?;
        let index: usize = position.split(',').next()?.trim().parse().ok()?;
        let ExpressionKind::Convert { operand, .. } = &values.get(index)?.kind else { return None };
        Some((operand.ty, specifier))
    };
    format.split("{{").flat_map(|part| part.split('{').skip(1)).filter_map(read).collect()
}
