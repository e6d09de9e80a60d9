//! `button.Clicked += handler` is a call of `add_Clicked`. Inside its class, an event is also the field behind it.

use crate::check::bind::Binder;
use crate::check::bind::names::Use;
use crate::check::bind::operand::{Argument, Meaning, PropertyAccess};
use crate::check::build;
use crate::check::declare::{Container, event_accessor};
use crate::check::model::{Access, Expression, FieldId, FieldRef, Helper, Mode, Statement};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, BinaryOperator};

impl<'a> Binder<'a, '_> {
    pub fn is_subscription(&self, access: &PropertyAccess, operator: BinaryOperator) -> bool {
        self.symbols()[access.property].event.is_some()
            && matches!(operator, BinaryOperator::Add | BinaryOperator::Subtract)
    }

    pub fn subscription(
        &mut self,
        event: PropertyAccess,
        operator: BinaryOperator,
        handler: &'a syntax::Expression<'a>,
        span: Span,
    ) -> Expression {
        let handler = self.converted(handler, self.property_type(&event));
        let name = self.program.keep_text(&event_accessor(&self.symbols()[event.property].name, operator));
        let used = Use::plain(name, event.span);
        let accessor = match event.receiver.value() {
            Some(_) => self.member_of_value(event.receiver, used),
            None => self.member(Meaning::Container(Container::Type(event.owner)), used),
        };
        self.invoke(accessor, vec![handler.into()], span)
    }

    /// An event in any place but before `+=` or `-=`.
    pub fn event_handlers(&mut self, access: PropertyAccess) -> Expression {
        let event = &self.symbols()[access.property];
        let is_inside = self.program.is_accessible(&self.scope, event.owner, Access::Private, None);
        match event.event.and_then(|event| event.handlers).filter(|_| is_inside) {
            Some(id) => build::field(
                self.symbols(),
                access.receiver.into_value(),
                FieldRef { id, owner: access.owner },
                access.span,
            ),
            None => {
                let message = format!("the event `{}` takes only `+=` and `-=` here", event.name);
                self.error_with_hint(
                    access.span,
                    message,
                    "only the class that keeps its handlers can raise or assign it",
                )
            }
        }
    }

    /// `do old = handlers; while (!TryReplace(ref handlers, old, old + value));`, which loses no handler in a race.
    pub fn automatic_event(&mut self, handlers: FieldId, operator: BinaryOperator, span: Span) -> Statement {
        let field = self.own_field(handlers, span);
        let (read, old) = self.store(field.clone());
        let new = self.binary_operator(operator, old.clone().into(), self.parameter(0, span).into(), span);
        let arguments = vec![Argument { mode: Mode::Ref, ..field.into() }, old.into(), new.into()];
        let is_replaced = self.call_generic_helper(Helper::TryReplace, &[], arguments, span);
        build::repeat(read.into_statement(), is_replaced.negated_if(true))
    }
}
