//! `using (var r = value) body` becomes `var r = value; try body finally { r?.Dispose(); }`. The body of a `using`
//! declaration is the rest of its block.

use crate::check::bind::Binder;
use crate::check::bind::operand::Receiver;
use crate::check::build;
use crate::check::model::{Block, Expression, KnownMethod, Statement};
use crate::syntax::tree::{self as syntax, StatementKind};

impl<'a> Binder<'a, '_> {
    pub fn using(&mut self, resource: &'a syntax::Statement<'a>, body: &'a syntax::Statement<'a>) -> Block {
        self.scoped(|binder| {
            let mut bound = Vec::new();
            let resources = match resource.kind {
                StatementKind::Locals(locals) => binder.locals(locals, &mut bound),
                StatementKind::Expression(value) => {
                    let value = binder.value(value);
                    let (keep, kept) = binder.store(value);
                    bound.push(keep.into_statement());
                    vec![(bound.len(), kept)]
                }
                _ => Vec::new(),
            };
            bound.push(binder.embedded(body));
            binder.disposing(bound, resources)
        })
    }

    /// Guards the statements that follow each resource, which is given after the number of those before.
    pub fn disposing(
        &mut self,
        mut statements: Vec<Statement>,
        resources: Vec<(usize, Expression)>,
    ) -> Vec<Statement> {
        for (position, resource) in resources.into_iter().rev() {
            let rest = build::group(statements.split_off(position), resource.span);
            statements.push(build::guarded_as_written(rest, self.dispose(resource).into_statement()));
        }
        statements
    }

    /// The sections of a `switch` share one scope, so none of them has an end at which to dispose of something.
    pub fn refuse_resources(&mut self, section: &[syntax::Statement]) {
        for statement in section {
            if matches!(statement.kind, StatementKind::Locals(locals) if locals.kind == syntax::LocalsKind::Resources)
            {
                let message = "a `using` variable cannot stand directly in a `switch`";
                self.error_with_hint(
                    statement.span,
                    message,
                    "put braces around the statements of this `case`",
                );
            }
        }
    }

    fn dispose(&mut self, resource: Expression) -> Expression {
        let span = resource.span;
        let dispose = self.program.known_method(KnownMethod::Dispose);
        if !self.symbols().is_subtype(self.symbols().without_nullable(resource.ty), dispose.owner) {
            if self.program.is_incomplete(resource.ty) {
                return resource;
            }
            let message = format!("`using` needs an `IDisposable`, but this is {}", self.quoted(resource.ty));
            return self.error_with_hint(span, message, "implement the interface, or remove `using`");
        }
        let is_present = resource.clone().null_test().negated_if(true);
        build::effect_if(
            is_present,
            self.call_method(Receiver::Value(self.held_value(resource)), dispose, Vec::new(), span),
            span,
        )
    }
}
