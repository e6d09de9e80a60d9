//! Finds the variables that expressions name: locals, fields and elements.

use super::BodyLowering;
use crate::check::model::{Callee, Expression, ExpressionKind, FieldRef, LocalId, LocalKind};
use crate::ir::lower::emit::Location;

impl<'a> BodyLowering<'a> {
    /// Evaluates as much of an expression as it takes to say where it is. One that names no variable is
    /// evaluated, and is then where its value is.
    pub(super) fn location(&mut self, expression: &'a Expression) -> Location {
        match &expression.kind {
            ExpressionKind::Local(id) => self.local(*id),
            ExpressionKind::Environment(id) => self.environment_variable(*id),
            ExpressionKind::Field { receiver, field } => self.field(receiver.as_deref(), *field),
            ExpressionKind::Element { array, index } => {
                let array = self.scalar(array);
                let wide_index = self.scalar(index);
                let index = self.out.narrow_index(wide_index, self.type_of(index));
                Location::Memory(self.out.unknown_element(array, index, self.type_of(expression)))
            }
            ExpressionKind::Reference { place, .. } => self.location(place),
            _ => Location::Variables(self.value(expression)),
        }
    }

    pub(super) fn local(&mut self, id: LocalId) -> Location {
        if let Some(&(scope, position)) = self.scopes.homes.get(&id) {
            return self.captured(scope, position);
        }
        if !self.locals.contains_key(&id) {
            let local = &self.body.locals[id];
            let location = if self.address_taken.contains(&id) {
                Location::Memory(self.out.new_slot(self.concrete(local.ty), &local.name))
            } else {
                let vars = self.out.new_vars(self.concrete(local.ty));
                if local.kind != LocalKind::Temporary {
                    self.out.name_references(&vars, self.concrete(local.ty), &local.name);
                }
                Location::Variables(vars)
            };
            self.locals.insert(id, location);
        }
        self.locals[&id].clone()
    }

    pub(super) fn field(&mut self, receiver: Option<&'a Expression>, field: FieldRef) -> Location {
        let field = FieldRef { owner: self.concrete(field.owner), ..field };
        let Some(receiver) = receiver else { return Location::Memory(self.out.static_field(field)) };
        if self.out.world.is_struct(field.owner) {
            let whole = self.location(receiver);
            return self.out.struct_field(&whole, field);
        }
        let object = self.scalar(receiver);
        let memory = self.out.object_field(object, field);
        Location::Memory(if self.is_this(receiver) { memory } else { memory.unchecked() })
    }

    /// `this` is never null, because callers check.
    pub(super) fn is_this(&self, expression: &Expression) -> bool {
        matches!(self.without_upcasts(expression).kind, ExpressionKind::Local(id) if Some(id) == self.body.this)
    }

    /// Records the locals that a call takes the address of.
    pub(super) fn note_references(&mut self, expression: &Expression) {
        let (callee, arguments) = match &expression.kind {
            ExpressionKind::Call { callee, arguments } => (Some(&**callee), arguments),
            ExpressionKind::New { arguments, .. } => (None, arguments),
            _ => return,
        };
        let receiver = callee.filter(|callee| self.passes_receiver_by_ref(callee)).and_then(Callee::operand);
        for argument in receiver.into_iter().chain(arguments) {
            if let ExpressionKind::Reference { place, .. } = &argument.kind {
                self.address_taken.extend(self.local_that_holds(place));
            }
        }
    }

    /// The local that a place is, or is a field of.
    fn local_that_holds(&self, place: &Expression) -> Option<LocalId> {
        match &place.kind {
            ExpressionKind::Local(id) => Some(*id),
            ExpressionKind::Reference { place, .. } => self.local_that_holds(place),
            ExpressionKind::Field { receiver: Some(whole), field }
                if self.out.world.is_struct(field.owner) =>
            {
                self.local_that_holds(whole)
            }
            _ => None,
        }
    }
}
