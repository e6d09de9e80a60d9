//! Which expressions are variables, and who may change them.

use std::mem::replace;

use super::Binder;
use crate::check::build;
use crate::check::model::{Expression, ExpressionKind as Kind, FunctionId, LocalKind, Mode, Type};

/// Why an expression cannot be assigned.
pub enum Obstacle {
    NotAVariable,
    /// A field of a struct that is itself only a value.
    Copy(Type),
    ReadOnly(String),
    Iteration(String),
    Resource(String),
}

impl Binder<'_, '_> {
    pub(super) fn obstacle(&self, place: &Expression) -> Option<Obstacle> {
        let symbols = self.symbols();
        match &place.kind {
            Kind::Element { .. } | Kind::Error => None,
            Kind::Local(id) => {
                let local = &self.body.locals[*id];
                match (local.kind, local.mode) {
                    (LocalKind::This, Mode::Value) => Some(Obstacle::NotAVariable),
                    (LocalKind::This, _) if self.is_this_readonly() => {
                        Some(Obstacle::ReadOnly("this".to_owned()))
                    }
                    (_, Mode::In) => Some(Obstacle::ReadOnly(local.name.to_string())),
                    (LocalKind::Iteration, _) => Some(Obstacle::Iteration(local.name.to_string())),
                    (LocalKind::Resource, _) => Some(Obstacle::Resource(local.name.to_string())),
                    _ => None,
                }
            }
            Kind::Field { receiver, field } => {
                let is_being_constructed = self.is_constructing(receiver.is_none())
                    && field.owner == self.own_type()
                    && receiver.as_ref().is_none_or(|receiver| self.is_this(receiver));
                if symbols[field.id].is_readonly && !is_being_constructed {
                    return Some(Obstacle::ReadOnly(symbols[field.id].name.to_string()));
                }
                self.obstacle_in_struct(receiver.as_ref()?)
            }
            _ => Some(Obstacle::NotAVariable),
        }
    }

    /// A part of a struct can be changed only if the whole can.
    pub(super) fn obstacle_in_struct(&self, whole: &Expression) -> Option<Obstacle> {
        match self.symbols().is_value(whole.ty).then(|| self.obstacle(whole))?? {
            Obstacle::NotAVariable => Some(Obstacle::Copy(whole.ty)),
            obstacle => Some(obstacle),
        }
    }

    fn is_this_readonly(&self) -> bool {
        let (symbols, method) = (self.symbols(), self.body.functions[FunctionId::ROOT].symbol);
        !self.is_constructing(false)
            && method.is_some_and(|id| symbols[id].is_readonly || symbols[symbols[id].owner].is_readonly)
    }

    /// Gives the place back if it may be changed.
    pub(super) fn writable(&mut self, place: Expression) -> Expression {
        match self.obstacle(&place) {
            None => place,
            Some(obstacle) => self.report_obstacle(obstacle, &place),
        }
    }

    pub(super) fn report_obstacle(&mut self, obstacle: Obstacle, place: &Expression) -> Expression {
        let (message, hint) = match obstacle {
            Obstacle::NotAVariable if place.constant().is_some() => {
                ("a constant cannot be changed".to_owned(), "use a variable")
            }
            Obstacle::NotAVariable => (
                "this is a value, not a variable, so it cannot be changed".to_owned(),
                "put it in a local first",
            ),
            Obstacle::Copy(ty) => (
                format!("this would change only a copy of the struct {}", self.quoted(ty)),
                "put the struct in a local, change that, and assign it back",
            ),
            Obstacle::ReadOnly(name) => (
                format!("`{name}` is read-only here"),
                "what is `readonly` is set by its initialiser or its constructor, and an `in` parameter never",
            ),
            Obstacle::Iteration(name) => (
                format!("the `foreach` variable `{name}` cannot be changed"),
                "use a `for` loop with an index",
            ),
            Obstacle::Resource(name) => {
                (format!("the `using` variable `{name}` cannot be changed"), "declare another")
            }
        };
        self.error_with_hint(place.span, message, hint)
    }

    /// Whether an expression has an address, even if it may not be changed.
    pub(super) fn is_place(&self, value: &Expression) -> bool {
        match &value.kind {
            Kind::Field { receiver: Some(whole), .. } if self.symbols().is_value(whole.ty) => {
                self.is_place(whole)
            }
            Kind::Local(_) | Kind::Field { .. } | Kind::Element { .. } => true,
            _ => false,
        }
    }

    /// Whether using a place may fault or run a static constructor, which using a local or a part of one cannot.
    pub(super) fn is_checked_place(&self, place: &Expression) -> bool {
        match &place.kind {
            Kind::Field { receiver: Some(whole), .. } if self.symbols().is_value(whole.ty) => {
                self.is_checked_place(whole)
            }
            kind => matches!(kind, Kind::Field { .. } | Kind::Element { .. }),
        }
    }

    /// The first value that is evaluated to find a place. A local needs none.
    pub(super) fn first_part<'e>(&self, place: &'e mut Expression) -> Option<&'e mut Expression> {
        match &mut place.kind {
            Kind::Reference { place, .. } => self.first_part(place),
            Kind::Element { array, .. } => Some(array),
            Kind::Field { receiver: Some(receiver), .. } => {
                if self.symbols().is_reference(receiver.ty) {
                    Some(receiver)
                } else {
                    self.first_part(receiver)
                }
            }
            _ => None,
        }
    }

    /// Evaluates `effects` before a receiver that they have pinned. A struct stays the variable that it was.
    pub(super) fn receiver_after(&self, mut receiver: Expression, effects: Vec<Expression>) -> Expression {
        let Some(first) = self.first_part(&mut receiver) else { return receiver.after(effects) };
        *first = replace(first, build::error(first.span)).after(effects);
        receiver
    }

    /// Evaluates the parts of a place among `effects`, so that `a[i++] += 1` can name it twice.
    pub(super) fn pinned(&mut self, place: Expression, effects: &mut Vec<Expression>) -> Expression {
        let kind = match place.kind {
            Kind::Field { receiver: Some(receiver), field } => {
                Kind::Field { receiver: Some(Box::new(self.pinned_receiver(*receiver, effects))), field }
            }
            Kind::Element { array, index } => {
                let [array, index] = [array, index].map(|part| Box::new(self.remember(*part, effects)));
                Kind::Element { array, index }
            }
            kind => kind,
        };
        Expression { kind, ..place }
    }

    /// A reference is copied, but a struct has to be changed where it is.
    pub(super) fn pinned_receiver(
        &mut self,
        receiver: Expression,
        effects: &mut Vec<Expression>,
    ) -> Expression {
        if !self.symbols().is_reference(receiver.ty) && self.is_place(&receiver) {
            self.pinned(receiver, effects)
        } else {
            self.remember(receiver, effects)
        }
    }
}
