//! Named arguments are evaluated in the order in which they are written, and passed in that of the parameters.
//!
//! `F(b: X(), a: Y())` becomes `F((t1 = X(), t2 = Y(), t2), t1)`.

use std::mem::replace;

use crate::check::bind::Binder;
use crate::check::build;
use crate::check::model::{Expression, ExpressionKind as Kind};

impl Binder<'_, '_> {
    /// `arrange` puts the arguments in their new order, once that can no longer change their values.
    pub fn in_written_order(
        &mut self,
        written: Vec<Expression>,
        arrange: impl FnOnce(&mut Self, Vec<Expression>) -> Vec<Expression>,
    ) -> Vec<Expression> {
        let mut effects = Vec::new();
        let pin = |argument: Expression| match argument.kind {
            Kind::Reference { place, mode } => {
                let place = self.pinned(*place, &mut effects);
                // Reading it makes the null or bounds check in its turn.
                effects.extend(self.is_checked_place(&place).then(|| place.clone()));
                build::reference(place, mode)
            }
            _ => self.remember(argument, &mut effects),
        };
        let pinned = written.into_iter().map(pin).collect();
        let mut arguments = arrange(self, pinned);
        let first = arguments.iter_mut().find_map(|argument| match argument.kind {
            Kind::Reference { .. } => self.first_part(argument),
            _ => Some(argument),
        });
        if let Some(first) = first {
            *first = replace(first, build::error(first.span)).after(effects);
        }
        arguments
    }
}
