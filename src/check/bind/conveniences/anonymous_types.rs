//! `new { X = 1, point.Y }` makes an object of a class that the checker declares, with a read-only field for each name.

use crate::check::bind::Binder;
use crate::check::build;
use crate::check::model::{Expression, ExpressionKind, Type};
use crate::syntax::{Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    pub fn new_anonymous(&mut self, members: &'a [syntax::Argument<'a>], span: Span) -> Expression {
        let mut names = Vec::new();
        let mut values = Vec::new();
        let mut effects = Vec::new();
        for member in members {
            let Some(name) =
                member.name.or_else(|| member.value.last_name()).filter(|name| !names.contains(&name.text))
            else {
                return self.error_with_hint(
                    member.value.span,
                    "this member needs a name of its own",
                    "write `Name = value`",
                );
            };
            names.push(name.text);
            let value = self.value(member.value);
            values.push(self.remember(value, &mut effects));
        }
        let types: Vec<Type> = values.iter().map(|value| value.ty).collect();
        if types.contains(&Type::ERROR) {
            return build::error(span);
        }
        let class = self.program.anonymous_type(&self.scope, names, span);
        let ty = self.symbols().named(class, &types);
        let object = self.remember(build::node(ExpressionKind::Allocate, ty, span), &mut effects);
        for (position, value) in values.into_iter().enumerate() {
            let field = build::field(
                self.symbols(),
                Some(object.clone()),
                self.symbols().field_at(ty, position),
                span,
            );
            effects.push(build::assign(field, value, span));
        }
        object.after(effects)
    }
}
