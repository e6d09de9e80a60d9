//! Mistakes in calls of the library that its signatures do not show.

use super::Binder;
use super::operand::Argument;
use crate::check::model::{MethodRef, Type};
use crate::syntax::Span;

impl Binder<'_, '_> {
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
