//! The text of one value in a format, which may be null. Its type decides which method of `Mini.Support` does it.

use super::Emitter;
use crate::check::model::{KnownType, Support, Type};
use crate::ir::Var;

impl Emitter<'_> {
    /// Makes a string. The arguments are the value and the format.
    pub fn formatted_text(&mut self, ty: Type, arguments: &[Var]) -> Var {
        if self.world.implements(ty, KnownType::Formattable, &[]) {
            self.support(Support::FormatValue, &[ty], arguments)
        } else if self.world.is_exact(ty) && !self.world.symbols.is_nullable(ty) {
            self.support(Support::TextOf, &[ty], &arguments[..arguments.len() - 1])
        } else {
            self.support(Support::FormatObject, &[ty], arguments)
        }
    }

    /// Adds the text to a `StringBuilder`, with no string in between where .NET makes none.
    pub fn append(&mut self, builder: Var, ty: Type, value: &[Var], format: Var) {
        let symbols = self.world.symbols;
        let is_any_object = ty == Type::OBJECT || ty == Type::VALUE_TYPE || symbols.is_interface(ty);
        if self.world.implements(ty, KnownType::Appendable, &[]) {
            self.support_effect(Support::AppendValue, &[ty], &[&[builder], value, &[format]].concat());
        } else if is_any_object || symbols.is_nullable(ty) {
            let object = self.upcast(value.into(), ty, Type::OBJECT)[0];
            self.support_effect(Support::AppendObject, &[], &[builder, object, format]);
        } else {
            let text = if ty == Type::STRING {
                value[0]
            } else {
                self.formatted_text(ty, &[value, &[format]].concat())
            };
            self.support_effect(Support::AppendText, &[], &[builder, text]);
        }
    }
}
