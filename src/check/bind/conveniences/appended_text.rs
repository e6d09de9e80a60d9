//! `builder.Append($"a{b}")` becomes `builder.Append("a").Append(b)`, and so does `AppendLine`. No string is made,
//! and each hole sees the builder with the parts before it.

use crate::check::bind::Binder;
use crate::check::bind::operand::Meaning;
use crate::check::build;
use crate::check::model::{Callee, Constant, Expression, ExpressionKind, Helper, KnownType, TextPart, Type};

impl Binder<'_, '_> {
    /// Any other call comes back as it is.
    pub fn append_in_parts(&mut self, call: Expression) -> Expression {
        let Some((builder, parts, ends_line)) = self.appended_parts(&call) else { return call };
        let (keep, builder) = self.store(builder.clone());
        let mut effects = vec![keep];
        effects.extend(parts.iter().map(|part| self.append_part(builder.clone(), part)));
        let result = if ends_line {
            self.call_named(Meaning::Operand(builder.into()), "AppendLine", Vec::new(), call.span)
        } else {
            builder
        };
        result.after(effects)
    }

    fn appended_parts<'e>(&self, call: &'e Expression) -> Option<(&'e Expression, &'e [TextPart], bool)> {
        let ExpressionKind::Call { callee, arguments } = &call.kind else { return None };
        let [Expression { kind: ExpressionKind::Interpolate(parts), .. }] = &arguments[..] else {
            return None;
        };
        let Callee::Method { receiver: Some(builder), method, .. } = &**callee else { return None };
        let name = &*self.symbols()[method.id].name;
        let appends = self.symbols().is_known(method.owner, KnownType::StringBuilder)
            && matches!(name, "Append" | "AppendLine");
        appends.then_some((builder, parts, name == "AppendLine"))
    }

    fn append_part(&mut self, builder: Expression, part: &TextPart) -> Expression {
        let span = part.value.span;
        let format = part.format.as_ref().map(|format| Constant::String(format.encode_utf16().collect()));
        let format = build::constant(format.unwrap_or(Constant::Null), Type::STRING, span);
        let mut arguments = vec![builder.into(), part.value.clone().into(), format.into()];
        if part.alignment != 0 {
            arguments.push(build::int(part.alignment.into(), span).into());
        }
        self.call_generic_helper(Helper::AppendPart, &[part.value.ty], arguments, span)
    }
}
