//! Holds `in` and `out` type parameters to their promise: the first only goes in, and the second only comes out.

use super::Declarations;
use crate::check::model::{DefinitionId, Mode, Type, TypeKind, Variance};
use crate::syntax::{Span, tree};

impl Declarations<'_> {
    pub(super) fn refuse_variance(&mut self, parameters: &[tree::TypeParameter]) {
        if let Some(variant) = parameters.iter().find(|parameter| parameter.variance != Variance::None) {
            let message = "only a type parameter of an interface or a delegate can be `in` or `out`";
            self.error(variant.name.span, message, "remove the keyword");
        }
    }

    pub(super) fn check_variance(&mut self, id: DefinitionId) {
        let definition = &self.symbols[id];
        let mut positions = 0..definition.type_parameters.len();
        if definition.is_library || positions.all(|at| self.symbols.variance(id, at) == Variance::None) {
            return;
        }
        let mut uses: Vec<(Type, Variance, Span)> = Vec::new();
        uses.extend(definition.interfaces.iter().map(|&extended| (extended, Variance::Out, definition.span)));
        for &method in definition.methods.iter().filter(|&&method| !self.symbols[method].is_static) {
            let span = self.place_of(method);
            uses.push((self.symbols[method].result, Variance::Out, span));
            for parameter in self.symbols[method].parameters.iter() {
                let direction = if parameter.mode == Mode::Value { Variance::In } else { Variance::None };
                uses.push((parameter.ty, direction, span));
            }
        }
        for (ty, direction, span) in uses {
            self.check_use(ty, direction, span);
        }
    }

    /// `direction` is the way that values of `ty` travel here; `None` if they go both ways.
    fn check_use(&mut self, ty: Type, direction: Variance, span: Span) {
        match self.symbols.kind(ty) {
            TypeKind::Parameter(id) if ![Variance::None, direction].contains(&self.symbols[id].variance) => {
                let (word, way) = if self.symbols[id].variance == Variance::Out {
                    ("out", "passed in")
                } else {
                    ("in", "given out")
                };
                let message =
                    format!("`{}` is marked `{word}`, so it cannot be {way}", self.symbols[id].name);
                self.error(span, message, format!("remove the `{word}`"));
            }
            TypeKind::Array(element) => self.check_use(element, direction, span),
            TypeKind::Named(definition, arguments) => {
                for (position, &argument) in arguments.iter().enumerate() {
                    self.check_use(
                        argument,
                        direction.through(self.symbols.variance(definition, position)),
                        span,
                    );
                }
            }
            _ => {}
        }
    }
}
